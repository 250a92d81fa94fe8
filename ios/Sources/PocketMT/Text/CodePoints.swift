/// Text is handled as code points. `String` compares and iterates by rules that change with the
/// system's Unicode version, and takes composed and decomposed letters for equal.
typealias CodePoint = UInt32

extension CodePoint {
    static let space: CodePoint = 0x20
    static let fullStop: CodePoint = 0x2E
    static let ellipsis: CodePoint = 0x2026
    static let quote: CodePoint = 0x22
    static let zero: CodePoint = 0x30

    init(ascii scalar: Unicode.Scalar) { self = scalar.value }

    var isDigit: Bool { (0x30...0x39).contains(self) }
    /// Only up to U+FFFF. Beyond it, systems differ in the digits that they know.
    var isDigitOfAnyScript: Bool {
        self <= 0xFFFF && Unicode.Scalar(self)?.properties.generalCategory == .decimalNumber
    }
    var isNoncharacter: Bool { (0xFDD0...0xFDEF).contains(self) }
}

extension Array {
    /// Nil if there is no such index.
    func element(_ index: Int) -> Element? { indices.contains(index) ? self[index] : nil }
}

extension String {
    var codePoints: [CodePoint] { unicodeScalars.map(\.value) }

    init(codePoints: some Collection<CodePoint>) {
        self.init(decoding: codePoints, as: UTF32.self)
    }
}

extension Collection<CodePoint> {
    var utf8: [UInt8] { Array(String(codePoints: self).utf8) }

    func ends(with ending: [CodePoint]) -> Bool { suffix(ending.count).elementsEqual(ending) }
}

/// A set of characters, stored as one string.
struct Characters: Decodable {
    let members: Set<CodePoint>

    init(from decoder: any Decoder) throws {
        members = Set(try String(from: decoder).codePoints)
    }

    func contains(_ point: CodePoint) -> Bool { members.contains(point) }
}

/// Stored as rows of code points: a character, then whatever replaces it.
struct CharacterMap: Decodable {
    private var table: [CodePoint: ArraySlice<CodePoint>] = [:]

    init(from decoder: any Decoder) throws {
        for row in try [[CodePoint]](from: decoder) {
            if let character = row.first { table[character] = row.dropFirst() }
        }
    }

    func changes(_ point: CodePoint) -> Bool { table[point] != nil }

    /// The first character of its replacement, so that offsets stay.
    func first(_ point: CodePoint) -> CodePoint { table[point]?.first ?? point }

    func apply(to text: [CodePoint]) -> [CodePoint] {
        var result: [CodePoint] = []
        result.reserveCapacity(text.count)
        for point in text {
            if let replacement = table[point] {
                result += replacement
            } else {
                result.append(point)
            }
        }
        return result
    }
}
