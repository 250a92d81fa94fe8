/// How a string becomes token ids and back: the content of text.json.
struct TextContract: VersionedFile {
    static let supportedVersion = 2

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
    }

    private struct TokenizerHeader: Decodable {
        enum Kind: String, Decodable { case bpe, byte, char, word }

        let kind: Kind
    }

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        normalisation = try fields.decode(Normaliser.self, forKey: .normalisation)
        rewrites = try fields.decode([Rewrite].self, forKey: .rewrites)
        sentences = try fields.decode(SentenceRules.self, forKey: .sentences)
        finalStops = FinalStops(
            rules: try fields.decodeIfPresent(FinalStops.Rules.self, forKey: .finalStops),
            sentences: sentences
        )
        protection = try fields.decode(Protector.self, forKey: .protection)
        capitals = try fields.decode(Capitals.self, forKey: .capitals)
        switch try fields.decode(TokenizerHeader.self, forKey: .tokenizer).kind {
        case .bpe, .byte:
            tokenizer = try fields.decode(BPETokenizer.self, forKey: .tokenizer)
        case .char:
            tokenizer = try fields.decode(CharacterTokenizer.self, forKey: .tokenizer)
        case .word:
            let rules = try fields.decode(WordTokenizer.Rules.self, forKey: .tokenizer)
            tokenizer = WordTokenizer(rules: rules, capitals: capitals)
        }
    }
}
