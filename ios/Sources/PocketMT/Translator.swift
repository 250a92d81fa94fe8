import Foundation

/// Translates text on the device. Make one and keep it: any task may call it, and several at once.
///
///     let translator = try await Translator()
///     let translation = try await translator.translate("La película me encantó.")
///
/// It follows the same steps as pocketmt's Python translator; change both or neither.
public struct Translator: Sendable {
    /// The language it translates from, such as `es`.
    public var sourceLanguage: String { model.manifest.sourceLanguage }
    /// The language it translates into, such as `en`.
    public var targetLanguage: String { model.manifest.targetLanguage }
    /// The bundle's release number, if it has been released.
    public var release: Int? { model.manifest.release }

    let model: Stepper
    private(set) var splitter: Splitter
    private let markIDs: [Int: Int]

    /// Loads the models that came with this package.
    public init(computeUnits: ComputeUnits = .cpuOnly) async throws {
        try await self.init(bundleURL: ModelFolder.builtIn(), computeUnits: computeUnits)
    }

    /// Loads a downloaded bundle from its root or its model folder, after checking its digests.
    public init(bundleURL: URL, computeUnits: ComputeUnits = .cpuOnly) async throws {
        let folder = try ModelFolder(bundleURL)
        #if canImport(CoreML)
            try await self.init(folder) { package in
                try await CoreMLNetwork.load(package, computeUnits: computeUnits)
            }
        #else
            try await self.init(folder) { _ in throw TranslatorError.coreMLUnavailable }
        #endif
    }

    /// Loads a bundle with another engine than Core ML. `network` is given each model's location.
    public init(
        bundleURL: URL, network: @Sendable (URL) async throws -> any NeuralNetwork
    ) async throws {
        try await self.init(ModelFolder(bundleURL)) { try await network($0.url) }
    }

    private init(
        _ folder: ModelFolder, load: @Sendable (ModelPackage) async throws -> any NeuralNetwork
    ) async throws {
        splitter = Splitter(contract: folder.contract, maxLength: folder.manifest.maxLength)
        markIDs = folder.contract.markIDs
        try Task.checkCancellation()
        let encoder = try await load(folder.encoder)
        try Task.checkCancellation()
        let decoder = try await load(folder.decoder)
        model = Stepper(manifest: folder.manifest, encoder: encoder, decoder: decoder)
    }

    /// A translator that also writes these terms and sentences as listed. They match as whole words,
    /// whatever their case, and override the bundle's own. It shares this one's models.
    public func withGlossary(_ entries: [String: String]) -> Translator {
        var copy = self
        copy.splitter = Splitter(
            contract: splitter.contract.withGlossary(entries), maxLength: model.manifest.maxLength)
        return copy
    }

    /// Translates any number of sentences and keeps the line breaks. Cancel the task to stop it.
    ///
    /// - Parameter beam: From 1 to 64. By default, the width that the release was evaluated with.
    public func translate(_ text: String, beam: Int? = nil) async throws -> Translation {
        try await translations(of: text, count: 1, beam: beam)[0]
    }

    /// Up to `count` different translations, best first. A sentence has at most `beam` of them.
    public func translations(
        of text: String, count: Int, beam: Int? = nil
    ) async throws -> [Translation] {
        guard count >= 1 else {
            throw TranslatorError.invalidArgument(
                reason: "\(count) translations were asked for. Ask for at least one."
            )
        }
        let search = try BeamSearch(
            model: model, width: beam ?? model.manifest.search.beam,
            writesUnknown: splitter.contract.tokenizer is WordTokenizer, marks: markIDs
        )
        return try await translations(of: splitter.split(text.codePoints), count: count, by: search)
    }

    /// A translation of one part.
    private struct Option {
        let text: String
        let hypothesis: Hypothesis
    }

    private func translations(
        of whole: [Line], count: Int, by search: BeamSearch
    ) async throws -> [Translation] {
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
        var inner: [[CodePoint]: Translation] = [:]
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
                inner[text] = try await translations(of: fragment, count: 1, by: search)[0]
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
        _ lines: [Line], from options: [Option], inner: [[CodePoint]: Translation], score: Double
    ) -> Translation {
        let assembler = Assembler(contract: splitter.contract)
        let innerTexts = inner.mapValues(\.text.codePoints)
        var remaining = options[...]
        var judged: [Translation] = []
        var text = ""
        for line in lines {
            let translated = line.sentences.map { sentence in
                let own = sentence.parts.map { _ in remaining.removeFirst() }
                let finished = assembler.finish(sentence, own.map(\.text), inner: innerTexts)
                judged.append(
                    Translation(
                        finished, of: sentence, from: own.map(\.hypothesis),
                        model: splitter.contract.confidence
                    ))
                judged += sentence.items.flatMap(\.branches).compactMap { inner[$0] }
                return finished.text
            }
            text += assembler.join(translated) + line.ending
        }
        return Translation(text: text, score: score, sentences: judged)
    }
}
