/// The second step of a translation through a third language. Python's `PivotTranslator` does the
/// same; change both or neither.
struct Pivot {
    /// Related languages share words, so one or two of them must not decide.
    private static let clearLead = 6

    let second: DirectTranslator
    /// The targets of the caller's glossary, which are already in the final language.
    var finalTerms: Set<[CodePoint]> = []

    /// Only the first step's best translation is passed on, so the alternatives are the second's.
    func translations(
        of text: String, after first: DirectTranslator, count: Int, beam: Int?
    ) async throws -> [Translation] {
        var (first, second) = (first, second)
        let (own, next) = (first.splitter.contract, second.splitter.contract)
        // Only the second model knows the final language's words.
        first.splitter.isForeign = { sentence in
            let lead = next.languageEvidence(in: sentence).target - Self.clearLead
            return lead > 0 && lead > own.languageEvidence(in: sentence).source
        }
        let middle = try await first.drafts(of: text, count: 1, beam: beam)[0]

        // What the first step left is translated by the second only if it is in the pivot language.
        let left = middle.sentences.filter { $0.source.language == .other }
        let foreign = Set(left.map(\.source.text.codePoints)).filter {
            next.languageEvidence(in: $0).source <= 0
        }
        second.splitter.isForeign = { foreign.contains($0) }
        second.splitter.contract = next.keeping(kept(of: text, in: middle, by: own))
        return try await second.drafts(of: middle.text, count: count, beam: beam).map { last in
            let unseen = foreign.subtracting(last.sentences.map(\.source.text.codePoints))
            let judged = middle.sentences.filter {
                $0.source.language == .source || unseen.contains($0.source.text.codePoints)
            }
            let counted = Draft(text: middle.text, score: middle.score, sentences: judged)
            return combine(counted, by: first, with: last.translation)
        }
    }

    /// The names and terms that the second step must copy, since it may take them for words.
    private func kept(of text: String, in middle: Draft, by contract: TextContract) -> [[CodePoint]]
    {
        let capitals = contract.capitals
        let names = middle.sentences.flatMap(\.source.items).filter {
            $0.kind == .name || $0.kind == .guess
        }
        let entries = contract.glossary.entries(
            in: contract.normalisation.normalise(text.codePoints))
        let terms = entries.filter {
            finalTerms.contains($1) || capitals.toSmall.apply(to: $1) == $0
        }
        return names.map(\.source)
            + terms.values.sorted { $0.lexicographicallyPrecedes($1) }
            .flatMap { [$0, capitals.capitalised($0)] }
    }

    /// Both steps must be good, so their confidences multiply.
    private func combine(_ middle: Draft, by first: DirectTranslator, with last: Translation)
        -> Translation
    {
        let before = middle.translation
        let confidence = before.confidence * last.confidence
        var warnings = Set(before.warnings + last.warnings)
        let thresholds = [first, second].compactMap(\.splitter.contract.confidence?.threshold)
        if confidence > 0, confidence < thresholds.min() ?? 0 { warnings.insert(.lowConfidence) }
        // A date that is written for en-GB would be misread by a model for en-US.
        let pivot = first.model.manifest.targetLanguage
        let regions = [pivot, second.model.manifest.sourceLanguage].map {
            LanguageTag($0).likelyRegion
        }
        let quantities = middle.sentences.flatMap(\.source.items).filter { $0.kind == .quantity }
        if regions[0] != regions[1],
            quantities.contains(where: { $0.pieces[0].contains(where: ".,/-".codePoints.contains) })
        {
            warnings.insert(.numberChanged)
        }
        return Translation(
            text: last.text, score: before.score + last.score,
            wasSplit: before.wasSplit || last.wasSplit,
            wasTruncated: before.wasTruncated || last.wasTruncated, confidence: confidence,
            warnings: Translation.Warning.allCases.filter(warnings.contains), pivotLanguage: pivot)
    }
}
