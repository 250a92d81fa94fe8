struct Sentence {
    /// As it came, but normalised.
    let text: String
    /// What is to be translated, with a mark for each item.
    var hidden: [CodePoint] = []
    /// One list if the sentence fits, and none if the model is not needed.
    var parts: [[SourceToken]] = []
    var items: [Item] = []
    /// The mark of each item.
    var marks: [CodePoint] = []
    var frame: (before: [CodePoint], after: [CodePoint]) = ([], [])
    var spans: [TagSpan] = []
    var isShouted = false
    /// Its final stop was taken off, so its translation gets one.
    var hadStop = false
    /// Its translation gets no capital and no stop that it lacks.
    var isFragment = false
    var language = LanguageDetector.Language.source
    /// Its words, and how many of them the training text rarely held.
    var wordCounts = (all: 0, unknown: 0)
    var atoms: [Atom] = []
    /// It is a part of a sentence that could not be translated whole.
    var isClause = false

    /// What must be translated before it can be finished: its ICU branches, and its spans.
    var innerTexts: [[CodePoint]] { items.flatMap(\.branches) + spans.map(\.text) }
}

struct Line {
    let sentences: [Sentence]
    /// The line break or block markup after them, which is kept. The last line has none.
    let ending: String
}

/// Turns a text into sentences that are ready for the model. `Assembler` is the way back.
struct Splitter {
    var contract: TextContract
    /// Whether a sentence is known to be in another language, though the detector is in doubt.
    var isForeign: @Sendable ([CodePoint]) -> Bool = { _ in false }
    private let cutter: PartCutter
    private let framer: Framer?

    init(contract: TextContract, maxLength: Int) {
        self.contract = contract
        cutter = PartCutter(contract: contract, maxLength: maxLength)
        framer = contract.markup.map { Framer(markup: $0, stops: contract.finalStops.source) }
    }

    /// A fragment is a part of a sentence.
    func split(_ text: [CodePoint], isFragment: Bool = false) -> [Line] {
        let isBreak = contract.sentences.lineBreaks.contains
        let whole = contract.normalisation.normalise(text)
        if var listed = contract.glossary.lookUp(whole) {
            let toSmall = contract.capitals.toSmall
            if toSmall.apply(to: listed) == listed, listed != toSmall.apply(to: whole),
                toSmall.changes(whole[0])
            {
                listed = contract.capitals.capitalised(listed)
            }
            let ending = text.suffix(text.reversed().prefix(while: isBreak).count)
            return [Line(sentences: [], ending: String(codePoints: listed + ending))]
        }
        let runs =
            contract.markup?.scan(text, isFragment: isFragment)
            ?? text.split(omittingEmptySubsequences: false, whereSeparator: isBreak).map {
                Run(text: Array($0), ending: Array(text[$0.endIndex...].prefix(1)))
            }
        return runs.map { run in
            var inline = run.inline[...]
            let sentences = Segmenter(contract: contract).sentences(in: run.text).flatMap { text in
                let pieces = atoms(of: text, inline: &inline).cutAtLoneTags
                return pieces.map { encode($0, isFragment: isFragment || pieces.count > 1) }
            }
            return Line(sentences: sentences, ending: String(codePoints: run.ending))
        }
    }

    /// Splits a sentence at its pauses, if it has any.
    func clauses(of sentence: Sentence) -> [Sentence] {
        let pieces = contract.markup.map { sentence.atoms.cut(at: $0.pauses.points) } ?? []
        guard pieces.count > 1 else { return [sentence] }
        return pieces.map { piece in
            var clause = encode(piece, isFragment: true)
            clause.isClause = true
            return clause
        }
    }

    /// Reads a sentence as characters, items and tags.
    private func atoms(of text: [CodePoint], inline: inout ArraySlice<Atom>) -> [Atom] {
        var atoms: [Atom] = []
        var at = 0
        let end = ItemMatch(range: text.count..<text.count, kind: .word, written: [])
        for match in contract.items(in: text) + [end] {
            for point in text[at..<match.range.lowerBound] {
                let isTag = point == .openTag || point == .closeTag
                atoms.append((isTag ? inline.popFirst() : nil) ?? .character(point))
            }
            if match.kind == .markup, let item = inline.popFirst() {
                atoms.append(item)
            } else if !match.range.isEmpty {
                let source = Array(text[match.range])
                atoms.append(.item(Item(kind: match.kind, source: source, pieces: [match.written])))
            }
            at = match.range.upperBound
        }
        return atoms
    }

    private func encode(_ atoms: [Atom], isFragment: Bool) -> Sentence {
        let range = framer?.core(of: atoms) ?? atoms.indices
        let core = Array(atoms[range]).withoutTags
        var sentence = Sentence(text: String(codePoints: atoms.source))
        let items = core.compactMap(\.item)
        let marks = contract.protection.assignMarks(to: items)
        var unused = marks[...]
        let hidden = core.map { $0.character ?? unused.removeFirst() }
        judgeWords(of: &sentence, hidden: hidden, items: items)
        if sentence.language == .source, isForeign(atoms.source) { sentence.language = .other }
        guard sentence.language == .source else { return sentence }

        let (before, after) = (atoms[..<range.lowerBound], atoms[range.upperBound...])
        sentence.frame = (before.flatMap(asFrame), after.flatMap(asFrame))
        sentence.spans = Array(atoms[range]).spans
        let pauses = contract.markup?.pauses.points ?? []
        let endsOutside = after.contains {
            isPlainStop($0) || $0.character.map(pauses.contains) == true
        }
        (sentence.atoms, sentence.isFragment) = (atoms, isFragment || endsOutside)
        if items.allSatisfy({ $0.kind == .name || $0.kind == .guess }),
            let short = contract.shortTranslation(of: core.source)
        {
            (sentence.hidden, sentence.wordCounts) = (short, (0, 0))
            return sentence
        }
        (sentence.hidden, sentence.items, sentence.marks) = (hidden, items, marks)
        let text = contract.finalStops.takeOff(hidden)
        if text.allSatisfy(\.isSign) { return sentence }
        sentence.isShouted = contract.capitals.isShouted(text)
        let seen = sentence.isShouted ? contract.capitals.toSmall.apply(to: text) : text
        sentence.parts = cutter.cut(contract.protection.withPlainQuotes(seen))
        sentence.hadStop = text != hidden
        return sentence
    }

    private func judgeWords(of sentence: inout Sentence, hidden: [CodePoint], items: [Item]) {
        guard let known = contract.words, let detector = contract.detector else { return }
        let words = known.words(in: hidden)
        let guessed = items.filter { $0.kind == .guess }.flatMap { known.words(in: $0.source) }
        let unknown = words.filter { known.ranks[$0] == nil }.count
        sentence.wordCounts = (words.count + guessed.count, unknown + guessed.count)
        sentence.language = detector.detect(
            words, guessed: guessed, hasForeign: items.contains { $0.kind == .foreign })
    }

    private func isPlainStop(_ atom: Atom) -> Bool {
        atom.character.map(contract.finalStops.source.contains) == true
    }

    private func asFrame(_ atom: Atom) -> [CodePoint] {
        isPlainStop(atom) ? Array(contract.finalStops.target.prefix(1)) : atom.source
    }
}
