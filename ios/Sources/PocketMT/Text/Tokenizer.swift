/// Token ids that are the same in every vocabulary. No text spells them.
enum SpecialToken {
    static let pad = 0
    static let unknown = 1
    static let start = 2
    static let stop = 3
    static let count = 4
}

/// One token of a source sentence.
struct SourceToken {
    enum Match { case known, guessed, unknown }

    let id: Int
    /// The UTF-8 that it stands for, after its space if it had one.
    let spelling: [UInt8]
    var match = Match.known
}

protocol Tokenizer: Sendable {
    /// The decoder reads and writes only ids below this.
    var outputSize: Int { get }
    /// What goes before a part that begins inside a word.
    var wordStart: [SourceToken] { get }
    /// What goes before every part: an imported model's token for the target language.
    var prefix: [SourceToken] { get }

    /// `text` is normalised.
    func read(_ text: [CodePoint]) -> [SourceToken]
    func decode(_ ids: [Int]) -> [CodePoint]
}

extension Tokenizer {
    var prefix: [SourceToken] { [] }

    /// The decoder's token for a mark, if the two sides have tables of their own.
    func outputID(of mark: CodePoint) -> Int? {
        guard self is WordTokenizer || self is UnigramTokenizer else { return nil }
        return (SpecialToken.count..<outputSize).first { decode([$0]).contains(mark) }
    }
}
