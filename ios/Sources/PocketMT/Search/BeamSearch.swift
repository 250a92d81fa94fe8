import Foundation

struct Hypothesis {
    /// Without the stop token.
    var ids: [Int] = []
    var logProbability = 0.0
    var score = 0.0
    /// False after a search only if it was cut at the length limit.
    var stopped = false
    /// The log probability of its least likely token.
    var lowest = 0.0
    /// It wrote a mark only because it had to.
    var forced = false
    /// How often it must still write each mark.
    var owed: [Int: Int] = [:]
    var state: Stepper.State
    /// For each unknown token, the weight of each source token, if the model has attention.
    var attentionAtUnknowns: [[Float]?] = []
}

/// The rules are those of pocketmt's Python search; change both or neither.
///
/// At each step the candidates are the stopped hypotheses and every one-token extension of the
/// others. The `width` best stay, by log probability / length ^ alpha, where the length counts the
/// stop token. Ties go to the earlier hypothesis, then to the lower token id. Search ends when all
/// have stopped, or at the length limit.
///
/// Each mark of the source is written exactly once. A hypothesis that still owes one cannot stop.
/// If stopping is its likeliest step, or it has no step to spare, it may only write a mark.
struct BeamSearch {
    static let widths = 1...64

    private let model: Stepper
    private let width: Int
    private let writesUnknown: Bool
    private let marks: [Int: Int]

    /// `marks` maps source ids to output ids.
    init(model: Stepper, width: Int, writesUnknown: Bool, marks: [Int: Int]) throws {
        guard Self.widths.contains(width) else {
            throw TranslatorError.invalidArgument(
                reason:
                    "The beam width is \(width). Choose one from 1 to \(Self.widths.upperBound)."
            )
        }
        self.model = model
        self.width = width
        self.writesUnknown = writesUnknown
        self.marks = marks
    }

    /// The best hypotheses, best first. `source` carries no stop token.
    func run(source: [Int]) async throws -> [Hypothesis] {
        let search = model.manifest.search
        let limit = min(
            model.manifest.maxLength, search.lengthRatio * (source.count + 1) + search.lengthExtra
        )
        let (memory, state) = try await model.encode(source + [SpecialToken.stop])
        let owed = Dictionary(source.compactMap { marks[$0] }.map { ($0, 1) }, uniquingKeysWith: +)
        var beam = [Hypothesis(owed: owed, state: state)]
        for position in 0..<limit {
            if beam.allSatisfy(\.stopped) { break }
            // Stopped hypotheses keep their rows, as in Python: rounding can depend on the row.
            let steps = try await model.step(
                beam.map { ($0.ids.last ?? SpecialToken.start, $0.state) },
                position: position, memory: memory
            )
            let candidates = try zip(beam, steps).flatMap { hypothesis, step in
                hypothesis.stopped
                    ? [hypothesis] : try extend(hypothesis, by: step, stepsLeft: limit - position)
            }
            beam = candidates.best(width, by: \.score)
        }
        return beam
    }

    private func extend(
        _ parent: Hypothesis, by step: Stepper.Step, stepsLeft: Int
    ) throws -> [Hypothesis] {
        let peak = step.logits.max() ?? 0
        let total = step.logits.reduce(0.0) { $0 + Double(exp($1 - peak)) }
        let (allowed, forced) = allowedLogits(step.logits, after: parent, stepsLeft: stepsLeft)
        let best = bestTokens(allowed)
        guard total.isFinite, !best.isEmpty else {
            throw TranslatorError.modelFailed(reason: "its logits are not finite numbers")
        }
        let penalty = pow(Double(parent.ids.count + 1), model.manifest.search.alpha)
        return best.map { token, logit in
            let gain = Double(logit - peak) - log(total)
            var child = parent
            child.stopped = token == SpecialToken.stop
            if !child.stopped { child.ids.append(token) }
            if token == SpecialToken.unknown { child.attentionAtUnknowns.append(step.attention) }
            child.logProbability += gain
            child.score = child.logProbability / penalty
            child.lowest = min(parent.lowest, gain)
            child.forced = parent.forced || forced
            child.owed[token]? -= 1
            child.state = step.state
            return child
        }
    }

    /// The logits, with minus infinity for each token that `parent` may not write next.
    private func allowedLogits(
        _ logits: [Float], after parent: Hypothesis, stepsLeft: Int
    ) -> (logits: [Float], forced: Bool) {
        var allowed = logits
        var banned = [SpecialToken.pad, SpecialToken.start]
        banned += marks.values.filter { parent.owed[$0, default: 0] == 0 }
        if !writesUnknown { banned.append(SpecialToken.unknown) }
        if parent.ids.isEmpty { banned.append(SpecialToken.stop) }
        for token in banned where token < allowed.count { allowed[token] = -.infinity }
        let owed = parent.owed.values.reduce(0, +)
        guard owed > 0 else { return (allowed, false) }
        let forced = owed >= stepsLeft || bestTokens(allowed).first?.token == SpecialToken.stop
        allowed[SpecialToken.stop] = -.infinity
        if forced {
            allowed = allowed.enumerated().map { parent.owed[$0] == nil ? -.infinity : $1 }
        }
        return (allowed, forced)
    }

    /// The likeliest tokens, best first.
    private func bestTokens(_ logits: [Float]) -> [(token: Int, logit: Float)] {
        var best: [(token: Int, logit: Float)] = []
        var floor = -Float.infinity
        for (token, logit) in logits.enumerated() where logit > floor {
            best.insert((token, logit), at: best.firstIndex { $0.logit < logit } ?? best.count)
            if best.count > width { best.removeLast() }
            if best.count == width { floor = best[width - 1].logit }
        }
        return best
    }
}

extension Array {
    /// The `count` elements with the highest scores, highest first. Ties go to the earlier.
    func best(_ count: Int, by score: (Element) -> Double) -> [Element] {
        let scores = map(score)
        return indices.sorted { (scores[$1], $0) < (scores[$0], $1) }.prefix(count).map { self[$0] }
    }
}
