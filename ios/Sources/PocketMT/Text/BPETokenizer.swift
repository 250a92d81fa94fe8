/// Token ids that are the same in every vocabulary. No text encodes to them.
enum SpecialToken {
    static let pad = 0
    static let unknown = 1
    static let start = 2
    static let stop = 3
}

/// Byte-pair encoding with byte fallback.
///
/// Ids are the special tokens, then the 256 bytes, then the pieces from the earliest merge on.
/// A piece that starts a word begins with a plain space.
struct BPETokenizer: Decodable {
    private enum Kind: String, Decodable { case bpe }
    private enum CodingKeys: CodingKey { case kind, span, pieces }
    private static let firstByte = SpecialToken.stop + 1
    private static let firstPiece = firstByte + 256

    /// What each id spells, in UTF-8.
    let tokenBytes: [[UInt8]]
    private let span: Int
    private var ids: [ArraySlice<CodePoint>: Int] = [:]

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        _ = try fields.decode(Kind.self, forKey: .kind)
        span = max(1, try fields.decode(Int.self, forKey: .span))
        let pieces = try fields.decode([String].self, forKey: .pieces)
        let special = [[UInt8]](repeating: [], count: Self.firstByte)
        let bytes = (UInt8.min...UInt8.max).map { [$0] }
        tokenBytes = special + bytes + pieces.map { Array($0.utf8) }
        for (index, piece) in pieces.enumerated() {
            ids[piece.codePoints[...]] = Self.firstPiece + index
        }
    }

    var space: Int { ids[[.space]] ?? Self.firstByte + Int(CodePoint.space) }

    func encode(_ text: [CodePoint]) -> [Int] {
        text.split(separator: .space).flatMap { word in
            let marked = [CodePoint.space] + word
            return stride(from: 0, to: marked.count, by: span).flatMap { start in
                merge(marked[start...].prefix(span)).flatMap(spell)
            }
        }
    }

    func decode(_ ids: [Int]) -> String {
        String(decoding: ids.flatMap { tokenBytes[$0] }, as: UTF8.self)
    }

    private func spell(_ piece: ArraySlice<CodePoint>) -> [Int] {
        if let id = ids[piece] { return [id] }
        return String(codePoints: piece).utf8.map { Self.firstByte + Int($0) }
    }

    /// Joins the neighbours that make the lowest id, leftmost first, until none make a piece.
    private func merge(_ text: ArraySlice<CodePoint>) -> [ArraySlice<CodePoint>] {
        var edges = Array(text.startIndex...text.endIndex)
        func rank(ofPair pair: Int) -> Int { ids[text[edges[pair]..<edges[pair + 2]]] ?? .max }

        var ranks = (0..<text.count - 1).map(rank)
        while let best = ranks.min(), best < .max, let at = ranks.firstIndex(of: best) {
            edges.remove(at: at + 1)
            ranks.remove(at: at)
            for pair in [at - 1, at] where ranks.indices.contains(pair) {
                ranks[pair] = rank(ofPair: pair)
            }
        }
        return zip(edges, edges.dropFirst()).map { text[$0..<$1] }
    }
}
