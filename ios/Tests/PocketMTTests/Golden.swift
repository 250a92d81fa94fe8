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

    struct LogitCase: Decodable {
        let text: String
        let source: [Int]
        let tokens: [Int]
        let logits: [Float]
    }

    struct TranslationCase: Decodable {
        let text: String
        let translation: String
    }

    let logitTolerance: Float
    let texts: [TextCase]
    let decodings: [DecodingCase]
    let logits: [LogitCase]
    let translations: [TranslationCase]
    /// What a model that repeats its source would give.
    let echoes: [TranslationCase]

    static func load() throws -> Golden {
        let url = Bundle.module.url(forResource: "golden", withExtension: "json")
        return try Golden(contentsOf: XCTUnwrap(url))
    }
}
