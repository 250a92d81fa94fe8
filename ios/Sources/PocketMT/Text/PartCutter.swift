/// Encodes a sentence as parts that fit the model.
struct PartCutter {
    /// From worst to best.
    private enum Cut: Comparable { case insideCharacter, insideWord, atSpace, atPause }
    /// In byte tokens.
    private static let longestCharacter = 4

    private let contract: TextContract
    /// The most source tokens that leave room for their translation.
    private let limit: Int
    private var rules: SentenceRules { contract.sentences }

    init(contract: TextContract, maxLength: Int) {
        self.contract = contract
        limit = max(Self.longestCharacter, (maxLength - 1) * 100 / contract.sentences.growthPercent)
    }

    func cut(_ text: [CodePoint]) -> [[SourceToken]] {
        let source = contract.read(String(codePoints: text))
        let tokens = source.map(\.spelling)
        var parts: [[SourceToken]] = []
        var start = 0
        while start < source.count {
            let end = partEnd(tokens, from: start)
            // The model has only seen sources that begin as a word does.
            let lead = startsWord(tokens[start]) ? [] : contract.tokenizer.wordStart
            parts.append(contract.tokenizer.prefix + lead + source[start..<end])
            start = end
        }
        return parts
    }

    /// The best kind of cut within the limit, and of those the one that keeps parts even.
    private func partEnd(_ tokens: [[UInt8]], from start: Int) -> Int {
        let left = tokens.count - start
        if left <= limit { return tokens.count }
        let even = start + left / ((left + limit - 1) / limit)
        let cuts = (start + limit / 4...start + limit).map { cut in
            (kind: kind(of: cut, in: tokens), nearness: -abs(cut - even), at: cut)
        }
        return cuts.reduce(cuts[0]) { $0 < $1 ? $1 : $0 }.at
    }

    private func kind(of cut: Int, in tokens: [[UInt8]]) -> Cut {
        if tokens[cut].first.map(UTF8.isContinuation) == true { return .insideCharacter }
        let before = Array(tokens[..<cut].suffix(Self.longestCharacter).joined())
        let last = String(decoding: before, as: UTF8.self).codePoints.last ?? .space
        if rules.widePauses.contains(last) { return .atPause }
        guard startsWord(tokens[cut]) else { return .insideWord }
        return rules.pauses.contains(last) || rules.stops.contains(last) ? .atPause : .atSpace
    }

    private func startsWord(_ token: [UInt8]) -> Bool { token.first == UInt8(ascii: " ") }
}
