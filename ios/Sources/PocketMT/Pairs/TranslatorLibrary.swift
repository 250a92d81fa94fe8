import Foundation

/// The models of several language pairs. Each is loaded at its first use, and then shared by all
/// the translators that need it.
///
///     let library = TranslatorLibrary.shared
///     let translator = try await library.translator(from: "es-MX", to: "en")
public final class TranslatorLibrary: @unchecked Sendable {
    /// The models that came with this package, run on the CPU.
    public static let shared = TranslatorLibrary()

    private let load: LazyModel.Loader
    /// Why a built-in model is not among `models`. It is thrown when a pair is not found.
    private var failure: (any Error)?
    private let lock = NSLock()
    private var guardedModels: [LazyModel] = []
    private var models: [LazyModel] { lock.withLock { guardedModels } }

    /// The models that came with this package.
    public init(computeUnits: ComputeUnits = .cpuOnly) {
        load = { try await computeUnits.load($0) }
        do {
            for folder in try ModelFolder.builtInFolders() {
                do { add(try LazyModel(folder, load: load)) } catch { failure = error }
            }
        } catch {
            failure = error
        }
    }

    /// The models of these bundles, packages or model folders. Of two for one pair, the later wins.
    ///
    /// - Parameter network: Another engine than Core ML. It is given each model's location.
    public init(
        bundleURLs: [URL], computeUnits: ComputeUnits = .cpuOnly,
        network: (@Sendable (URL) async throws -> any NeuralNetwork)? = nil
    ) throws {
        load = { package in
            if let network { return try await network(package.url) }
            return try await computeUnits.load(package)
        }
        for folder in bundleURLs.flatMap(ModelFolder.folders) {
            add(try LazyModel(folder, load: load))
        }
    }

    /// The pairs that have a model of their own, in alphabetical order.
    public var pairs: [LanguagePair] { models.map(\.manifest.pair) }

    /// The one or two pairs that `translator(from:to:)` would use. Nil if it would throw.
    public func route(from source: String, to target: String) -> [LanguagePair]? {
        pairs.route(from: source, to: target)
    }

    /// A translator between two languages, such as `es-MX` and `en`. With no model for the pair, it
    /// goes through a third language. Once the models are loaded, this is cheap.
    public func translator(from source: String, to target: String) async throws -> Translator {
        let models = models
        let pairs = models.map(\.manifest.pair)
        guard let route = pairs.route(from: source, to: target) else {
            let known = pairs.isEmpty ? "none" : pairs.map(\.description).joined(separator: ", ")
            throw failure
                ?? TranslatorError.invalidArgument(
                    reason: "No model translates \(source) to \(target), directly or through a "
                        + "third language. The pairs are: \(known).")
        }
        var steps: [DirectTranslator] = []
        for pair in route {
            for model in models where model.manifest.pair == pair {
                steps.append(try await model.translator())
            }
        }
        return Translator(steps[0], then: steps.element(1))
    }

    /// The language of `text`, among the sources and targets of `pairs`. Nil if none fits.
    /// It reads the models' word lists, and loads no network.
    public func detectLanguage(of text: String) async throws -> String? {
        var sources: [(language: String, evidence: Int)] = []
        var targets = sources
        for model in models {
            let evidence = try await model.contract.value().languageEvidence(in: text.codePoints)
            sources.append((model.manifest.sourceLanguage, evidence.source))
            targets.append((model.manifest.targetLanguage, evidence.target))
        }
        let found = (sources + targets).filter { $0.evidence > 0 }
        return found.max { $0.evidence < $1.evidence }?.language
    }

    /// Frees the loaded models, even those of translators that the app still holds. Each is loaded
    /// again when it is next needed.
    public func unloadModels() async {
        for model in models { await model.unload() }
    }

    /// Makes a downloaded bundle or model folder the model of its pair, for translators that are
    /// made afterwards. Its files are checked first, and on an error nothing changes.
    /// Keep the folder for as long as those translators are in use.
    public func use(bundleURL: URL) async throws {
        let folders = ModelFolder.folders(in: bundleURL)
        for folder in folders { _ = try ModelFolder(folder) }
        try folders.map { try LazyModel($0, load: load) }.forEach(add)
    }

    func folder(of pair: LanguagePair) -> URL? {
        models.first { $0.manifest.pair.tags == pair.tags }?.folder
    }

    private func add(_ model: LazyModel) {
        let tags = model.manifest.pair.tags
        lock.withLock {
            guardedModels = (guardedModels.filter { $0.manifest.pair.tags != tags } + [model])
                .sorted {
                    ($0.manifest.sourceLanguage, $0.manifest.targetLanguage)
                        < ($1.manifest.sourceLanguage, $1.manifest.targetLanguage)
                }
        }
    }
}
