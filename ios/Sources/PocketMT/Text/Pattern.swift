import Foundation

/// A regular expression of the contract. Offsets are in code points.
/// `NSRegularExpression` is immutable, and safe to share between threads.
struct Pattern: Decodable, @unchecked Sendable {
    struct Match {
        let range: Range<Int>
        /// The first group that took part, counted from 0.
        let group: Int?
    }

    private let expression: NSRegularExpression

    init(from decoder: any Decoder) throws {
        expression = try NSRegularExpression(pattern: String(from: decoder))
    }

    func matches(in text: [CodePoint]) -> [Match] {
        var found: [Match] = []
        scan(text) { match in
            found.append(match)
            return match.range.upperBound
        }
        return found
    }

    /// Gives each match to `visit`, which returns where the search goes on.
    func scan(_ text: [CodePoint], visit: (Match) -> Int) {
        let string = String(codePoints: text)
        var offsets: [Int] = []
        var units = [0]
        for (offset, point) in text.enumerated() {
            offsets += repeatElement(offset, count: point > 0xFFFF ? 2 : 1)
            units.append(offsets.count)
        }
        offsets.append(text.count)
        var restart: Int? = 0
        while let start = restart {
            restart = nil
            withoutActuallyEscaping(visit) { visit in
                expression.enumerateMatches(
                    in: string, options: [.withTransparentBounds, .withoutAnchoringBounds],
                    range: NSRange(units[start]..<units[text.count])
                ) { result, _, stop in
                    guard let result else { return }
                    let range = offsets[result.range.lowerBound]..<offsets[result.range.upperBound]
                    let group = (1..<result.numberOfRanges).first {
                        result.range(at: $0).location != NSNotFound
                    }
                    let next = visit(Match(range: range, group: group.map { $0 - 1 }))
                    if next != range.upperBound {
                        restart = next
                        stop.pointee = true
                    }
                }
            }
        }
    }

    /// Replaces every match. `$1` in `template` is a group.
    func replacing(in text: String, with template: String) -> String {
        expression.stringByReplacingMatches(
            in: text, range: NSRange(0..<text.utf16.count), withTemplate: template)
    }
}
