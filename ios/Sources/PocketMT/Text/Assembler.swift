/// A sentence's translation, and what could not be kept as it should.
struct Finished {
    let text: String
    var changedNumber = false
    var movedMarkup = false
    var missedWords = 0
}

/// The inverse of `Splitter`: restores case, items, stops and markup.
struct Assembler {
    let contract: TextContract
    private var rules: SentenceRules { contract.sentences }
    private var capitals: Capitals { contract.capitals }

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
    /// `inner` has the translations of its `innerTexts`.
    func finish(
        _ sentence: Sentence, _ outputs: [String], inner: [[CodePoint]: [CodePoint]]
    ) -> Finished {
        let text =
            sentence.parts.isEmpty ? sentence.hidden : tidy(join(outputs).codePoints, of: sentence)
        if sentence.language != .source || text.isEmpty {
            return Finished(text: sentence.text)
        }
        var output = restore(text, of: sentence, inner: inner)
        if contract.markup == nil {
            output = contract.normalisation.normalise(Array(output.joined())).map { [$0] }
        }
        let joined = Array(output.joined())
        if joined.isEmpty { return Finished(text: sentence.text) }
        if sentence.hadStop {
            output += contract.finalStops.putBack(joined).dropFirst(joined.count).map { [$0] }
        }
        let (placed, allFound) = TagPlacer(capitals: capitals, wideLetters: rules.wideLetters)
            .place(
                sentence.spans, in: output,
                translations: sentence.spans.map { inner[$0.text] ?? [] })
        return Finished(
            text: String(codePoints: sentence.frame.before + placed + sentence.frame.after),
            changedNumber: quantities(in: text) != quantities(in: sentence.hidden),
            movedMarkup: !allFound, missedWords: contract.countMissed(sentence.hidden, in: text)
        )
    }

    private func tidy(_ output: [CodePoint], of sentence: Sentence) -> [CodePoint] {
        var text = output
        if let reserved = contract.markup?.reserved {
            text = contract.normalisation.normalise(text.filter { !reserved.contains($0) })
        }
        if sentence.isFragment {
            if !sentence.hadStop { text = contract.finalStops.withoutAddedStop(text) }
            if rules.smallLetters.contains(sentence.hidden[0]),
                text.element(1).map(rules.smallLetters.contains) == true
            {
                text = capitals.toSmall.apply(to: [text[0]]) + text.dropFirst()
            }
        }
        return sentence.isShouted ? capitals.toCapital.apply(to: text) : text
    }

    /// Characters and whole items. A spare mark is dropped, and an item with no mark goes last.
    /// Only format 1 has either.
    private func restore(
        _ text: [CodePoint], of sentence: Sentence, inner: [[CodePoint]: [CodePoint]]
    ) -> [[CodePoint]] {
        let marks = Set(contract.protection.marks)
        var waiting = Dictionary(grouping: sentence.marks.indices.reversed()) { sentence.marks[$0] }
        var output: [[CodePoint]] = []
        for (at, point) in text.enumerated() {
            if at > 0, needsSpace(text[at - 1], point, marks: marks),
                !zip(sentence.hidden, sentence.hidden.dropFirst()).contains(where: {
                    $0 == (text[at - 1], point)
                })
            {
                output.append([.space])
            }
            if !marks.contains(point) {
                output.append([point])
            } else if let index = waiting[point]?.popLast() {
                let opens = at == 0 ? sentence : nil
                output.append(write(sentence.items[index], inner: inner, opening: opens))
            }
        }
        for index in waiting.values.joined().sorted() {
            output += [[.space], write(sentence.items[index], inner: inner, opening: nil)]
        }
        return output
    }

    /// Two numbers that touch would read as a third.
    private func needsSpace(_ left: CodePoint, _ right: CodePoint, marks: Set<CodePoint>) -> Bool {
        guard contract.markup != nil else { return false }
        if marks.contains(right) {
            return marks.contains(left) || rules.isCased(left) || left.isDigitOfAnyScript
        }
        return marks.contains(left) && right.isDigitOfAnyScript
    }

    /// `sentence` is the one whose translation begins with this item, if any.
    private func write(
        _ item: Item, inner: [[CodePoint]: [CodePoint]], opening sentence: Sentence?
    ) -> [CodePoint] {
        let text = item.pieces.enumerated().flatMap { at, piece in
            at.isMultiple(of: 2) ? piece : inner[piece] ?? piece
        }
        guard item.kind == .term, capitals.toSmall.apply(to: text) == text,
            text != capitals.toSmall.apply(to: item.source),
            let first = sentence?.text.codePoints.first(where: rules.isCased),
            rules.capitals.contains(first)
        else { return text }
        return capitals.capitalised(text)
    }

    /// How often each number and currency sign occurs.
    private func quantities(in text: [CodePoint]) -> [ArraySlice<CodePoint>: Int] {
        let signs = text.filter {
            $0 == CodePoint(ascii: "$") || (0xA2...0xA5).contains($0)
                || (0x20A0...0x20CF).contains($0)
        }
        let found = text.split { !$0.isDigit } + signs.map { [$0][...] }
        return Dictionary(found.map { ($0, 1) }, uniquingKeysWith: +)
    }
}

extension Splitter {
    /// What a model that repeats its source would give. The golden cases record this.
    func echo(_ text: [CodePoint], isFragment: Bool = false) -> [CodePoint] {
        let assembler = Assembler(contract: contract)
        return split(text, isFragment: isFragment).flatMap { line in
            let echoes = line.sentences.map { sentence in
                let inner = sentence.innerTexts.map { ($0, echo($0, isFragment: true)) }
                let outputs = sentence.parts.map { contract.decode($0.map(\.id)) }
                return assembler.finish(sentence, outputs, inner: Dictionary(inner) { $1 }).text
            }
            return (assembler.join(echoes) + line.ending).codePoints
        }
    }
}
