import Foundation

/// Translates text on the device. Make one and keep it: any task may call it, and several at once.
///
///     let translator = try await Translator()
///     let translation = try await translator.translate("La película me encantó.")
public struct Translator: Sendable {
    /// The language it translates from, such as `es`.
    public var sourceLanguage: String { model.manifest.sourceLanguage }
    /// The language it translates into, such as `en`.
    public var targetLanguage: String { (pivot?.second ?? first).model.manifest.targetLanguage }
    /// The third language that it goes through, if no model translates the pair directly.
    public var pivotLanguage: String? { pivot.map { _ in model.manifest.targetLanguage } }
    /// The bundle's release number, if it has been released. With a pivot, the first model's.
    public var release: Int? { model.manifest.release }

    var model: Stepper { first.model }
    var splitter: Splitter { first.splitter }
    private var first: DirectTranslator
    private var pivot: Pivot?

    /// Loads the model of a package that has one language pair.
    public init(computeUnits: ComputeUnits = .cpuOnly) async throws {
        let builtIn = try ModelFolder.onlyFolder(in: ModelFolder.builtIn())
        let inUse = try TranslatorLibrary.shared.folder(of: ModelFolder.manifest(in: builtIn).pair)
        try await self.init(bundleURL: inUse ?? builtIn, computeUnits: computeUnits)
    }

    /// Translates between two of this package's languages, such as `es-MX` and `en`. It shares the
    /// models of ``TranslatorLibrary/shared``.
    public init(from source: String, to target: String) async throws {
        self = try await TranslatorLibrary.shared.translator(from: source, to: target)
    }

    /// Loads a downloaded bundle from its root or its model folder, after checking its digests.
    public init(bundleURL: URL, computeUnits: ComputeUnits = .cpuOnly) async throws {
        try await self.init(bundleURL) { try await computeUnits.load($0) }
    }

    /// Loads a bundle with another engine than Core ML. `network` is given each model's location.
    public init(
        bundleURL: URL, network: @Sendable (URL) async throws -> any NeuralNetwork
    ) async throws {
        try await self.init(bundleURL) { try await network($0.url) }
    }

    private init(
        _ url: URL, load: @Sendable (ModelPackage) async throws -> any NeuralNetwork
    ) async throws {
        let folder = try ModelFolder(ModelFolder.onlyFolder(in: url))
        try Task.checkCancellation()
        let encoder = try await load(folder.encoder)
        try Task.checkCancellation()
        let decoder = try await load(folder.decoder)
        let model = Stepper(manifest: folder.manifest, encoder: encoder, decoder: decoder)
        self.init(DirectTranslator(model: model, contract: folder.contract))
    }

    init(_ first: DirectTranslator, then second: DirectTranslator? = nil) {
        self.first = first
        pivot = second.map { Pivot(second: $0) }
    }

    /// A translator that also writes these terms and sentences as listed. They match as whole words,
    /// whatever their case, and override the bundle's own. It shares this one's models.
    public func withGlossary(_ entries: [String: String]) -> Translator {
        var copy = self
        copy.first.splitter.contract = first.splitter.contract.withGlossary(entries)
        copy.pivot?.finalTerms.formUnion(entries.values.map(\.codePoints))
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
        if let pivot {
            return try await pivot.translations(of: text, after: first, count: count, beam: beam)
        }
        return try await first.drafts(of: text, count: count, beam: beam).map(\.translation)
    }

    /// Translates many texts in order, each only when the loop asks for it.
    ///
    ///     for try await result in translator.translate(batch: reviews) {
    ///         rows[result.index] = result.translation
    ///     }
    public func translate(batch texts: some Sequence<String>, beam: Int? = nil) -> TranslationBatch
    {
        TranslationBatch(translator: self, texts: Array(texts), beam: beam)
    }
}
