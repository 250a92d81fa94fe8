import XCTest

@testable import PocketMT

extension XCTestCase {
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
