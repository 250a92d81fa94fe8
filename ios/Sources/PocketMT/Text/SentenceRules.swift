/// What marks the end of a line, a sentence or a clause.
struct SentenceRules: Decodable {
    struct Words: Decodable {
        let members: Set<[CodePoint]>

        init(from decoder: any Decoder) throws {
            members = Set(try [String](from: decoder).map(\.codePoints))
        }
    }

    let lineBreaks: Characters
    /// These end a sentence when a space follows.
    let stops: Characters
    /// These end a sentence wherever they are, and take no space after them.
    let wideStops: Characters
    /// Where a long sentence is best cut, when a space follows.
    let pauses: Characters
    let widePauses: Characters
    /// Kana and Chinese characters. No space goes between two of them.
    let wideLetters: Ranges
    let openers: Characters
    let closers: Characters
    let capitals: Characters
    let smallLetters: Characters
    let abbreviations: Words
    /// The tokens to allow a translation, for each hundred of its source.
    let growthPercent: Int

    func isCased(_ point: CodePoint) -> Bool {
        capitals.contains(point) || smallLetters.contains(point)
    }
}
