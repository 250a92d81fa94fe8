/// NFC, plain spaces and no control characters, from the bundle's own Unicode tables.
struct Normaliser: Decodable {
    private struct Pair: Hashable {
        let first: CodePoint
        let second: CodePoint
    }

    private enum CodingKeys: CodingKey {
        case replacements, decompositions, combiningClasses, compositions
    }

    private let replacements: CharacterMap
    let decompositions: CharacterMap
    private var classes: [CodePoint: UInt32] = [:]
    private var compositions: [Pair: CodePoint] = [:]

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        replacements = try fields.decode(CharacterMap.self, forKey: .replacements)
        decompositions = try fields.decode(CharacterMap.self, forKey: .decompositions)
        for row in try fields.decode([[UInt32]].self, forKey: .combiningClasses)
        where row.count == 2 {
            classes[row[0]] = row[1]
        }
        for row in try fields.decode([[CodePoint]].self, forKey: .compositions)
        where row.count == 3 {
            compositions[Pair(first: row[0], second: row[1])] = row[2]
        }
    }

    func normalise(_ text: [CodePoint]) -> [CodePoint] {
        let decomposed = decompositions.apply(to: replacements.apply(to: text))
        let words = composed(inCanonicalOrder(decomposed)).split(separator: .space)
        return Array(words.joined(separator: [.space]))
    }

    /// Each run of combining marks, sorted by class.
    private func inCanonicalOrder(_ text: [CodePoint]) -> [CodePoint] {
        var result = text
        var start = 0
        while start < text.count {
            let end = text[start...].firstIndex { classes[$0] == nil } ?? text.count
            if end - start > 1 {
                let order = (start..<end).sorted {
                    (classes[text[$0], default: 0], $0) < (classes[text[$1], default: 0], $1)
                }
                result.replaceSubrange(start..<end, with: order.map { text[$0] })
            }
            start = end + 1
        }
        return result
    }

    private func composed(_ text: [CodePoint]) -> [CodePoint] {
        var result: [CodePoint] = []
        var starter: Int?
        var lastClass = -1
        for point in text {
            let rank = Int(classes[point, default: 0])
            if let starter, lastClass < rank, let both = composite(result[starter], point) {
                result[starter] = both
                continue
            }
            if rank == 0 { starter = result.count }
            lastClass = rank == 0 ? -1 : rank
            result.append(point)
        }
        return result
    }

    private func composite(_ first: CodePoint, _ second: CodePoint) -> CodePoint? {
        Hangul.composite(first, second) ?? compositions[Pair(first: first, second: second)]
    }
}

/// Hangul is composed by arithmetic, not by table.
private enum Hangul {
    static let leads: Range<CodePoint> = 0x1100..<0x1113
    static let vowels: Range<CodePoint> = 0x1161..<0x1176
    static let tails: Range<CodePoint> = 0x11A8..<0x11C3
    static let syllables: Range<CodePoint> = 0xAC00..<0xD7A4
    static let endings = CodePoint(tails.count + 1)

    static func composite(_ first: CodePoint, _ second: CodePoint) -> CodePoint? {
        if leads.contains(first), vowels.contains(second) {
            let lead = first - leads.lowerBound
            let vowel = second - vowels.lowerBound
            return syllables.lowerBound + (lead * CodePoint(vowels.count) + vowel) * endings
        }
        if syllables.contains(first), tails.contains(second),
            (first - syllables.lowerBound).isMultiple(of: endings)
        {
            return first + 1 + (second - tails.lowerBound)
        }
        return nil
    }
}
