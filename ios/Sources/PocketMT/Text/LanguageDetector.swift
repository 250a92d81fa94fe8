/// Weighs each word of a sentence. In doubt, the sentence is in the source language.
struct LanguageDetector {
    enum Language { case source, target, other }

    struct Rules: Decodable {
        let targetWords: SpacedWords
        let sharedWords: SpacedWords
        /// Evidence this low means another language. Nil if too few words are known to tell.
        let threshold: Int?
    }

    /// A word's evidence for the source language.
    private enum Weight {
        static let (frequent, known, unknown, shortUnknown, alien) = (4, 2, 0, -2, -4)
    }
    private static let frequentWords = 1000
    private static let spellingWords = 8000
    private static let short = 4

    private let rules: Rules
    private let ranks: [[CodePoint]: Int]
    private let trigrams: Set<ArraySlice<CodePoint>>

    init(rules: Rules, words: WordList) {
        (self.rules, ranks) = (rules, words.ranks)
        let own = words.byFrequency.prefix(Self.spellingWords).filter {
            !rules.targetWords.contains($0)
        }
        trigrams = Set(own.flatMap(Self.trigrams))
    }

    /// `guessed` may be names, so they count only if the target language has them, or if the other
    /// words are in doubt.
    func detect(_ certain: [[CodePoint]], guessed: [[CodePoint]], hasForeign: Bool) -> Language {
        let inDoubt = certain.map(weight).reduce(0, +) < 0
        let words = certain + guessed.filter { inDoubt || rules.targetWords.contains($0) }
        if words.isEmpty { return hasForeign && guessed.isEmpty ? .other : .source }
        let weights = words.map(weight)
        let inTarget = words.filter(rules.targetWords.contains).count
        let inSource = weights.filter { $0 > 0 }.count
        if 3 * inTarget >= words.count, inTarget > 2 * inSource { return .target }
        guard let threshold = rules.threshold, weights.reduce(0, +) <= threshold else {
            return .source
        }
        return 2 * inTarget >= words.count ? .target : .other
    }

    /// How much the words speak for the source language, and for the target language.
    func evidence(_ words: [[CodePoint]]) -> (source: Int, target: Int) {
        let isTarget = detect(words, guessed: [], hasForeign: false) == .target
        let target = isTarget ? words.map(targetWeight).reduce(0, +) : 0
        return (words.map(weight).reduce(0, +), target)
    }

    private func targetWeight(_ word: [CodePoint]) -> Int {
        if rules.targetWords.contains(word) { return Weight.frequent }
        let isShort = word.count <= Self.short && !rules.sharedWords.contains(word)
        return isShort ? Weight.shortUnknown : Weight.unknown
    }

    private func weight(_ word: [CodePoint]) -> Int {
        if rules.targetWords.contains(word) { return Weight.alien }
        if rules.sharedWords.contains(word) { return Weight.unknown }
        let isShort = word.count <= Self.short
        if let rank = ranks[word] {
            if rank < Self.frequentWords { return Weight.frequent }
            return isShort ? Weight.unknown : Weight.known
        }
        if !trigrams.isSuperset(of: Self.trigrams(word)) { return Weight.alien }
        return isShort ? Weight.shortUnknown : Weight.unknown
    }

    private static func trigrams(_ word: [CodePoint]) -> [ArraySlice<CodePoint>] {
        let padded = [CodePoint.space] + word + [CodePoint.space]
        return word.indices.map { padded[$0..<$0 + 3] }
    }
}
