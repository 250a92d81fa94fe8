/// Finds terms as whole words, whatever their case. Of two that overlap, the longer wins.
struct Glossary {
    /// Hebrew to Sinhala, which have no case but put spaces between words.
    private static let caseless: Range<CodePoint> = 0x0590..<0x0E00

    private let capitals: Capitals
    private var targets: [[CodePoint]: [CodePoint]] = [:]
    private var kept: [[CodePoint]: [CodePoint]] = [:]
    private var lengths: Set<Int> = []

    init(capitals: Capitals) { self.capitals = capitals }

    /// `source` must be normalised. A later entry replaces an earlier one.
    mutating func add(_ source: [CodePoint], as target: [CodePoint]) {
        guard Self.canMatch(source) else { return }
        targets[lower(source)] = target.isEmpty ? nil : target
        lengths.insert(source.count)
    }

    /// The same for a name, which matches only in this case, and before any term.
    mutating func keep(_ source: [CodePoint], as target: [CodePoint]) {
        guard Self.canMatch(source) else { return }
        kept[source] = target
        lengths.insert(source.count)
    }

    /// The translation of exactly this text.
    func lookUp(_ text: [CodePoint]) -> [CodePoint]? { kept[text] ?? targets[lower(text)] }

    /// The entries whose source, given in small letters, is anywhere in `text`.
    func entries(in text: [CodePoint]) -> [[CodePoint]: [CodePoint]] {
        let small = lower(text)
        return targets.filter { small.firstRange(of: $0.key) != nil }
    }

    /// The terms of `text`. One may hold whole `items`, but not part of one.
    func find(in text: [CodePoint], items: [ItemMatch]) -> [ItemMatch] {
        if lengths.isEmpty { return [] }
        let joins = text.map(isInWord)
        var edges = Set(
            (0...text.count).filter { at in
                at == 0 || at == text.count || !(joins[at - 1] && joins[at])
            })
        edges.subtract(items.flatMap { $0.range.dropFirst() })
        let small = lower(text)
        var found: [ItemMatch] = []
        var taken: Set<Int> = []
        let starts = edges.sorted()
        for length in lengths.sorted(by: >) {
            for start in starts where edges.contains(start + length) {
                let range = start..<start + length
                let target = kept[Array(text[range])] ?? targets[Array(small[range])]
                if let target, taken.isDisjoint(with: range) {
                    taken.formUnion(range)
                    found.append(ItemMatch(range: range, kind: .term, written: target))
                }
            }
        }
        return found
    }

    private static func canMatch(_ source: [CodePoint]) -> Bool {
        !source.isEmpty && !source.contains(where: \.isNoncharacter)
    }

    private func lower(_ text: [CodePoint]) -> [CodePoint] { text.map(capitals.toSmall.first) }

    private func isInWord(_ point: CodePoint) -> Bool {
        capitals.toSmall.changes(point) || capitals.toCapital.changes(point)
            || Self.caseless.contains(point) || point.isDigit
    }
}
