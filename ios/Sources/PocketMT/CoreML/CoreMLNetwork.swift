#if canImport(CoreML)
    import CoreML
    import Foundation

    /// An actor, because an `MLModel` makes one synchronous prediction at a time.
    actor CoreMLNetwork: NeuralNetwork {
        private let model: MLModel
        /// Core ML may read a model's files for as long as it is loaded.
        private let lock: FolderLock?

        static func load(
            _ package: ModelPackage, computeUnits: ComputeUnits,
            cache: CompiledModelCache = .standard
        ) async throws -> CoreMLNetwork {
            do {
                if package.url.pathExtension == "mlmodelc" {
                    return try CoreMLNetwork(compiled: package.url, computeUnits: computeUnits)
                }
                let kept = cache.location(of: package)
                func loadKept() throws -> CoreMLNetwork {
                    try CoreMLNetwork(
                        compiled: kept, computeUnits: computeUnits, lock: cache.hold(package))
                }
                if kept.exists {
                    do {
                        return try loadKept()
                    } catch {
                        // It may be half removed, or not suit a later version of the system.
                        try? FileManager.default.removeItem(at: kept)
                    }
                }
                try await cache.compile(package)
                return try loadKept()
            } catch let error as CancellationError {
                throw error
            } catch {
                throw TranslatorError.modelFailed(
                    reason: "\(package.url.lastPathComponent): \(error.localizedDescription)"
                )
            }
        }

        private init(compiled: URL, computeUnits: ComputeUnits, lock: FolderLock? = nil) throws {
            self.lock = lock
            let configuration = MLModelConfiguration()
            switch computeUnits {
            case .cpuOnly: configuration.computeUnits = .cpuOnly
            case .cpuAndNeuralEngine: configuration.computeUnits = .cpuAndNeuralEngine
            case .all: configuration.computeUnits = .all
            }
            model = try MLModel(contentsOf: compiled, configuration: configuration)
        }

        func predict(_ inputs: [String: Tensor]) throws -> [String: Tensor] {
            do {
                // Without a pool, a long text would hold on to every step's buffers.
                return try autoreleasepool { try run(inputs) }
            } catch let error as TranslatorError {
                throw error
            } catch {
                throw TranslatorError.modelFailed(reason: error.localizedDescription)
            }
        }

        private func run(_ inputs: [String: Tensor]) throws -> [String: Tensor] {
            let features = try inputs.mapValues { MLFeatureValue(multiArray: try $0.multiArray()) }
            let result = try model.prediction(
                from: MLDictionaryFeatureProvider(dictionary: features))
            var outputs: [String: Tensor] = [:]
            for name in result.featureNames {
                if let array = result.featureValue(for: name)?.multiArrayValue {
                    outputs[name] = try Tensor(copying: array)
                }
            }
            return outputs
        }
    }
#endif
