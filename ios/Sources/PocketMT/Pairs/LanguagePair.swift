import Foundation

/// The two languages of a model, as its manifest spells them.
public struct LanguagePair: Hashable, Sendable, CustomStringConvertible {
    public let source: String
    public let target: String

    public var description: String { "\(source) → \(target)" }

    public init(source: String, target: String) {
        self.source = source
        self.target = target
    }

    var tags: [LanguageTag] { [LanguageTag(source), LanguageTag(target)] }
}

/// A tag such as `es`, `spa`, `es_MX` or `zh-Hant-TW`, with the script and region that it implies.
struct LanguageTag: Hashable {
    private static let synonyms = ["nb": "no", "fil": "tl", "iw": "he", "in": "id", "ji": "yi"]

    let language: String
    let script: String?
    let region: String?
    let likelyRegion: String?

    init(_ tag: String) {
        let given = Self.subtags(tag)
        let known = [given.language, given.script, given.region].compactMap { $0 }
        let likely = Self.subtags(
            Locale.Language(identifier: known.joined(separator: "-")).maximalIdentifier)
        let isCode = (2...3).contains(given.language.count) && given.language != "und"
        language = isCode ? Self.synonyms[likely.language] ?? likely.language : given.language
        script = given.script ?? (isCode ? likely.script : nil)
        region = given.region
        likelyRegion = given.region ?? (isCode ? likely.region : nil)
    }

    /// Whether one model can serve both. Regions may differ, and scripts may not.
    func isSameLanguage(as other: LanguageTag) -> Bool {
        language == other.language && script == other.script
    }

    /// How badly a model's tag fits this one, from 0. Nil if it is another language.
    func distance(to model: LanguageTag) -> Int? {
        guard isSameLanguage(as: model) else { return nil }
        if likelyRegion == model.likelyRegion { return region == model.region ? 0 : 1 }
        return model.region == nil ? 2 : 3
    }

    private static func subtags(_ tag: String) -> (
        language: String, script: String?, region: String?
    ) {
        // Locale identifiers may end in `.UTF-8` or `@calendar=buddhist`.
        let name = tag.lowercased().prefix { $0 != "." && $0 != "@" }
        var rest = name.split { $0 == "-" || $0 == "_" }.map(String.init)[...]
        let language = rest.popFirst() ?? ""
        let script = rest.first?.count == 4 ? rest.popFirst() : nil
        let region = rest.first.flatMap { (2...3).contains($0.count) ? $0 : nil }
        return (language, script, region)
    }
}

extension [LanguagePair] {
    /// The pair that fits best, or else the two that meet in a third language. Ties go to English
    /// as the pivot, and then to the earlier pair. Python's `find_route` does the same.
    func route(from source: String, to target: String) -> [LanguagePair]? {
        let (from, to) = (LanguageTag(source), LanguageTag(target))
        let models = map { (pair: $0, from: LanguageTag($0.source), to: LanguageTag($0.target)) }
        var routes: [(cost: [Int], pairs: [LanguagePair])] = []
        for first in models {
            guard let start = from.distance(to: first.from) else { continue }
            if let end = to.distance(to: first.to) {
                // Between two regions of one language, only those regions will do.
                if !from.isSameLanguage(as: to) || Swift.max(start, end) <= 1 {
                    routes.append(([0, start + end], [first.pair]))
                }
            } else if !from.isSameLanguage(as: to), !from.isSameLanguage(as: first.to) {
                for second in models {
                    guard let middle = first.to.distance(to: second.from),
                        let end = to.distance(to: second.to)
                    else { continue }
                    let cost = [1, start + end, middle, first.to.language == "en" ? 0 : 1]
                    routes.append((cost, [first.pair, second.pair]))
                }
            }
        }
        return routes.min { $0.cost.lexicographicallyPrecedes($1.cost) }?.pairs
    }
}
