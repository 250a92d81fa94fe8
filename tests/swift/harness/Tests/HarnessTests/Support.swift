import XCTest

@testable import PocketMT

/// Gives every output of the manifest, filled with one number.
actor FlatNetwork: NeuralNetwork {
    private let specs: [Manifest.TensorSpec]
    private let value: Float
    private let cancellingAt: Int?
    private(set) var calls = 0

    init(_ package: Manifest.Package, value: Float = 0, cancellingAt: Int? = nil) {
        specs = package.outputs
        self.value = value
        self.cancellingAt = cancellingAt
    }

    func predict(_ inputs: [String: Tensor]) -> [String: Tensor] {
        calls += 1
        if calls == cancellingAt { withUnsafeCurrentTask { $0?.cancel() } }
        return specs.reduce(into: [:]) { outputs, spec in
            let values = [Float](repeating: value, count: spec.shape.reduce(1, *))
            outputs[spec.name] = Tensor(shape: spec.shape, values: .float32(values))
        }
    }
}

extension XCTestCase {
    func editManifest(in folder: URL, _ key: String, to value: Any) throws {
        let url = folder.appendingPathComponent("manifest.json")
        var content =
            try JSONSerialization.jsonObject(with: Data(contentsOf: url)) as! [String: Any]
        content[key] = value
        try JSONSerialization.data(withJSONObject: content).write(to: url)
    }

    func scratchFolder() throws -> URL {
        let url = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
        try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
        addTeardownBlock { try FileManager.default.removeItem(at: url) }
        return url
    }

    func copyOfModelFolder() throws -> URL {
        let url = try scratchFolder().appendingPathComponent("Downloaded model")
        try FileManager.default.copyItem(at: ModelFolder.builtIn(), to: url)
        return url
    }
}

func failure(of body: () async throws -> Any) async -> (any Error)? {
    do {
        _ = try await body()
        return nil
    } catch {
        return error
    }
}
