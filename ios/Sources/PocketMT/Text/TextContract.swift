/// How a string becomes token ids and back: the content of text.json.
struct TextContract: VersionedFile {
    static let supportedVersion = 2
    private static let stem = 4

    struct Rewrite: Decodable {
        let replacements: CharacterMap
    }

    let normalisation: Normaliser
    let rewrites: [Rewrite]
    let sentences: SentenceRules
    let finalStops: FinalStops
    let protection: Protector
    let capitals: Capitals
    let tokenizer: any Tokenizer
    /// Format 1 has none of the rest.
    let markup: MarkupScanner?
    let words: WordList?
    let names: NameFinder?
    let detector: LanguageDetector?
    let shortInputs: [[CodePoint]: [CodePoint]]
    let confidence: ConfidenceModel?
    private(set) var glossary: Glossary
    /// How the usual translation of each folded word begins.
    private let stems: [[CodePoint]: [CodePoint]]

    /// A contract with these terms too. They override its own.
    func withGlossary(_ entries: [String: String]) -> TextContract {
        var copy = self
        for (source, target) in entries.sorted(by: <) {
            copy.glossary.add(normalisation.normalise(source.codePoints), as: target.codePoints)
        }
        return copy
    }

    /// A contract that copies these texts wherever they stand in exactly this case.
    func keeping(_ texts: [[CodePoint]]) -> TextContract {
        var copy = self
        for text in texts { copy.glossary.keep(normalisation.normalise(text), as: text) }
        return copy
    }

    /// Every item of a normalised sentence, in order.
    func items(in text: [CodePoint]) -> [ItemMatch] {
        let spelled = protection.findSpelled(in: text, glossary: glossary)
        return (spelled + (names?.find(in: text, outside: spelled) ?? [])).inOrder
    }

    /// The table's translation of `text`, in its case.
    func shortTranslation(of text: [CodePoint]) -> [CodePoint]? {
        let small = capitals.toSmall.apply(to: text)
        guard let found = shortInputs[small], !found.isEmpty else { return nil }
        if capitals.isShouted(text) { return capitals.toCapital.apply(to: found) }
        return small == text ? found : capitals.capitalised(found)
    }

    /// How many source words lack their usual translation.
    func countMissed(_ source: [CodePoint], in translation: [CodePoint]) -> Int {
        guard let words else { return 0 }
        let folded = words.fold(translation)
        return words.words(in: source).compactMap { stems[$0] }.filter {
            folded.firstRange(of: $0) == nil
        }.count
    }

    /// Maps each mark's token in a source to its token in an output, if search counts them.
    var markIDs: [Int: Int] {
        let pairs = (protection.countsMarks ? protection.marks : []).compactMap { mark in
            tokenizer.read([mark]).last.map { ($0.id, tokenizer.outputID(of: mark) ?? $0.id) }
        }
        return Dictionary(pairs) { first, _ in first }
    }

    /// Normalises, rewrites and tokenizes. No stop token is added.
    func read(_ source: String) -> [SourceToken] {
        let normalised = normalisation.normalise(source.codePoints)
        return tokenizer.read(rewrites.reduce(normalised) { $1.replacements.apply(to: $0) })
    }

    func encode(_ source: String) -> [Int] { read(source).map(\.id) }

    /// One normalised line. Special tokens are left out, and broken UTF-8 becomes U+FFFD.
    func decode(_ ids: [Int]) -> String {
        String(codePoints: normalisation.normalise(tokenizer.decode(ids)))
    }

    /// The same, with source words in place of a word model's unknown tokens.
    func decode(_ output: Hypothesis, of source: [SourceToken]) -> String {
        guard let words = tokenizer as? WordTokenizer else { return decode(output.ids) }
        let copies = words.rules.copying.replacements(
            from: source, attention: output.attentionAtUnknowns, letters: words.letters
        )
        return String(codePoints: normalisation.normalise(words.decode(output.ids, copies: copies)))
    }
}

extension TextContract {
    private enum CodingKeys: CodingKey {
        case normalisation, rewrites, sentences, finalStops, protection, capitals, tokenizer
        case markup, words, names, language, shortInputs, glossary, confidence
    }

    private struct TokenizerHeader: Decodable {
        enum Kind: String, Decodable { case bpe, byte, char, unigram, word }

        let kind: Kind
    }

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        let normalisation = try fields.decode(Normaliser.self, forKey: .normalisation)
        let capitals = try fields.decode(Capitals.self, forKey: .capitals)
        (self.normalisation, self.capitals) = (normalisation, capitals)
        rewrites = try fields.decode([Rewrite].self, forKey: .rewrites)
        sentences = try fields.decode(SentenceRules.self, forKey: .sentences)
        finalStops = FinalStops(
            rules: try fields.decodeIfPresent(FinalStops.Rules.self, forKey: .finalStops),
            sentences: sentences
        )
        protection = try fields.decode(Protector.self, forKey: .protection)
        markup = try fields.decodeIfPresent(MarkupScanner.self, forKey: .markup)
        let words = try fields.decodeIfPresent(WordList.Rules.self, forKey: .words).map {
            WordList(rules: $0, normalisation: normalisation, capitals: capitals)
        }
        self.words = words
        names = try fields.decodeIfPresent(NameFinder.Rules.self, forKey: .names).flatMap { rules in
            words.map { NameFinder(rules: rules, words: $0, capitals: capitals) }
        }
        let language = try fields.decodeIfPresent(LanguageDetector.Rules.self, forKey: .language)
        detector = language.flatMap { rules in
            words.map { LanguageDetector(rules: rules, words: $0) }
        }
        let rows = try fields.decodeIfPresent([Pair<Word, Word>].self, forKey: .shortInputs) ?? []
        let entries = rows.map { ($0.first.points, $0.second.points) }
        shortInputs = Dictionary(entries) { _, last in last }
        // Short words have many meanings, and differ only by their accents.
        let stemmed = entries.filter { $0.0.count >= Self.stem }.compactMap { source, target in
            words.map { ($0.fold(source), $0.fold(target.prefix(Self.stem))) }
        }
        stems = Dictionary(stemmed) { _, last in last }
        confidence = try fields.decodeIfPresent(ConfidenceModel.self, forKey: .confidence)
        glossary = Glossary(capitals: capitals)
        for entry in try fields.decodeIfPresent([Pair<Word, Word>].self, forKey: .glossary) ?? [] {
            glossary.add(entry.first.points, as: entry.second.points)
        }
        switch try fields.decode(TokenizerHeader.self, forKey: .tokenizer).kind {
        case .bpe, .byte:
            tokenizer = try fields.decode(BPETokenizer.self, forKey: .tokenizer)
        case .char:
            tokenizer = try fields.decode(CharacterTokenizer.self, forKey: .tokenizer)
        case .unigram:
            tokenizer = try fields.decode(UnigramTokenizer.self, forKey: .tokenizer)
        case .word:
            let rules = try fields.decode(WordTokenizer.Rules.self, forKey: .tokenizer)
            tokenizer = WordTokenizer(rules: rules, capitals: capitals)
        }
    }
}
