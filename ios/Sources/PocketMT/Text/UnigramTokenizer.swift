/// SentencePiece's unigram model, as pretrained models use it.
///
/// Ids are the special tokens, the target's pieces, the source's pieces, and any language token.
struct UnigramTokenizer: Tokenizer, Decodable {
    private enum CodingKeys: CodingKey { case source, target, languageToken }

    private struct Side: Decodable {
        let pieces: [Word]
        /// Pieces beyond these match only a run of unknown characters.
        let scores: [Float]
        let charsmap: PrecompiledCharsmap
        let byteFallback: Bool

        /// The byte that a piece such as `<0xF0>` stands for.
        func byte(of piece: [CodePoint]) -> UInt8? {
            guard byteFallback, piece.count == 6, piece.starts(with: "<0x".codePoints) else {
                return nil
            }
            return UInt8(String(codePoints: piece[3..<5]), radix: 16)
        }

        var spellings: [[UInt8]] {
            pieces.map(\.points).map { piece in
                byte(of: piece).map { [$0] } ?? piece.map { $0 == wordMark ? .space : $0 }.utf8
            }
        }
    }

    private static let wordMark: CodePoint = 0x2581
    private static let marks: ClosedRange<CodePoint> = 0xFDD0...0xFDDF
    private static let openers = Set("([/¿¡«“„".codePoints)
    private static let unknownPenalty: Float = 10

    let outputSize: Int
    let wordStart: [SourceToken] = []
    let prefix: [SourceToken]
    private let charsmap: PrecompiledCharsmap
    private let tokenBytes: [[UInt8]]
    private var ids: [ArraySlice<CodePoint>: Int] = [:]
    private var scores: [ArraySlice<CodePoint>: Float] = [:]
    private var byteIDs: [UInt8: Int] = [:]
    private let longestPiece: Int
    private let unknownScore: Float

    init(from decoder: any Decoder) throws {
        let fields = try decoder.container(keyedBy: CodingKeys.self)
        let source = try fields.decode(Side.self, forKey: .source)
        let target = try fields.decode(Side.self, forKey: .target)
        outputSize = SpecialToken.count + target.pieces.count
        let spelled = [[], Array("\u{FFFD}".utf8), [], []] + target.spellings + source.spellings
        let hasToken = try fields.decodeIfPresent(String.self, forKey: .languageToken) != nil
        prefix = hasToken ? [SourceToken(id: spelled.count, spelling: [])] : []
        tokenBytes = spelled + prefix.map(\.spelling)
        charsmap = source.charsmap
        for (index, piece) in source.pieces.map(\.points).enumerated() {
            if let byte = source.byte(of: piece) {
                byteIDs[byte] = outputSize + index
            } else {
                ids[piece[...]] = outputSize + index
                scores[piece[...]] = source.scores.element(index)
            }
        }
        longestPiece = scores.keys.map(\.count).max() ?? 1
        unknownScore = (scores.values.min() ?? 0) - Self.unknownPenalty
    }

    func read(_ text: [CodePoint]) -> [SourceToken] {
        let spaced = text.flatMap { Self.marks.contains($0) ? [.space, $0] : [$0] }
        let words = charsmap.apply(to: spaced).split(separator: .space)
        var marked = words.flatMap { [Self.wordMark] + $0 }
        while marked.last == Self.wordMark { marked.removeLast() }
        return segment(marked).flatMap(spell).map { SourceToken(id: $0, spelling: tokenBytes[$0]) }
    }

    func decode(_ ids: [Int]) -> [CodePoint] {
        let bytes = ids.filter { $0 != SpecialToken.unknown }.flatMap { tokenBytes[$0] }
        let text = String(decoding: bytes, as: UTF8.self).codePoints
        // A mark's piece begins a word, and an opening bracket or quote takes no space after it.
        return text.indices.filter { at in
            guard text[at] == .space, text.element(at + 1).map(Self.marks.contains) == true,
                let last = text.element(at - 1)
            else { return true }
            let before = text.element(at - 2)
            let isHyphen = last == CodePoint(ascii: "-") && before != nil && before != .space
            return !(Self.openers.contains(last) || last == .quote && before == .space || isHyphen)
        }.map { text[$0] }
    }

    private func spell(_ piece: ArraySlice<CodePoint>) -> [Int] {
        if scores[piece] == nil && !byteIDs.isEmpty {
            return piece.utf8.map { byteIDs[$0] ?? SpecialToken.unknown }
        }
        return [ids[piece] ?? SpecialToken.unknown]
    }

    /// Viterbi search, in SentencePiece's order and precision, since those decide ties.
    private func segment(_ text: [CodePoint]) -> [ArraySlice<CodePoint>] {
        var best = [(score: Float, start: Int)](repeating: (0, -1), count: text.count + 1)
        for start in text.indices {
            for end in start + 1...min(text.count, start + longestPiece) {
                let fallback = end == start + 1 ? unknownScore : nil
                guard let score = scores[text[start..<end]] ?? fallback else { continue }
                let total = best[start].score + score
                if best[end].start < 0 || total > best[end].score { best[end] = (total, start) }
            }
        }
        var pieces: [ArraySlice<CodePoint>] = []
        var (end, wasUnknown) = (text.count, false)
        while end > 0 {
            let start = best[end].start
            let isUnknown = scores[text[start..<end]] == nil
            let joined = isUnknown && wasUnknown ? pieces.removeLast().endIndex : end
            pieces.append(text[start..<joined])
            (end, wasUnknown) = (start, isUnknown)
        }
        return pieces.reversed()
    }
}
