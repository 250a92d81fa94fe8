/// The unknown-word chain, which maps an out-of-vocabulary word to a similar known one.
struct OOVChain {
    struct Link: Decodable {
        enum Name: String, Decodable { case `case`, spelling, lemma, stem, ngrams }

        let name: Name
        /// For a lemma or a stem: an ending and what replaces it, in the order to try them.
        let endings: [Pair<Word, Word>]
        /// Each lemma or stem, and the index of its commonest known word.
        let roots: Table<Int>
    }

    private static let guessedLengths = 5...40

    private(set) var exact: [[CodePoint]: Int] = [:]
    private var byFolded: [[CodePoint]: Int] = [:]
    /// By first letter, which no link changes.
    private var guessable: [CodePoint: [(word: [CodePoint], index: Int)]] = [:]
    private let links: [Link]
    private let letters: Letters

    /// `words` are the known ones, commonest first. Of several that fit, the commonest wins.
    init(words: [[CodePoint]], links: [Link], letters: Letters) {
        self.links = links
        self.letters = letters
        for (index, word) in words.enumerated() {
            let folded = letters.fold(word)
            exact[word] = exact[word] ?? index
            byFolded[folded] = byFolded[folded] ?? index
            if word.count <= Self.guessedLengths.upperBound, letters.isPlain(word),
                let start = folded.first
            {
                guessable[start, default: []].append((folded, index))
            }
        }
    }

    /// A known word's index, and the link that found it, unless it is the very word.
    func find(_ word: [CodePoint]) -> (index: Int, link: Link.Name?)? {
        if let index = exact[word] { return (index, nil) }
        let folded = letters.fold(word)
        // A guess at a name or a number would be another name, word or number.
        let mayGuess = Self.guessedLengths.contains(folded.count) && letters.isPlain(word)
        for link in links where mayGuess || link.name == .case {
            if let index = find(folded, by: link) { return (index, link.name) }
        }
        return nil
    }

    private func find(_ word: [CodePoint], by link: Link) -> Int? {
        switch link.name {
        case .case:
            return byFolded[word]
        case .spelling:
            return guessable[word[0]]?.first { Self.areWithinOneEdit(word, $0.word) }?.index
        case .ngrams:
            return nearestByTrigrams(word)
        case .lemma, .stem:
            for change in link.endings where word.ends(with: change.first.points) {
                let root = Array(word.dropLast(change.first.points.count)) + change.second.points
                if let index = link.roots[root] { return index }
            }
            return nil
        }
    }

    /// One letter added, dropped or changed, or two neighbours swapped.
    private static func areWithinOneEdit(_ first: [CodePoint], _ second: [CodePoint]) -> Bool {
        guard abs(first.count - second.count) <= 1 else { return false }
        var same = 0
        while same < min(first.count, second.count), first[same] == second[same] { same += 1 }
        let (one, other) = (first[same...], second[same...])
        return one.dropFirst() == other || one.dropFirst() == other.dropFirst()
            || one == other.dropFirst()
            || one.dropFirst(2) == other.dropFirst(2)
                && one.prefix(2).elementsEqual(other.prefix(2).reversed())
    }

    /// By the cosine of vectors of character trigrams, if its square is at least a half.
    private func nearestByTrigrams(_ word: [CodePoint]) -> Int? {
        let own = Set(Self.trigrams(of: word))
        var best: (index: Int, nearness: Double)?
        for (known, index) in guessable[word[0]] ?? [] {
            let held = Set(Self.trigrams(of: known))
            let shared = held.intersection(own).count
            let nearness = Double(shared * shared) / Double(held.count)
            if 2 * shared * shared >= held.count * own.count, nearness > best?.nearness ?? 0 {
                best = (index, nearness)
            }
        }
        return best?.index
    }

    /// Each is three code points of 21 bits.
    private static func trigrams(of word: [CodePoint]) -> [UInt64] {
        let marked = ([.space] + word + [.space]).map { (point: CodePoint) in UInt64(point) }
        return word.indices.map { marked[$0] << 42 | marked[$0 + 1] << 21 | marked[$0 + 2] }
    }
}
