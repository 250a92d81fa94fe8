/// Byte-pair encoding with byte fallback.
///
/// Ids are the special tokens, the 256 bytes, the pieces that targets use, and then the others.
/// A piece that starts a word begins with a plain space. With no pieces, it is the byte tokenizer.
struct BPETokenizer: Tokenizer, Decodable {
    private enum CodingKeys: CodingKey { case span, pieces, sourceOnly }
    private static let firstByte = SpecialToken.count
    private static let firstPiece = firstByte + 256

    /// What each id spells, in UTF-8.
    private let tokenBytes: [[UInt8]]
    private let span: Int
    private var ids: [ArraySlice<CodePoint>: Int] = [:]
    private var ranks: [ArraySlice<CodePoint>: Int] = [:]
    let outputSize: Int

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        span = max(1, try fields.decode(Int.self, forKey: .span))
        let pieces = try fields.decode([String].self, forKey: .pieces)
        let sourceOnly = Set(try fields.decodeIfPresent([Int].self, forKey: .sourceOnly) ?? [])
        let written = pieces.indices.filter { !sourceOnly.contains($0) }
        let ranksByID = written + pieces.indices.filter(sourceOnly.contains)
        let special = [[UInt8]](repeating: [], count: Self.firstByte)
        let bytes = (UInt8.min...UInt8.max).map { [$0] }
        tokenBytes = special + bytes + ranksByID.map { Array(pieces[$0].utf8) }
        outputSize = Self.firstPiece + written.count
        for (index, rank) in ranksByID.enumerated() {
            let piece = pieces[rank].codePoints[...]
            ids[piece] = Self.firstPiece + index
            ranks[piece] = rank
        }
    }

    var wordStart: [SourceToken] { spell([.space]).map(token) }

    func read(_ text: [CodePoint]) -> [SourceToken] { encode(text).map(token) }

    func decode(_ ids: [Int]) -> [CodePoint] {
        String(decoding: ids.flatMap { tokenBytes[$0] }, as: UTF8.self).codePoints
    }

    private func token(_ id: Int) -> SourceToken { SourceToken(id: id, spelling: tokenBytes[id]) }

    private func encode(_ text: [CodePoint]) -> [Int] {
        text.split(separator: .space).flatMap { word in
            let marked = [CodePoint.space] + word
            return stride(from: 0, to: marked.count, by: span).flatMap { start in
                merge(marked[start...].prefix(span)).flatMap(spell)
            }
        }
    }

    private func spell(_ piece: ArraySlice<CodePoint>) -> [Int] {
        if let id = ids[piece] { return [id] }
        return String(codePoints: piece).utf8.map { Self.firstByte + Int($0) }
    }

    /// Joins the neighbours that make the earliest piece, leftmost first, until none make one.
    private func merge(_ text: ArraySlice<CodePoint>) -> [ArraySlice<CodePoint>] {
        var edges = Array(text.startIndex...text.endIndex)
        func rank(ofPair pair: Int) -> Int {
            self.ranks[text[edges[pair]..<edges[pair + 2]]] ?? .max
        }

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
