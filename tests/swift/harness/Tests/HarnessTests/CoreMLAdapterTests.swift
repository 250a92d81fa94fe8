import CoreML
import XCTest

@testable import PocketMT

final class CoreMLAdapterTests: XCTestCase {
    private let shape = [2, 3, 4]
    private let counting = (0..<24).map { Float($0) }

    private func offsets(_ strides: [Int]) -> [Int] {
        (0..<24).map { (index: Int) -> Int in
            zip([index / 12, index / 4 % 3, index % 4], strides).map(*).reduce(0, +)
        }
    }

    func testOutputsAreReadByTheirStrides() throws {
        for strides in [[12, 4, 1], [48, 16, 1], [16, 4, 1], [1, 2, 6], [24, 8, 2]] {
            let array = MLMultiArray(standInShape: shape, strides: strides, dataType: .float32)
            array.withUnsafeMutableBufferPointer(ofType: Float.self) { buffer, _ in
                for (offset, value) in zip(offsets(strides), counting) { buffer[offset] = value }
            }
            let expected = Tensor(shape: shape, values: .float32(counting))
            XCTAssertEqual(try Tensor(copying: array), expected, "\(strides)")
        }
    }

    func testInputsAreWrittenByTheirStrides() throws {
        let array = try Tensor(shape: shape, values: .float32(counting)).multiArray()
        let strides = array.strides.map(\.intValue)
        XCTAssertNotEqual(strides, [12, 4, 1])
        let written = array.withUnsafeBufferPointer(ofType: Float.self) { buffer in
            offsets(strides).map { buffer[$0] }
        }
        XCTAssertEqual(written, counting)
    }

    func testAWrongSizeOrTypeIsAnErrorAndNotACrash() {
        XCTAssertThrowsError(try Tensor(shape: shape, values: .int32([1])).multiArray())
        let halves = MLMultiArray(standInShape: [2], strides: [1], dataType: .float16)
        XCTAssertThrowsError(try Tensor(copying: halves))
    }

    func testAPackageIsCompiledOnceAndAgainIfTheKeptCopyBreaks() async throws {
        let package = try ModelFolder(ModelFolder.builtIn()).encoder
        let cache = CompiledModelCache(folder: try scratchFolder())
        let kept = cache.location(of: package)
        func load() async throws -> Data {
            _ = try await CoreMLNetwork.load(package, computeUnits: .cpuOnly, cache: cache)
            return try MLModel.standInCompilation(at: kept)
        }

        let first = try await load()
        let second = try await load()
        XCTAssertEqual(first, second)

        try FileManager.default.removeItem(at: kept)
        try FileManager.default.createDirectory(at: kept, withIntermediateDirectories: false)
        let third = try await load()
        XCTAssertNotEqual(first, third)
        let left = try FileManager.default.contentsOfDirectory(atPath: cache.folder.path)
        XCTAssertEqual(Set(left), [kept.lastPathComponent, "last-use.json"])
    }

    func testSeveralTasksCanCompileOnePackageAtOnce() async throws {
        let package = try ModelFolder(ModelFolder.builtIn()).encoder
        let cache = CompiledModelCache(folder: try scratchFolder())
        try await withThrowingTaskGroup(of: Void.self) { group in
            for _ in 0..<8 { group.addTask { try await cache.compile(package) } }
            try await group.waitForAll()
        }
        XCTAssertNoThrow(try MLModel.standInCompilation(at: cache.location(of: package)))
        XCTAssertEqual(
            try FileManager.default.contentsOfDirectory(atPath: cache.folder.path).count, 2)
    }

    func testACompiledModelMayStandInAPackagesPlace() async throws {
        let folder = try copyOfModelFolder()
        let package = try ModelFolder(folder).decoder.url
        let compiled = package.deletingPathExtension().appendingPathExtension("mlmodelc")
        try await FileManager.default.moveItem(at: MLModel.compileModel(at: package), to: compiled)
        try FileManager.default.removeItem(at: package)

        let translation = try await Translator(bundleURL: folder).translate("Hola.")
        XCTAssertFalse(translation.text.isEmpty)
    }
}
