/// A stretch of a source that the model does not translate.
struct Item {
    enum Kind: String, Decodable {
        case word, number, quantity, symbol, foreign, markup, name, guess, term

        var isNumeric: Bool { self == .number || self == .quantity }
    }

    let kind: Kind
    let source: [CodePoint]
    /// What is written. Every second piece is a branch of an ICU message, to be translated.
    let pieces: [[CodePoint]]

    var branches: [[CodePoint]] { stride(from: 1, to: pieces.count, by: 2).map { pieces[$0] } }
}

/// Where an item stands in a sentence, and how its translation writes it.
struct ItemMatch {
    let range: Range<Int>
    let kind: Item.Kind
    let written: [CodePoint]
}

extension [ItemMatch] {
    var inOrder: [ItemMatch] { sorted { $0.range.lowerBound < $1.range.lowerBound } }
}
