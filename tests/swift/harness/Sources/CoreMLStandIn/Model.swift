// A TEST-ONLY STAND-IN, not Apple's Core ML. Its predictions come from pocketmt's interpreter,
// in a child process (tests/swift/stand_in_server.py).
import Foundation

public enum MLComputeUnits: Sendable { case cpuOnly, cpuAndGPU, all, cpuAndNeuralEngine }

open class MLModelConfiguration: NSObject {
    open var computeUnits = MLComputeUnits.all
}

/// On Apple's systems this comes with Foundation.
public func autoreleasepool<Result>(invoking body: () throws -> Result) rethrows -> Result {
    try body()
}

/// Not Sendable, as Apple's is not.
open class MLModel: NSObject {
    private struct ArrayHeader: Codable {
        let name: String
        let shape: [Int]
        let strides: [Int]
        let type: String
        let bytes: Int
    }

    private static let marker = "stand-in-compiled"
    private let requests = Pipe()
    private let replies = Pipe()

    /// Like Apple's, it gives a temporary folder that is named after the package.
    open class func compileModel(at modelURL: URL) async throws -> URL {
        guard modelURL.pathExtension == "mlpackage" else { throw CocoaError(.fileReadCorruptFile) }
        let name = modelURL.deletingPathExtension().lastPathComponent + ".mlmodelc"
        let compiled = FileManager.default.temporaryDirectory.appendingPathComponent(name)
        try FileManager.default.copyItem(at: modelURL, to: compiled)
        try Data(UUID().uuidString.utf8).write(to: compiled.appendingPathComponent(marker))
        return compiled
    }

    /// Differs each time that a package is compiled.
    public static func standInCompilation(at url: URL) throws -> Data {
        try Data(contentsOf: url.appendingPathComponent(marker))
    }

    public init(contentsOf url: URL, configuration: MLModelConfiguration) throws {
        _ = try Self.standInCompilation(at: url)
        let environment = ProcessInfo.processInfo.environment
        let server = Process()
        server.executableURL = URL(fileURLWithPath: environment["STAND_IN_PYTHON"]!)
        server.arguments = [environment["STAND_IN_SERVER"]!, url.path]
        server.standardInput = requests
        server.standardOutput = replies
        try server.run()
        super.init()
        _ = try receive()  // It has read the package.
    }

    deinit { try? requests.fileHandleForWriting.close() }

    open func prediction(from input: any MLFeatureProvider) throws -> any MLFeatureProvider {
        var headers: [ArrayHeader] = []
        var body = Data()
        for name in input.featureNames {
            let array = input.featureValue(for: name)!.multiArrayValue!
            let bytes = array.standInBytes
            headers.append(
                ArrayHeader(
                    name: name, shape: array.shape.map(\.intValue),
                    strides: array.strides.map(\.intValue), type: "\(array.dataType)",
                    bytes: bytes.count
                )
            )
            body += bytes
        }
        let header = try JSONEncoder().encode(headers)
        let length = withUnsafeBytes(of: UInt32(header.count)) { Data($0) }
        try requests.fileHandleForWriting.write(contentsOf: length + header + body)
        return try MLDictionaryFeatureProvider(dictionary: receive())
    }

    private func receive() throws -> [String: MLFeatureValue] {
        let length = try read(4).withUnsafeBytes { $0.loadUnaligned(as: UInt32.self) }
        var features: [String: MLFeatureValue] = [:]
        for header in try JSONDecoder().decode([ArrayHeader].self, from: read(Int(length))) {
            let array = MLMultiArray(
                standInShape: header.shape, strides: header.strides, dataType: .float32
            )
            array.standInBytes = try read(header.bytes)
            features[header.name] = MLFeatureValue(multiArray: array)
        }
        return features
    }

    private func read(_ count: Int) throws -> Data {
        guard let data = try replies.fileHandleForReading.read(upToCount: count),
            data.count == count
        else { throw CocoaError(.fileReadUnknown) }
        return data
    }
}
