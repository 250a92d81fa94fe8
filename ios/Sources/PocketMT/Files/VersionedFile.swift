import Foundation

/// A JSON file that states its format version.
protocol VersionedFile: Decodable {
    static var supportedVersion: Int { get }
}

private struct Header: Decodable {
    let formatVersion: Int
}

extension VersionedFile {
    init(contentsOf url: URL) throws {
        try self.init(Data(bundleFile: url), from: url)
    }

    /// The version is read first, so that a newer file is not mistaken for a damaged one.
    init(_ data: Data, from url: URL) throws {
        let decoder = JSONDecoder()
        decoder.keyDecodingStrategy = .convertFromSnakeCase
        do {
            let found = try decoder.decode(Header.self, from: data).formatVersion
            guard found <= Self.supportedVersion else {
                throw TranslatorError.newerFormat(
                    url, found: found, supported: Self.supportedVersion)
            }
            self = try decoder.decode(Self.self, from: data)
        } catch is DecodingError {
            throw TranslatorError.damagedFile(
                url, reason: "it is not the JSON that pocketmt writes")
        }
    }
}

extension Data {
    init(bundleFile url: URL) throws {
        guard url.exists else { throw TranslatorError.missingFile(url) }
        do {
            try self.init(contentsOf: url, options: .mappedIfSafe)
        } catch {
            throw TranslatorError.damagedFile(url, reason: error.localizedDescription)
        }
    }
}

extension URL {
    /// False for a web address: loading never uses the network.
    var exists: Bool { isFileURL && FileManager.default.fileExists(atPath: path) }

    /// What a folder holds, or nothing if it cannot be read.
    var children: [URL] {
        ((try? FileManager.default.contentsOfDirectory(atPath: path)) ?? [])
            .map { appendingPathComponent($0) }
    }
}
