enum Atom {
    case character(CodePoint)
    case item(Item)
    case tag(Tag)

    var character: CodePoint? { if case .character(let point) = self { point } else { nil } }
    var item: Item? { if case .item(let item) = self { item } else { nil } }
    var tag: Tag? { if case .tag(let tag) = self { tag } else { nil } }
    var source: [CodePoint] { character.map { [$0] } ?? item?.source ?? tag?.source ?? [] }
}

/// A pair of tags inside a sentence.
struct TagSpan {
    let open: [CodePoint]
    let close: [CodePoint]
    /// The source between them, without tags.
    let text: [CodePoint]
    /// The index of the span that holds it.
    let parent: Int?
    /// Where it stands in the sentence, from 0 to 1.
    let middle: Double
}

extension [Atom] {
    /// Placing tags takes time that grows with the square of these.
    private static let (mostTags, mostAtoms) = (32, 1000)

    var source: [CodePoint] { flatMap(\.source) }
    var withoutTags: [Atom] { filter { $0.tag == nil } }

    /// Maps the index of each tag that has a partner to the partner's.
    var tagPartners: [Int: Int] {
        var partners: [Int: Int] = [:]
        var unclosed: [Int] = []
        for (at, atom) in enumerated() {
            guard let tag = atom.tag else { continue }
            if tag.opens {
                unclosed.append(at)
            } else if let start = unclosed.popLast(), self[start].tag?.name == tag.name {
                (partners[start], partners[at]) = (at, start)
            } else {
                unclosed = []
            }
        }
        return partners
    }

    /// Cuts where a tag has its partner in another sentence, so that it stands at an edge.
    var cutAtLoneTags: [[Atom]] {
        let tags = indices.filter { self[$0].tag != nil }
        let partners = tags.count <= Self.mostTags && count <= Self.mostAtoms ? tagPartners : [:]
        let cuts = tags.filter { partners[$0] == nil }.map {
            self[$0].tag?.opens == true ? $0 : $0 + 1
        }
        return zip([0] + cuts, cuts + [count]).compactMap { start, end in
            var piece = self[start..<end]
            if piece.first?.character == .space { piece.removeFirst() }
            if piece.last?.character == .space { piece.removeLast() }
            return piece.isEmpty ? nil : Array(piece)
        }
    }

    /// The clauses of a sentence.
    func cut(at pauses: [CodePoint]) -> [[Atom]] {
        let ends = indices.dropFirst().filter {
            self[$0].character == .space && self[$0 - 1].character.map(pauses.contains) == true
        }
        return zip([0] + ends, ends + [count]).flatMap { Array(self[$0..<$1]).cutAtLoneTags }
    }

    /// The pairs of tags, in the order of their opening.
    var spans: [TagSpan] {
        let partners = tagPartners
        var spans: [TagSpan] = []
        var unclosed: [Int] = []
        for (at, atom) in enumerated() {
            guard let end = partners[at] else { continue }
            if end < at {
                unclosed.removeLast()
                continue
            }
            spans.append(
                TagSpan(
                    open: atom.source, close: self[end].source,
                    text: Array(self[at..<end]).withoutTags.source, parent: unclosed.last,
                    middle: Double(at + end + 1) / Double(2 * count)
                ))
            unclosed.append(spans.count - 1)
        }
        return spans
    }
}

/// Takes what stands around a sentence off it: tags, quotation marks, brackets and symbols.
struct Framer {
    private let closers: [CodePoint: CodePoint]
    private let loose: Set<CodePoint>
    private let dashes: Characters
    private let stops: Set<CodePoint>

    /// `stops` are the plain stops, which may follow a frame.
    init(markup: MarkupScanner, stops: Set<CodePoint>) {
        let pairs = markup.pairs.map(\.points).filter { $0.count == 2 }
        closers = Dictionary(pairs.map { ($0[0], $0[1]) }) { _, last in last }
        (loose, dashes, self.stops) = (
            Set(pairs.joined() + markup.pauses.points), markup.dashes, stops
        )
    }

    /// What the model is to see.
    func core(of atoms: [Atom]) -> Range<Int> {
        let partners = atoms.tagPartners.merging(quotePartners(in: atoms)) { first, _ in first }
        func isLoose(_ at: Int) -> Bool {
            if let item = atoms[at].item { return item.kind == .symbol }
            return partners[at] == nil && atoms[at].character.map(loose.contains) != false
        }
        var (start, end) = (0, atoms.count)
        while start < end {
            let hasStop = end - start > 1 && atoms[end - 1].character.map(stops.contains) == true
            let first = atoms[start].character
            var last = hasStop ? end - 2 : end - 1
            if hasStop, start < last, atoms[last].character == .space { last -= 1 }
            if first == .space || first.map(dashes.contains) == true || isLoose(start) {
                start += 1
            } else if atoms[end - 1].character == .space {
                end -= 1
            } else if isLoose(last) {
                end = last
            } else if partners[start] == last {
                (start, end) = (start + 1, last)
            } else {
                break
            }
        }
        return start..<end
    }

    private func quotePartners(in atoms: [Atom]) -> [Int: Int] {
        var partners: [Int: Int] = [:]
        var unclosed: [(start: Int, closer: CodePoint)] = []
        for (at, atom) in atoms.enumerated() {
            if let last = unclosed.last, atom.character == last.closer {
                (partners[last.start], partners[at]) = (at, last.start)
                unclosed.removeLast()
            } else if let point = atom.character, let closer = closers[point] {
                unclosed.append((at, closer))
            }
        }
        return partners
    }
}
