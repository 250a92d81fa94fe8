/// Finds the names that a model does not know, by their capitals and the corpus's word lists.
struct NameFinder {
    struct Rules: Decodable {
        let pattern: Pattern
        let openers: Characters
        let capitalsMarkNames: Bool
        let longestEnding: Int
        let translated: SpacedWords
        let copied: SpacedWords
        let ambiguous: SpacedWords
        let keepsGuesses: Bool
    }

    private enum Verdict { case word, ambiguous, name, guess }
    private static let shortestHeading = 3
    private static let longestLinkingWord = 3
    private static let shortestStem = 5

    let rules: Rules
    let words: WordList
    let capitals: Capitals

    /// The names outside the items `taken`. A name of several words is one match.
    func find(in sentence: [CodePoint], outside taken: [ItemMatch]) -> [ItemMatch] {
        var text = sentence
        for item in taken {
            for at in item.range { text[at] = item.kind == .symbol ? CodePoint(ascii: "*") : .zero }
        }
        let found = rules.pattern.matches(in: text).map(\.range)
        let isHeading = isHeading(text, capitalised: found)
        var runs: [(range: Range<Int>, verdicts: Set<Verdict>)] = []
        var afterName = -1
        for range in found {
            let isFirst = isHeading || isFirst(range.lowerBound, in: text)
            let word = Array(text[range])
            var verdict = judge(word, isFirst: isFirst)
            // The second word of Rosa Blanco, whatever it means on its own.
            let goesOn = range.lowerBound == afterName && text[afterName - 1] == .space
            if goesOn && word.count > 1 && hasTellingCapital(word, isFirst: isFirst) {
                verdict = .name
            }
            let mayBeName =
                verdict == .name
                || verdict == .ambiguous && !rules.translated.contains(words.fold(word))
            afterName = mayBeName ? range.upperBound + 1 : -1
            if verdict == .word { continue }
            if let last = runs.last, text[last.range.upperBound..<range.lowerBound] == [.space] {
                let joined = last.range.lowerBound..<range.upperBound
                runs[runs.count - 1] = (joined, last.verdicts.union([verdict]))
            } else {
                runs.append((range, [verdict]))
            }
        }
        let kept: Set<Verdict> = rules.keepsGuesses ? [.name, .guess] : [.name]
        return runs.filter { !$0.verdicts.isDisjoint(with: kept) }.map { range, verdicts in
            ItemMatch(
                range: range, kind: verdicts.contains(.name) ? .name : .guess,
                written: Array(text[range])
            )
        }
    }

    /// Whether it is in capitals or in Title Case.
    private func isHeading(_ text: [CodePoint], capitalised: [Range<Int>]) -> Bool {
        if capitalised.count < Self.shortestHeading { return capitals.isShouted(text) }
        var rest = text
        for at in capitalised.joined() { rest[at] = .space }
        let others = words.words(in: rest)
        return others.count < capitalised.count
            && others.allSatisfy { $0.count <= Self.longestLinkingWord }
    }

    private func isFirst(_ start: Int, in text: [CodePoint]) -> Bool {
        let before = text[..<start].reversed().prefix { $0.isSign && !$0.isDigit }
        return before.count == start || before.contains(where: rules.openers.contains)
    }

    private func hasTellingCapital(_ word: [CodePoint], isFirst: Bool) -> Bool {
        rules.capitalsMarkNames && !isFirst && !capitals.isShouted(word)
    }

    private func judge(_ word: [CodePoint], isFirst: Bool) -> Verdict {
        let key = words.fold(word)
        let ordinary: Verdict = rules.ambiguous.contains(key) ? .ambiguous : .word
        if word.count == 1 || rules.translated.contains(key) { return ordinary }
        let isShouted = capitals.isShouted(word)
        let hasInnerCapital = word.dropFirst().contains(where: capitals.toSmall.changes)
        if rules.copied.contains(key) || hasInnerCapital && !isShouted { return .name }
        if hasTellingCapital(word, isFirst: isFirst) { return .name }
        if words.ranks[key] != nil { return ordinary }
        let needed = max(Self.shortestStem, key.count - rules.longestEnding)
        if words.longestStem(of: key) >= needed { return .word }
        return isFirst || !isShouted ? .guess : .name
    }
}
