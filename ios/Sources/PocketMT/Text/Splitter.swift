struct Sentence {
    let text: String
    /// One list if the sentence fits, and none if it has nothing to translate.
    let parts: [[SourceToken]]
    /// The protected items that the marks in `parts` stand for.
    let items: [[CodePoint]]
    var isShouted = false
    /// Its final stop was taken off, so its translation gets one.
    var hadStop = false
}

struct Line {
    let sentences: [Sentence]
    /// The line break after it, or nothing for the last line.
    let ending: String
}

/// Cuts text into what a model translates: lines, then sentences, then parts that fit.
struct Splitter {
    /// From worst to best.
    private enum Cut: Comparable { case insideCharacter, insideWord, atSpace, atPause }
    /// In byte tokens.
    private static let longestCharacter = 4

    let contract: TextContract
    /// The most source tokens that leave room for their translation.
    private let limit: Int
    private var rules: SentenceRules { contract.sentences }

    init(contract: TextContract, maxLength: Int) {
        self.contract = contract
        limit = max(Self.longestCharacter, (maxLength - 1) * 100 / contract.sentences.growthPercent)
    }

    func split(_ text: String) -> [Line] {
        let points = text.codePoints
        let lines = points.split(
            omittingEmptySubsequences: false, whereSeparator: rules.lineBreaks.contains
        )
        var next = 0
        return lines.map { line in
            let ending = points[(next + line.count)...].prefix(1)
            next = ending.endIndex
            let sentences = rules.sentences(in: contract.normalisation.normalise(Array(line)))
            return Line(
                sentences: sentences.map { encode(String(codePoints: $0)) },
                ending: String(codePoints: ending)
            )
        }
    }

    /// One line, from the translations of its sentences and parts.
    func join(_ translations: [String]) -> String {
        var line: [CodePoint] = []
        var isWide = false
        for text in translations.lazy.map(\.codePoints) where !text.isEmpty {
            if let end = line.last, !isWide, ![end, text[0]].allSatisfy(rules.wideLetters.contains)
            {
                line.append(.space)
            }
            line += text
            if let last = text.last(where: { !rules.closers.contains($0) }) {
                isWide = rules.wideStops.contains(last) || rules.widePauses.contains(last)
            }
        }
        return String(codePoints: line)
    }

    /// A sentence's translation, from its parts'. If they give nothing, it stays as it was.
    func finish(_ sentence: Sentence, _ translations: [String]) -> String {
        let text = join(translations).codePoints
        if text.isEmpty { return sentence.text }
        let cased = sentence.isShouted ? contract.capitals.toCapital.apply(to: text) : text
        let restored = contract.normalisation.normalise(
            contract.protection.restore(cased, items: sentence.items)
        )
        if restored.isEmpty { return sentence.text }
        return String(
            codePoints: sentence.hadStop ? contract.finalStops.putBack(restored) : restored)
    }

    private func encode(_ sentence: String) -> Sentence {
        let (hidden, items) = contract.protection.hide(sentence)
        let text = contract.finalStops.takeOff(hidden)
        if text.allSatisfy(\.isSign) {
            return Sentence(text: sentence, parts: [], items: items)
        }
        let isShouted = contract.capitals.isShouted(text)
        let calm = isShouted ? contract.capitals.toSmall.apply(to: text) : text
        let source = contract.read(String(codePoints: calm))
        let tokens = source.map(\.spelling)
        var parts: [[SourceToken]] = []
        var start = 0
        while start < source.count {
            let end = partEnd(tokens, from: start)
            // The model has only seen sources that begin as a word does.
            let lead = startsWord(tokens[start]) ? [] : contract.tokenizer.wordStart
            parts.append(lead + source[start..<end])
            start = end
        }
        return Sentence(
            text: sentence, parts: parts, items: items, isShouted: isShouted,
            hadStop: text != hidden
        )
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
