/// Puts a sentence's tags around the words of its translation that match their own text.
struct TagPlacer {
    private static let stem = 4
    private static let lengthSlack = 3
    private static let leastOverlap = 0.5

    let capitals: Capitals
    let wideLetters: Ranges

    /// `output` is characters and whole items, and `translations` are those of the spans' texts.
    func place(
        _ spans: [TagSpan], in output: [[CodePoint]], translations: [[CodePoint]]
    ) -> (text: [CodePoint], allFound: Bool) {
        if spans.isEmpty { return (Array(output.joined()), true) }
        let words = words(in: output)
        let stems = words.map { self.stems(of: Array(output[$0].joined())) }
        var before = [[CodePoint]](repeating: [], count: output.count + 1)
        var after = before
        var owners = [Int?](repeating: nil, count: words.count)
        var allFound = true
        for (index, span) in spans.enumerated() {
            let (overlap, range) = bestRange(
                in: stems, free: owners.map { $0 == span.parent },
                wanted: self.stems(of: translations[index]), middle: span.middle
            )
            allFound = allFound && overlap >= Self.leastOverlap
            guard let first = range.first, let last = range.last else {
                before[output.count] += span.open + span.close
                continue
            }
            for word in range { owners[word] = index }
            before[words[first].lowerBound] += span.open
            after[words[last].upperBound].insert(contentsOf: span.close, at: 0)
        }
        let text = before.indices.flatMap { after[$0] + before[$0] + (output.element($0) ?? []) }
        return (text, allFound)
    }

    private func words(in output: [[CodePoint]]) -> [Range<Int>] {
        var words: [Range<Int>] = []
        var joins = false
        for (at, text) in output.enumerated() {
            let isWhole = text.count != 1 || wideLetters.contains(text[0])
            if isWhole || !text[0].isSign || text[0].isDigit {
                words.append((joins && !isWhole ? words.removeLast().lowerBound : at)..<at + 1)
                joins = !isWhole
            } else {
                joins = joins && "'’".codePoints.contains(text[0])
            }
        }
        return words
    }

    private func stems(of text: [CodePoint]) -> [ArraySlice<CodePoint>] {
        let lower = capitals.toSmall.apply(to: text)
        return words(in: lower.map { [$0] }).map { lower[$0].prefix(Self.stem) }
    }

    /// The free words most like `wanted`, by Dice's coefficient, and then nearest to `middle`.
    private func bestRange(
        in stems: [[ArraySlice<CodePoint>]], free: [Bool], wanted: [ArraySlice<CodePoint>],
        middle: Double
    ) -> (overlap: Double, range: Range<Int>) {
        var best = (overlap: 0.0, range: 0..<0)
        var bestKey = (-1.0, 0, 0.0)
        let counts = Dictionary(wanted.map { ($0, 1) }, uniquingKeysWith: +)
        for first in stems.indices {
            var (left, same, size) = (counts, 0, 0)
            for last in first..<min(stems.count, first + wanted.count + Self.lengthSlack) {
                guard free[last] else { break }
                for stem in stems[last] {
                    same += left[stem, default: 0] > 0 ? 1 : 0
                    size += 1
                    left[stem, default: 0] -= 1
                }
                let overlap = Double(2 * same) / Double(max(1, size + wanted.count))
                let distance = abs(Double(first + last + 1) / Double(2 * stems.count) - middle)
                let key = (overlap, -abs(size - wanted.count), -distance)
                if key > bestKey { (best, bestKey) = ((overlap, first..<last + 1), key) }
            }
        }
        return best
    }
}
