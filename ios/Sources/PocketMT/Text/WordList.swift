/// The words that the training sources hold, which tell a rare word from a common one.
struct WordList {
    struct Rules: Decodable {
        let pattern: Pattern
        /// Folded, and the most frequent first.
        let known: SpacedWords
    }

    let ranks: [[CodePoint]: Int]
    let byFrequency: [[CodePoint]]
    private let sorted: [[CodePoint]]
    private let pattern: Pattern
    private let toSmall: CharacterMap
    private let bases: CharacterMap

    init(rules: Rules, normalisation: Normaliser, capitals: Capitals) {
        byFrequency = rules.known.words
        ranks = Dictionary(zip(byFrequency, 0...)) { _, last in last }
        sorted = byFrequency.sorted { $0.lexicographicallyPrecedes($1) }
        (pattern, toSmall, bases) = (rules.pattern, capitals.toSmall, normalisation.decompositions)
    }

    /// Folds case and accents, so that a word is found however it is typed.
    func fold(_ text: some Sequence<CodePoint>) -> [CodePoint] {
        text.map { bases.first(toSmall.first($0)) }
    }

    /// The folded words of `text`.
    func words(in text: some Sequence<CodePoint>) -> [[CodePoint]] {
        let folded = fold(text)
        return pattern.matches(in: folded).map { Array(folded[$0.range]) }
    }

    /// How many of a folded word's first letters also begin a known word.
    func longestStem(of word: [CodePoint]) -> Int {
        var (low, high) = (0, sorted.count)
        while low < high {
            let middle = (low + high) / 2
            if sorted[middle].lexicographicallyPrecedes(word) {
                low = middle + 1
            } else {
                high = middle
            }
        }
        let neighbours = [low - 1, low].compactMap(sorted.element)
        return neighbours.map { zip(word, $0).prefix { $0 == $1 }.count }.max() ?? 0
    }
}
