import XCTest

@testable import PocketMT

/// What pocketmt's Python runtime gave for this bundle: the content of golden.json.
struct Golden: VersionedFile {
    static let supportedVersion = 1

    struct TextCase: Decodable {
        let text: String
        let ids: [Int]
        let decoded: String
        /// The ids that the encoder is given, after splitting.
        let parts: [[Int]]
    }

    struct DecodingCase: Decodable {
        let ids: [Int]
        let text: String
    }

    let logitTolerance: Float
    let texts: [TextCase]
    let decodings: [DecodingCase]
    let logits: [GoldenCheck.LogitCase]
    let translations: [GoldenCheck.TranslationCase]
    /// What a model that repeats its source would give. Earlier releases have none.
    let echoes: [GoldenCheck.TranslationCase]?

    /// A package of several pairs has the cases of each, under its model folder's name.
    private struct Package: VersionedFile {
        static let supportedVersion = 1

        let pairs: [String: Golden]?
    }

    /// Each model folder of this package, with its cases.
    static func all() throws -> [(folder: URL, golden: Golden)] {
        let url = try XCTUnwrap(Bundle.module.url(forResource: "golden", withExtension: "json"))
        let folders = try ModelFolder.builtInFolders()
        guard let pairs = try Package(contentsOf: url).pairs else {
            return try folders.map { ($0, try Golden(contentsOf: url)) }
        }
        XCTAssertEqual(Set(folders.map(\.lastPathComponent)), Set(pairs.keys))
        return try folders.map { ($0, try XCTUnwrap(pairs[$0.lastPathComponent])) }
    }
}
