/// One of a bundle's two models, the encoder or the decoder. Core ML supplies these by default.
public protocol NeuralNetwork: Sendable {
    /// The manifest gives the names and shapes. Several tasks may call this at once.
    func predict(_ inputs: [String: Tensor]) async throws -> [String: Tensor]
}

/// Numbers in row-major order, with no gaps.
public struct Tensor: Equatable, Sendable {
    public enum Values: Equatable, Sendable {
        case int32([Int32])
        case float32([Float])
    }

    public let shape: [Int]
    public let values: Values

    public init(shape: [Int], values: Values) {
        self.shape = shape
        self.values = values
    }
}

/// Where Core ML may run the models.
public enum ComputeUnits: Sendable {
    case cpuOnly
    case cpuAndNeuralEngine
    /// The GPU too, which iOS does not give to an app in the background.
    case all

    func load(_ package: ModelPackage) async throws -> any NeuralNetwork {
        #if canImport(CoreML)
            try await CoreMLNetwork.load(package, computeUnits: self)
        #else
            throw TranslatorError.coreMLUnavailable
        #endif
    }
}
