/// Whole words as tokens, with a vocabulary for each side.
///
/// Ids are the special tokens and the target's pieces, which are all that the decoder knows; then
/// the source's unknown tokens by part of speech, and its words. Each side has its commonest first.
struct WordTokenizer: Tokenizer {
    struct Rules: Decodable {
        let letters: Letters.Rules
        let sourceContractions: Pretokenizer.Contractions
        let targetPieces: [Piece]
        let sourceWords: [Word]
        /// Whether translations begin with a capital.
        let capitalise: Bool
        let links: [OOVChain.Link]
        let tagger: Tagger?
        let copying: UNKReplacement
    }

    private static let shortestHeading = 3

    let wordStart: [SourceToken] = []
    let rules: Rules
    let letters: Letters
    private let chain: OOVChain

    var outputSize: Int { SpecialToken.count + rules.targetPieces.count }
    private var firstSourceWord: Int { outputSize + Tagger.openTags.count }

    init(rules: Rules, capitals: Capitals) {
        self.rules = rules
        letters = Letters(rules: rules.letters, capitals: capitals)
        chain = OOVChain(
            words: rules.sourceWords.map(\.points), links: rules.links, letters: letters)
    }

    /// A word keeps its own spelling, whichever word stands in for it.
    func read(_ text: [CodePoint]) -> [SourceToken] {
        let pretokenizer = Pretokenizer(letters: letters, contractions: rules.sourceContractions)
        let pieces = pretokenizer.split(text)
        let words = pieces.map(\.text)
        let first = words.firstIndex(where: letters.isWord)
        var found = find(words, first: first)
        let hasUnknown = found.contains { $0 == nil }
        let tags = hasUnknown ? rules.tagger?.tag(words, letters: letters) : nil
        // Only the tagger can tell that a first word's capital is not a name's.
        if let first, found[first] == nil, tags?[first] == "VERB" {
            found[first] = chain.find(letters.uncapitalised(words[first]))
        }
        return Piece.spellings(of: pieces).enumerated().map { at, spelling in
            if let (index, link) = found[at] {
                let match: SourceToken.Match = link == nil || link == .case ? .known : .guessed
                return SourceToken(
                    id: firstSourceWord + index, spelling: spelling.utf8, match: match)
            }
            let tag = tags.flatMap { Tagger.openTags.firstIndex(of: $0[at]) }
            let id = tag.map { outputSize + $0 } ?? SpecialToken.unknown
            return SourceToken(id: id, spelling: spelling.utf8, match: .unknown)
        }
    }

    func decode(_ ids: [Int]) -> [CodePoint] { decode(ids, copies: []) }

    /// Each unknown token takes the next of `copies`, and is left out if there is none.
    func decode(_ ids: [Int], copies: [Piece?]) -> [CodePoint] {
        var remaining = copies[...]
        var pieces = ids.compactMap {
            $0 == SpecialToken.unknown ? remaining.popFirst() ?? nil : piece($0)
        }
        // iPhone stays as it is.
        if rules.capitalise, let first = pieces.firstIndex(where: { letters.isWord($0.text) }),
            letters.lower(pieces[first].text) == pieces[first].text
        {
            pieces[first].text = letters.capitalised(pieces[first].text)
        }
        return Array(Piece.spellings(of: pieces).joined())
    }

    private func piece(_ id: Int) -> Piece? {
        if id >= firstSourceWord {
            return Piece(text: rules.sourceWords[id - firstSourceWord].points)
        }
        guard id >= SpecialToken.count, id < outputSize else { return nil }
        return rules.targetPieces[id - SpecialToken.count]
    }

    private func find(_ words: [[CodePoint]], first: Int?) -> [(
        index: Int, link: OOVChain.Link.Name?
    )?] {
        let capitals = words.filter(letters.isWord).map(letters.hasCapital)
        let isHeading = capitals.count >= Self.shortestHeading && !capitals.contains(false)
        return words.enumerated().map { at, word in
            if at == first { return chain.find(commonerForm(of: word)) }
            guard let match = chain.find(word) else { return nil }
            // One capital tells a name. Maria may be taken for María, but Rosa not for rosa.
            let isName =
                !isHeading && letters.hasCapital(word) && !letters.hasCapital(word.dropFirst())
            let losesCapital =
                isName && match.link != nil
                && !letters.hasCapital(rules.sourceWords[match.index].points)
            return losesCapital ? nil : match
        }
    }

    /// A first word's capital says nothing, so it is read with or without, as is commoner.
    private func commonerForm(of word: [CodePoint]) -> [CodePoint] {
        let small = letters.uncapitalised(word)
        return chain.exact[small] ?? .max < chain.exact[word] ?? .max ? small : word
    }
}
