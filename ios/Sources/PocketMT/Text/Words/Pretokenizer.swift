/// A word or a mark. Two are joined with a space only if both allow it.
struct Piece {
    var text: [CodePoint]
    var spaceBefore = true
    var spaceAfter = true

    /// Each piece's text, after its space if it has one.
    static func spellings(of pieces: [Piece]) -> [[CodePoint]] {
        zip([false] + pieces.map(\.spaceAfter), pieces).map { isAllowed, piece in
            isAllowed && piece.spaceBefore ? [.space] + piece.text : piece.text
        }
    }
}

extension Piece: Decodable {
    /// Stored with a space on each side that allows one.
    init(from decoder: any Decoder) throws {
        let points = try Word(from: decoder).points
        self.init(
            text: points.filter { $0 != .space },
            spaceBefore: points.first == .space, spaceAfter: points.last == .space
        )
    }
}

/// Splits text into words and punctuation.
struct Pretokenizer {
    enum Contractions: String, Decodable { case whole, treebank, before, after, apart }
    private enum Kind { case letter, unspaced, punctuation, itemMark, symbol }

    private static let clitics = ["n't", "'s", "'re", "'ve", "'m", "'ll", "'d"].map(\.codePoints)
    private static let insideNumbers = ".,:".codePoints

    let letters: Letters
    let contractions: Contractions

    func split(_ text: [CodePoint]) -> [Piece] {
        text.split(separator: .space).flatMap { pieces(of: Array($0)) }
    }

    private func pieces(of chunk: [CodePoint]) -> [Piece] {
        let kinds = chunk.map(kind)
        func goesOn(at next: Int, from first: Kind) -> Bool {
            guard next < chunk.count else { return false }
            if kinds[next] == first { return first == .letter || first == .symbol }
            guard first == .letter, next + 1 < chunk.count, kinds[next + 1] == .letter else {
                return false
            }
            let isAmongDigits = chunk[next - 1].isDigit && chunk[next + 1].isDigit
            return chunk[next].isApostrophe
                || isAmongDigits && Self.insideNumbers.contains(chunk[next])
        }

        var pieces: [Piece] = []
        var start = 0
        while start < chunk.count {
            var end = start + 1
            while goesOn(at: end, from: kinds[start]) { end += 1 }
            let text = Array(chunk[start..<end])
            switch kinds[start] {
            case .letter, .itemMark:
                pieces += parts(of: text)
            case .unspaced:
                pieces.append(Piece(text: text, spaceBefore: false, spaceAfter: false))
            case .punctuation, .symbol:
                pieces.append(
                    Piece(text: text, spaceBefore: start == 0, spaceAfter: end == chunk.count))
            }
            start = end
        }
        return pieces
    }

    private func kind(of point: CodePoint) -> Kind {
        if point.isItemMark { return .itemMark }
        if letters.rules.letters.contains(point) { return .letter }
        if letters.rules.unspaced.contains(point) { return .unspaced }
        return letters.rules.punctuation.contains(point) ? .punctuation : .symbol
    }

    private func parts(of word: [CodePoint]) -> [Piece] {
        guard let mark = word.lastIndex(where: \.isApostrophe) else { return [Piece(text: word)] }
        func leaning(from cut: Int) -> [Piece] {
            [
                Piece(text: Array(word[..<cut])),
                Piece(text: Array(word[cut...]), spaceBefore: false),
            ]
        }
        let tail = Piece(text: Array(word[(mark + 1)...]))
        switch contractions {
        case .whole:
            return [Piece(text: word)]
        case .treebank:
            let plain = word.map {
                $0.isApostrophe ? 0x27 : (0x41...0x5A).contains($0) ? $0 + 32 : $0
            }
            let clitic = Self.clitics.first { plain.dropFirst().ends(with: $0) }
            return clitic.map { leaning(from: word.count - $0.count) } ?? [Piece(text: word)]
        case .before:
            return leaning(from: mark)
        case .after:
            return [Piece(text: Array(word[...mark]), spaceAfter: false), tail]
        case .apart:
            let apostrophe = Piece(text: [word[mark]], spaceBefore: false, spaceAfter: false)
            return [Piece(text: Array(word[..<mark])), apostrophe, tail]
        }
    }
}
