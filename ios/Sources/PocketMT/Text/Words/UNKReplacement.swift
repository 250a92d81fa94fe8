/// Which source word takes the place of each unknown token that a word model writes.
enum UNKReplacement: String, Decodable {
    case attention, order, none

    /// A piece for each unknown token, from its attention over the source, or else by order.
    ///
    /// No word is copied twice, so some may find none.
    func replacements(
        from source: [SourceToken], attention: [[Float]?], letters: Letters
    ) -> [Piece?] {
        if self == .none { return [] }
        let words = source.map {
            String(decoding: $0.spelling, as: UTF8.self).codePoints.filter { $0 != .space }
        }
        let first = words.firstIndex(where: letters.isWord)
        func isLikely(_ at: Int) -> Bool {
            let isNameOrNumber =
                at != first && letters.isWord(words[at]) && !letters.isPlain(words[at])
            return source[at].match == .guessed || isNameOrNumber
        }

        var unused = words.indices.filter { words[$0].first?.isItemMark == false }
        return attention.map { weights in
            let unknown = unused.filter { source[$0].match == .unknown }
            let chosen: Int?
            if self == .attention, let weights {
                let known = unused.filter { isLikely($0) || letters.isWord(words[$0]) }
                chosen = (unknown.isEmpty ? known : unknown).best(1) { Double(weights[$0]) }.first
            } else {
                chosen = unknown.first ?? unused.first(where: isLikely)
            }
            unused.removeAll { $0 == chosen }
            return chosen.map { Piece(text: words[$0]) }
        }
    }
}
