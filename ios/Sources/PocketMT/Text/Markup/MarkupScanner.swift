/// One end of inline markup, such as `<b>`, `**` or `](address)`.
struct Tag {
    let source: [CodePoint]
    /// The same for both ends.
    let name: [CodePoint]
    let opens: Bool
}

/// Text between two pieces of block markup.
struct Run {
    /// With one noncharacter for each piece of inline markup.
    var text: [CodePoint] = []
    var inline: [Atom] = []
    /// The line break or block markup after it.
    var ending: [CodePoint] = []
}

extension CodePoint {
    static let openTag: CodePoint = 0xFDED
    static let closeTag: CodePoint = 0xFDEE
    static let inlineItem: CodePoint = 0xFDEF
}

/// Finds HTML, Markdown and ICU messages, which are kept while the text in them is translated.
struct MarkupScanner: Decodable {
    enum Kind: String, Decodable { case block, code, symbol, plain, open, close, entity, message }

    private static let deepestMessage = 16
    private static let zeroWidthSpace: CodePoint = 0x200B

    let pattern: Pattern
    let kinds: [Kind]
    let entities: Table<CodePoint>
    /// Characters that the model may not write.
    let reserved: Characters
    /// Quotation marks and brackets, which are kept when they stand around a sentence.
    let pairs: [Word]
    let dashes: Characters
    /// These end a clause or a label, and are kept after its translation.
    let pauses: Word

    /// A fragment does not begin a line, so its `#` is no heading.
    func scan(_ source: [CodePoint], isFragment: Bool) -> [Run] {
        let text = (isFragment ? [Self.zeroWidthSpace] : []) + source
        let braces = Self.matchingBraces(in: text)
        var runs: [Run] = []
        var run = Run()
        var at = 0
        pattern.scan(text) { match in
            let (start, found) = (match.range.lowerBound, Array(text[match.range]))
            let kind = match.group.flatMap(kinds.element) ?? .plain
            run.text += text[at..<start]
            at = match.range.upperBound
            if kind == .block {
                run.ending = found
                runs.append(run)
                run = Run()
            } else if kind == .open || kind == .close {
                let tag = Tag(source: found, name: Self.name(ofTag: found), opens: kind == .open)
                run.inline.append(.tag(tag))
                run.text.append(tag.opens ? .openTag : .closeTag)
            } else if kind == .plain {
                run.text += found
            } else if kind == .entity, let character = decode(found) {
                run.text.append(character)
            } else {
                let isSymbol = kind == .symbol || kind == .entity
                var item = Item(kind: isSymbol ? .symbol : .word, source: found, pieces: [found])
                if kind == .message, let end = braces[start] {
                    at = end + 1
                    let pieces = Self.pieces(ofMessage: start..<at, in: text, braces: braces)
                    item = Item(kind: .word, source: Array(text[start..<at]), pieces: pieces)
                }
                run.inline.append(.item(item))
                run.text.append(.inlineItem)
            }
            return at
        }
        run.text += text[at...]
        return runs + [run]
    }

    /// An entity's character, unless writing that could change the markup.
    private func decode(_ entity: [CodePoint]) -> CodePoint? {
        let name = Array(entity.dropFirst().dropLast())
        let digits = String(codePoints: name.dropFirst()).lowercased()
        let number =
            digits.hasPrefix("x") ? CodePoint(digits.dropFirst(), radix: 16) : CodePoint(digits)
        guard let point = name.first == CodePoint(ascii: "#") ? number : entities[name] else {
            return nil
        }
        let isText = (0x20..<0xD800).contains(point) || (0xFE00...0x10FFFF).contains(point)
        return isText && !reserved.contains(point) ? point : nil
    }

    private static func name(ofTag tag: [CodePoint]) -> [CodePoint] {
        guard tag[0] == CodePoint(ascii: "<") else {
            return "[]!^".codePoints.contains(tag[0]) ? "[".codePoints : tag
        }
        let name = tag.drop(while: "</".codePoints.contains).prefix {
            !" \t\r\n/>".codePoints.contains($0)
        }
        return String(codePoints: name).lowercased().codePoints
    }

    /// Maps each opening brace to its closing one, unless they hold too deep a nesting.
    private static func matchingBraces(in text: [CodePoint]) -> [Int: Int] {
        var found: [Int: Int] = [:]
        var unclosed: [(start: Int, depth: Int)] = []
        for (at, point) in text.enumerated() {
            if point == CodePoint(ascii: "{") {
                unclosed.append((at, 1))
            } else if point == CodePoint(ascii: "}"), let (start, depth) = unclosed.popLast() {
                if depth <= deepestMessage { found[start] = at }
                if let outer = unclosed.popLast() {
                    unclosed.append((outer.start, max(outer.depth, depth + 1)))
                }
            }
        }
        return found
    }

    /// A message's syntax and its branches, by turns.
    private static func pieces(
        ofMessage range: Range<Int>, in text: [CodePoint], braces: [Int: Int]
    ) -> [[CodePoint]] {
        var pieces: [[CodePoint]] = []
        var (kept, at) = (range.lowerBound, range.lowerBound + 1)
        while let open = text[at..<range.upperBound].firstIndex(of: CodePoint(ascii: "{")),
            let close = braces[open]
        {
            let first = text[open + 1..<close].firstIndex { $0 != .space } ?? close
            let last = text[first..<close].lastIndex { $0 != .space }.map { $0 + 1 } ?? first
            pieces += [Array(text[kept..<first]), Array(text[first..<last])]
            (kept, at) = (last, close)
        }
        return pieces + [Array(text[kept..<range.upperBound])]
    }
}
