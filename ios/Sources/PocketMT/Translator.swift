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
    let splitter: Splitter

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
        try Task.checkCancellation()
        let encoder = try await load(folder.encoder)
        try Task.checkCancellation()
        let decoder = try await load(folder.decoder)
        model = Stepper(manifest: folder.manifest, encoder: encoder, decoder: decoder)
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
            writesUnknown: splitter.contract.tokenizer is WordTokenizer
        )
        try Task.checkCancellation()
        let lines = splitter.split(text)
        let sentences = lines.flatMap(\.sentences)
        var options: [[Translation]] = []
        for sentence in sentences {
            for (index, part) in sentence.parts.enumerated() {
                let found = try await search.run(source: part.map(\.id)).map {
                    Translation(
                        text: splitter.contract.decode($0, of: part), score: $0.score,
                        wasTruncated: !$0.stopped
                    )
                }
                let getsStop = sentence.hadStop && index == sentence.parts.count - 1
                let different = Self.distinct(found) {
                    getsStop ? splitter.contract.finalStops.putBack($0) : $0
                }
                options.append(Array(different.prefix(count)))
            }
        }
        let wasSplit = sentences.contains { $0.parts.count > 1 }
        return Self.distinct(
            Self.bestCombinations(of: options, count: count).map { choice in
                let picked = zip(options, choice.ranks).map { $0[$1] }
                return Translation(
                    text: assemble(lines, outputs: picked.map(\.text)), score: choice.score,
                    wasSplit: wasSplit, wasTruncated: picked.contains { $0.wasTruncated }
                )
            }
        )
    }

    /// One option of a part, after one of the choices that were kept for the part before.
    private struct Choice {
        let score: Double
        let parent: Int
        let rank: Int
    }

    /// The best ways to take one option of each part. Back pointers keep this linear.
    private static func bestCombinations(
        of options: [[Translation]], count: Int
    ) -> [(score: Double, ranks: [Int])] {
        var scores = [0.0]
        var steps: [[Choice]] = []
        for part in options {
            let longer = scores.enumerated().flatMap { parent, score in
                part.enumerated().map { rank, option in
                    Choice(score: score + option.score, parent: parent, rank: rank)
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
    private static func distinct(
        _ translations: [Translation], shown: ([CodePoint]) -> [CodePoint] = { $0 }
    ) -> [Translation] {
        var seen: Set<[CodePoint]> = []
        return translations.filter { seen.insert(shown($0.text.codePoints)).inserted }
    }

    private func assemble(_ lines: [Line], outputs: [String]) -> String {
        var remaining = outputs[...]
        var text = ""
        for line in lines {
            let translated = line.sentences.map { sentence in
                splitter.finish(sentence, sentence.parts.map { _ in remaining.removeFirst() })
            }
            text += splitter.join(translated) + line.ending
        }
        return text
    }
}
