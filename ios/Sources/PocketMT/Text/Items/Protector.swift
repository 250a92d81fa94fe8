/// Finds a sentence's items, and gives each a mark, which the model sees in its place.
struct Protector: Decodable {
    private enum CodingKeys: CodingKey {
        case pattern, marks, numberMarks, kinds, quantityRewrites, quotes
    }

    private let pattern: Pattern
    private let wordMarks: [CodePoint]
    /// Format 1 has none of the rest.
    private let numberMarks: [CodePoint]
    private let kinds: [Item.Kind]
    private let rewrites: [Pair<Pattern, String>]
    private let quotes: Characters?

    var marks: [CodePoint] { wordMarks + numberMarks }
    /// Whether search must write each mark exactly once.
    var countsMarks: Bool { !numberMarks.isEmpty }

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        pattern = try fields.decode(Pattern.self, forKey: .pattern)
        wordMarks = try fields.decode([CodePoint].self, forKey: .marks)
        numberMarks = try fields.decodeIfPresent([CodePoint].self, forKey: .numberMarks) ?? []
        kinds = try fields.decodeIfPresent([Item.Kind].self, forKey: .kinds) ?? []
        rewrites =
            try fields.decodeIfPresent([Pair<Pattern, String>].self, forKey: .quantityRewrites)
            ?? []
        quotes = try fields.decodeIfPresent(Characters.self, forKey: .quotes)
        guard !wordMarks.isEmpty else {
            throw DecodingError.dataCorruptedError(
                forKey: .marks, in: fields, debugDescription: "There must be at least one."
            )
        }
    }

    /// The items that their spelling gives away, which is all but names.
    func findSpelled(in text: [CodePoint], glossary: Glossary) -> [ItemMatch] {
        var found: [ItemMatch] = []
        for match in pattern.matches(in: text) {
            let kind = match.group.flatMap(kinds.element) ?? .word
            let written = kind == .quantity ? localise(text[match.range]) : Array(text[match.range])
            // Items that touch, like `%d%%`, are one, so that nothing can come between them.
            if !kinds.isEmpty, let last = found.last,
                last.range.upperBound == match.range.lowerBound,
                last.kind != .markup, kind != .markup
            {
                found[found.count - 1] = ItemMatch(
                    range: last.range.lowerBound..<match.range.upperBound,
                    kind: last.kind == .symbol ? kind : last.kind, written: last.written + written
                )
            } else {
                found.append(ItemMatch(range: match.range, kind: kind, written: written))
            }
        }
        let terms = glossary.find(in: text, items: found)
        let taken = Set(terms.flatMap(\.range))
        return (terms + found.filter { !taken.contains($0.range.lowerBound) }).inOrder
    }

    /// The mark of each item. Numbers and other items are counted apart.
    func assignMarks(to items: [Item]) -> [CodePoint] {
        var used = [false: 0, true: 0]
        return items.map { item in
            let isNumber = item.kind.isNumeric && countsMarks
            let marks = isNumber ? numberMarks : wordMarks
            defer { used[isNumber, default: 0] += 1 }
            return marks[used[isNumber, default: 0] % marks.count]
        }
    }

    func withPlainQuotes(_ text: [CodePoint]) -> [CodePoint] {
        text.map { quotes?.contains($0) == true ? .quote : $0 }
    }

    private func localise(_ quantity: ArraySlice<CodePoint>) -> [CodePoint] {
        rewrites.reduce(String(codePoints: quantity)) {
            $1.first.replacing(in: $0, with: $1.second)
        }
        .codePoints
    }
}
