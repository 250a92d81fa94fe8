import Foundation

/// SentencePiece's normalisation table: the size of a double-array trie over UTF-8, the trie, and
/// the replacements that its leaves point to, each ended by a zero.
struct PrecompiledCharsmap: Decodable {
    private let units: [UInt32]
    private let replacements: [UInt8]

    init(from decoder: any Decoder) throws {
        let bytes = [UInt8](try decoder.singleValueContainer().decode(Data.self))
        func word(at start: Int) -> UInt32 {
            bytes.dropFirst(start).prefix(4).reversed().reduce(0) { $0 << 8 | UInt32($1) }
        }
        let end = min(bytes.count, 4 + Int(word(at: 0)))
        units = stride(from: 4, to: end, by: 4).map(word)
        replacements = Array(bytes[end...])
    }

    /// Replaces the longest match at each position.
    func apply(to text: [CodePoint]) -> [CodePoint] {
        var rest = text.utf8[...]
        var result: [UInt8] = []
        while let first = rest.first {
            if let (length, offset) = longestMatch(rest) {
                result += replacements.dropFirst(offset).prefix { $0 != 0 }
                rest = rest.dropFirst(length)
            } else {
                result.append(first)
                rest = rest.dropFirst()
            }
        }
        return String(decoding: result, as: UTF8.self).codePoints
    }

    private func longestMatch(_ bytes: ArraySlice<UInt8>) -> (length: Int, offset: Int)? {
        func children(_ unit: UInt32) -> Int { Int(unit >> 10) << Int((unit & 0x200) >> 6) }
        guard let root = units.first else { return nil }
        var node = children(root)
        var found: (Int, Int)?
        for (at, byte) in bytes.enumerated() {
            node ^= Int(byte)
            guard let unit = units.element(node), unit & 0x8000_00FF == UInt32(byte) else { break }
            node ^= children(unit)
            if unit & 0x100 != 0, let leaf = units.element(node) {
                found = (at + 1, Int(leaf & 0x7FFF_FFFF))
            }
        }
        return found
    }
}
