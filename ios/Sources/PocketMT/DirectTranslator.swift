/// A translation, with each source sentence and its own verdict.
struct Draft {
    let text: String
    let score: Double
    let sentences: [(source: Sentence, judged: Translation)]

    var translation: Translation {
        Translation(text: text, score: score, sentences: sentences.map(\.judged))
    }
}

/// Translates with one model.
///
/// It follows the same steps as pocketmt's Python translator; change both or neither.
struct DirectTranslator {
    let model: Stepper
    var splitter: Splitter
    private let markIDs: [Int: Int]

    init(model: Stepper, contract: TextContract) {
        self.model = model
        splitter = Splitter(contract: contract, maxLength: model.manifest.maxLength)
        markIDs = contract.markIDs
    }

    /// Up to `count` different translations, best first.
    func drafts(of text: String, count: Int, beam: Int?) async throws -> [Draft] {
        guard count >= 1 else {
            throw TranslatorError.invalidArgument(
                reason: "\(count) translations were asked for. Ask for at least one."
            )
        }
        let search = try BeamSearch(
            model: model, width: beam ?? model.manifest.search.beam,
            writesUnknown: splitter.contract.tokenizer is WordTokenizer, marks: markIDs
        )
        return try await drafts(of: splitter.split(text.codePoints), count: count, by: search)
    }

    /// A translation of one part.
    private struct Option {
        let text: String
        let hypothesis: Hypothesis
    }

    private func drafts(
        of whole: [Line], count: Int, by search: BeamSearch
    ) async throws -> [Draft] {
        try Task.checkCancellation()
        let contract = splitter.contract
        var searched: [[Int]: [Hypothesis]] = [:]
        func hypotheses(for part: [SourceToken]) async throws -> [Hypothesis] {
            let ids = part.map(\.id)
            if let found = searched[ids] { return found }
            let found = try await search.run(source: ids)
            searched[ids] = found
            return found
        }
        // A sentence in which the model would drop an item is translated a clause at a time.
        var lines: [Line] = []
        for line in whole {
            var sentences: [Sentence] = []
            for sentence in line.sentences {
                var isForced = false
                for part in sentence.parts where try await hypotheses(for: part)[0].forced {
                    isForced = true
                }
                sentences += isForced ? splitter.clauses(of: sentence) : [sentence]
            }
            lines.append(Line(sentences: sentences, ending: line.ending))
        }

        var options: [[Option]] = []
        var inner: [[CodePoint]: Draft] = [:]
        for sentence in lines.flatMap(\.sentences) {
            for (index, part) in sentence.parts.enumerated() {
                let found = try await hypotheses(for: part).map {
                    Option(text: contract.decode($0, of: part), hypothesis: $0)
                }
                let getsStop = sentence.hadStop && index == sentence.parts.count - 1
                let different = Self.distinct(found) {
                    getsStop ? contract.finalStops.putBack($0.text.codePoints) : $0.text.codePoints
                }
                options.append(Array(different.prefix(count)))
            }
            for text in sentence.innerTexts where inner[text] == nil {
                let fragment = splitter.split(text, isFragment: true)
                inner[text] = try await drafts(of: fragment, count: 1, by: search)[0]
            }
        }
        let all = Self.bestCombinations(of: options, count: count).map { score, ranks in
            assemble(lines, from: zip(options, ranks).map { $0[$1] }, inner: inner, score: score)
        }
        return Self.distinct(all, by: \.text.codePoints)
    }

    /// One option of a part, after one of the choices that were kept for the part before.
    private struct Choice {
        let score: Double
        let parent: Int
        let rank: Int
    }

    /// The best ways to take one option of each part. Back pointers keep this linear.
    private static func bestCombinations(
        of options: [[Option]], count: Int
    ) -> [(score: Double, ranks: [Int])] {
        var scores = [0.0]
        var steps: [[Choice]] = []
        for part in options {
            let longer = scores.enumerated().flatMap { parent, score in
                part.enumerated().map { rank, option in
                    Choice(score: score + option.hypothesis.score, parent: parent, rank: rank)
                }
            }
            let kept = longer.best(count, by: \.score)
            steps.append(kept)
            scores = kept.map(\.score)
        }
        return scores.enumerated().map { last, score in
            var at = last
            var ranks: [Int] = []
            for kept in steps.reversed() {
                ranks.append(kept[at].rank)
                at = kept[at].parent
            }
            return (score, ranks.reversed())
        }
    }

    /// Different tokens can spell one text, which counts once.
    private static func distinct<Each>(_ all: [Each], by shown: (Each) -> [CodePoint]) -> [Each] {
        var seen: Set<[CodePoint]> = []
        return all.filter { seen.insert(shown($0)).inserted }
    }

    private func assemble(
        _ lines: [Line], from options: [Option], inner: [[CodePoint]: Draft], score: Double
    ) -> Draft {
        let assembler = Assembler(contract: splitter.contract)
        let innerTexts = inner.mapValues(\.text.codePoints)
        var remaining = options[...]
        var judged: [(source: Sentence, judged: Translation)] = []
        var text = ""
        for line in lines {
            let translated = line.sentences.map { sentence in
                let own = sentence.parts.map { _ in remaining.removeFirst() }
                let finished = assembler.finish(sentence, own.map(\.text), inner: innerTexts)
                let verdict = Translation(
                    finished, of: sentence, from: own.map(\.hypothesis),
                    model: splitter.contract.confidence)
                judged.append((sentence, verdict))
                judged += sentence.items.flatMap(\.branches).flatMap { inner[$0]?.sentences ?? [] }
                return finished.text
            }
            text += assembler.join(translated) + line.ending
        }
        return Draft(text: text, score: score, sentences: judged)
    }
}
