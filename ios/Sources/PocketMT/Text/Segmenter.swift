/// Finds the sentences of a line. Format 1 has only the rule for a stop before a space.
struct Segmenter {
    private static let quotationOpeners = "\"«“„".codePoints
    private static let shortestRunOnWord = 3
    private static let longestWord = 40

    let contract: TextContract
    private var rules: SentenceRules { contract.sentences }
    private var isCurrent: Bool { contract.markup != nil }

    func sentences(in line: [CodePoint]) -> [[CodePoint]] {
        let text = contract.normalisation.normalise(line)
        var found: [[CodePoint]] = []
        var (start, at) = (0, 0)
        var inside: Set<Int>?
        while at < text.count {
            let firstStop = at
            at += 1
            let ends: Bool
            if isStop(text[firstStop]) {
                at = text[at...].firstIndex { !isStop($0) && !isCloser($0) } ?? text.count
                ends = at < text.count && endsSentence(text, from: start, marks: firstStop..<at)
            } else {
                ends = text[firstStop] == CodePoint(ascii: ":") && introducesQuotation(text, at)
            }
            guard ends else { continue }
            inside = inside ?? insideItems(of: text)
            if inside?.contains(firstStop) == false {
                found.append(Array(text[start..<at]))
                start = text[at] == .space ? at + 1 : at
            }
        }
        return text.isEmpty ? [] : found + [Array(text[start...])]
    }

    private func isStop(_ point: CodePoint) -> Bool {
        rules.stops.contains(point) || rules.wideStops.contains(point)
    }

    private func isCloser(_ point: CodePoint) -> Bool {
        rules.closers.contains(point) || isCurrent && point == .closeTag
    }

    /// The offsets at which no sentence ends. A term's last stop may end one.
    private func insideItems(of text: [CodePoint]) -> Set<Int> {
        guard isCurrent else { return [] }
        let items = contract.protection.findSpelled(in: text, glossary: contract.glossary)
        return Set(items.flatMap { $0.range.dropLast($0.kind == .term ? 1 : 0) })
    }

    private func introducesQuotation(_ text: [CodePoint], _ at: Int) -> Bool {
        isCurrent && at + 2 < text.count && text[at] == .space
            && Self.quotationOpeners.contains(text[at + 1])
    }

    /// Whether `marks`, a run of stops and closers, ends the sentence that begins at `start`.
    private func endsSentence(_ text: [CodePoint], from start: Int, marks: Range<Int>) -> Bool {
        let end = marks.upperBound
        if text[marks].contains(where: rules.wideStops.contains) {
            return !rules.pauses.contains(text[end]) && !rules.widePauses.contains(text[end])
        }
        guard marks.lowerBound > start, text[end] == .space || runsOn(text, marks: marks) else {
            return false
        }
        let following = text[end] == .space ? end + 1 : end
        if text[marks] == [.fullStop] {
            let wordStart = text[start..<end].lastIndex(of: .space).map { $0 + 1 } ?? start
            let word = Array(
                text[wordStart..<end].drop {
                    rules.openers.contains($0) || isCurrent && $0 == .openTag
                })
            if word.count == 2,
                rules.capitals.contains(word[0])
                    || rules.isCased(word[0]) && goesOn(text, following)
            {
                return false
            }
            return !rules.abbreviations.members.contains(word)
        }
        // After an ellipsis or a quotation, a small letter carries the sentence on.
        let last = text[end - 1]
        let mayGoOn = last == .fullStop || last == .ellipsis || isCloser(last)
        return !(mayGoOn && rules.smallLetters.contains(text[following]))
    }

    /// Whether a single letter and its stop, before `at`, are as in "a. m." or "a. C.".
    private func goesOn(_ text: [CodePoint], _ at: Int) -> Bool {
        isCurrent && (rules.smallLetters.contains(text[at]) || text.element(at + 1) == .fullStop)
    }

    /// Whether a new sentence follows the stop with no space between.
    private func runsOn(_ text: [CodePoint], marks: Range<Int>) -> Bool {
        let (firstStop, end) = (marks.lowerBound, marks.upperBound)
        guard let words = contract.words, firstStop >= 2,
            !text[firstStop - 2..<firstStop].contains(where: \.isSign)
        else { return false }
        if "¿¡".codePoints.contains(text[end]) { return true }
        if text[end] == .openTag, text[end - 1] != .closeTag { return true }
        guard rules.isCased(text[end]) else { return false }
        let isCapitalised =
            rules.capitals.contains(text[end])
            && text.element(end + 1).map(rules.capitals.contains) == false
        if text[firstStop] != .fullStop || isCapitalised { return true }
        // Not "index.html".
        let following = words.words(in: text[end...].prefix(Self.longestWord)).first ?? []
        return following.count >= Self.shortestRunOnWord && words.ranks[following] != nil
    }
}
