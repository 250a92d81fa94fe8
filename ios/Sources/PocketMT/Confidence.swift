import Foundation

/// A logistic regression that gives the probability that a sentence's translation is good.
struct ConfidenceModel: Decodable {
    let weights: [Double]
    let bias: Double
    /// A translation with less confidence is not reliable.
    let threshold: Double

    func estimate(_ signals: [Double]) -> Double {
        (1 + tanh(zip(weights, signals).map(*).reduce(bias, +) / 2)) / 2
    }
}

/// The same signals, in the same order, as pocketmt's Python `Signals`.
private func signals(of sentence: Sentence, from hypotheses: [Hypothesis], missed: Double)
    -> [Double]
{
    func repeatedShare(_ ids: [Int]) -> Double {
        ids.isEmpty ? 0 : 1 - Double(Set(ids).count) / Double(ids.count)
    }
    let (source, output) = (sentence.parts.joined().map(\.id), hypotheses.flatMap(\.ids))
    let (read, written) = (Double(source.count + 1), Double(output.count + 1))
    let (words, unknown) = (Double(sentence.wordCounts.all), Double(sentence.wordCounts.unknown))
    let total = hypotheses.map(\.logProbability).reduce(0, +)
    let lowest = hypotheses.map(\.lowest).min() ?? 0
    let ratio = log(written / read)
    let repetition = repeatedShare(output) - repeatedShare(source)
    return [
        total / written, max(-8, lowest), log(read), ratio, abs(ratio), unknown / max(1, words),
        min(1, unknown), log(read / (words + 1)), max(0, repetition),
        hypotheses.contains(where: \.forced) ? 1 : 0, min(1, missed), missed / max(1, words),
    ]
}

extension Translation {
    /// Judges one sentence's translation.
    init(
        _ finished: Finished, of sentence: Sentence, from hypotheses: [Hypothesis],
        model: ConfidenceModel?
    ) {
        let confidence: Double
        if hypotheses.isEmpty {
            // With no word that the model knows, an unknown word is as likely as a name.
            confidence = sentence.language == .source && sentence.wordCounts.unknown == 0 ? 1 : 0
        } else {
            let signals = signals(
                of: sentence, from: hypotheses, missed: Double(finished.missedWords))
            confidence = model?.estimate(signals) ?? exp(signals[0])
        }
        let isTruncated = !hypotheses.allSatisfy(\.stopped)
        let isLow = confidence < model?.threshold ?? .leastNonzeroMagnitude
        let holds: [Warning: Bool] = [
            .targetLanguage: sentence.language == .target,
            .otherLanguage: sentence.language == .other,
            .lowConfidence: isLow && sentence.language == .source,
            .uncalibrated: !hypotheses.isEmpty && model == nil,
            .unknownWord: sentence.items.contains { $0.kind == .guess },
            .itemMisplaced: hypotheses.contains(where: \.forced),
            .numberChanged: finished.changedNumber,
            .markupMoved: finished.movedMarkup,
            .truncated: isTruncated,
        ]
        self.init(
            text: finished.text, wasSplit: hypotheses.count > 1 || sentence.isClause,
            wasTruncated: isTruncated,
            confidence: confidence, warnings: Warning.allCases.filter { holds[$0] == true }
        )
    }

    /// A text is as good as its worst sentence.
    init(text: String, score: Double, sentences: [Translation]) {
        let found = Set(sentences.flatMap(\.warnings))
        self.init(
            text: text, score: score, wasSplit: sentences.contains(where: \.wasSplit),
            wasTruncated: sentences.contains(where: \.wasTruncated),
            confidence: sentences.map(\.confidence).min() ?? 1,
            warnings: Warning.allCases.filter(found.contains)
        )
    }
}
