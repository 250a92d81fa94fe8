/// A sentence's final stop, which is taken off for the model and put back on the translation.
struct FinalStops {
    /// Each side's plain stops.
    struct Rules: Decodable {
        let source: Characters
        /// The first is the one that is put back. Empty for a language that writes none.
        let target: Word
    }

    let source: Set<CodePoint>
    let target: [CodePoint]
    private let closers: Set<CodePoint>
    private let endMarks: Set<CodePoint>

    /// Format 1 has no `rules`, and its models see the stop.
    init(rules: Rules?, sentences: SentenceRules) {
        source = rules?.source.members ?? []
        target = rules?.target.points ?? []
        closers = sentences.closers.members.union([.space])
        let marks = [sentences.stops, sentences.wideStops, sentences.pauses, sentences.widePauses]
        endMarks = Set(target + marks.flatMap(\.members))
    }

    /// Removes the final stop, on either side of closing quotes, and any space before it.
    /// Several stops in a row are an ellipsis, and stay.
    func takeOff(_ text: [CodePoint]) -> [CodePoint] {
        let last = text.lastIndex { !source.contains($0) && !closers.contains($0) }
        var kept = Array(text.prefix(last.map { $0 + 1 } ?? 0))
        var run: [CodePoint] = []
        for point in text[kept.count...] {
            if point == .space || source.contains(point) {
                run.append(point)
            } else {
                kept += unlessLoneStop(run) + [point]
                run = []
            }
        }
        return kept + unlessLoneStop(run)
    }

    /// Removes the stop that a model adds to what it takes for a whole sentence.
    func withoutAddedStop(_ translation: [CodePoint]) -> [CodePoint] {
        let stops = translation.reversed().prefix(while: target.contains)
        return stops.count == 1 ? translation.dropLast() : translation
    }

    /// Adds the target language's stop, unless there is an end mark, even inside quotes.
    func putBack(_ translation: [CodePoint]) -> [CodePoint] {
        let last = translation.last { !closers.contains($0) }
        return last.map(endMarks.contains) == true ? translation : translation + target.prefix(1)
    }

    private func unlessLoneStop(_ run: [CodePoint]) -> [CodePoint] {
        run.filter { $0 != .space }.count == 1 ? [] : run
    }
}
