/// A string, as its code points.
struct Word: Decodable {
    let points: [CodePoint]

    init(from decoder: any Decoder) throws { points = try String(from: decoder).codePoints }
}

/// Stored as one string, with spaces between them.
struct SpacedWords: Decodable {
    let words: [[CodePoint]]
    private let members: Set<[CodePoint]>

    init(from decoder: any Decoder) throws {
        words = try Word(from: decoder).points.split(separator: .space).map(Array.init)
        members = Set(words)
    }

    func contains(_ word: [CodePoint]) -> Bool { members.contains(word) }
}

/// Stored as an array of two.
struct Pair<First: Decodable & Sendable, Second: Decodable & Sendable>: Decodable {
    let first: First
    let second: Second

    init(from decoder: any Decoder) throws {
        var fields = try decoder.unkeyedContainer()
        first = try fields.decode(First.self)
        second = try fields.decode(Second.self)
    }
}

/// Values by word. It is stored as pairs, since `String` keys would make different words equal.
struct Table<Value: Decodable & Sendable>: Decodable {
    private let values: [[CodePoint]: Value]

    init(from decoder: any Decoder) throws {
        let pairs = try [Pair<Word, Value>](from: decoder).map { ($0.first.points, $0.second) }
        values = Dictionary(pairs) { first, _ in first }
    }

    subscript(word: [CodePoint]) -> Value? { values[word] }
}

/// Stored as the first and last code point of each, in order.
struct Ranges: Decodable {
    private let ranges: [Pair<CodePoint, CodePoint>]

    init(from decoder: any Decoder) throws { ranges = try Array(from: decoder) }

    func contains(_ point: CodePoint) -> Bool {
        var rest = ranges[...]
        while !rest.isEmpty {
            let middle = rest.startIndex + rest.count / 2
            if point < rest[middle].first {
                rest = rest[..<middle]
            } else if point > rest[middle].second {
                rest = rest[(middle + 1)...]
            } else {
                return true
            }
        }
        return false
    }
}
