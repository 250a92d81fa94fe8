import Foundation

/// A value that is made at its first use, once however many tasks ask, and again after `unload`.
actor Lazy<Value: Sendable> {
    private let make: @Sendable () async throws -> Value
    private var task: Task<Value, any Error>?

    init(_ make: @escaping @Sendable () async throws -> Value) { self.make = make }

    func value() async throws -> Value {
        try Task.checkCancellation()
        // In a task of its own, so that one caller's cancellation does not fail the others.
        let started = task ?? Task.detached(priority: Task.currentPriority, operation: make)
        task = started
        do {
            return try await started.value
        } catch {
            if task == started { task = nil }
            throw error
        }
    }

    func unload() { task = nil }
}

private struct LazyNetwork: NeuralNetwork {
    let network: Lazy<any NeuralNetwork>

    func predict(_ inputs: [String: Tensor]) async throws -> [String: Tensor] {
        try await network.value().predict(inputs)
    }
}

/// A model folder of which only the manifest has been read. Each other file is checked against that
/// manifest whenever it is loaded.
struct LazyModel {
    typealias Loader = @Sendable (ModelPackage) async throws -> any NeuralNetwork

    let folder: URL
    let manifest: Manifest
    let contract: Lazy<TextContract>
    private let encoder: Lazy<any NeuralNetwork>
    private let decoder: Lazy<any NeuralNetwork>

    init(_ url: URL, load: @escaping Loader) throws {
        // A link may later point at another release.
        let folder = url.resolvingSymlinksInPath()
        let manifest = try ModelFolder.manifest(in: folder)
        func network(_ path: String) -> Lazy<any NeuralNetwork> {
            Lazy {
                try await load(ModelFolder.package(path, in: folder, digests: manifest.digests))
            }
        }
        (self.folder, self.manifest) = (folder, manifest)
        contract = Lazy { try ModelFolder.contract(in: folder, of: manifest) }
        (encoder, decoder) = (network(manifest.encoder.path), network(manifest.decoder.path))
    }

    /// Loads whatever is not loaded, so that a failure shows here and not in a translation.
    func translator() async throws -> DirectTranslator {
        let contract = try await contract.value()
        _ = try await (encoder.value(), decoder.value())
        let model = Stepper(
            manifest: manifest, encoder: LazyNetwork(network: encoder),
            decoder: LazyNetwork(network: decoder))
        return DirectTranslator(model: model, contract: contract)
    }

    func unload() async {
        await contract.unload()
        await encoder.unload()
        await decoder.unload()
    }
}
