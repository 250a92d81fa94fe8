import Foundation

/// The cases of golden.json that run the model, to try a download on this device before it is used.
struct GoldenCheck: VersionedFile {
    static let supportedVersion = 1
    static let fileName = "golden.json"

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
    let logits: [LogitCase]
    /// A weak model has none.
    let translations: [TranslationCase]

    /// Runs one case of each kind.
    func run(on translator: Translator, from folder: ModelFolder) async throws {
        guard let first = logits.first else { throw failure("it has no golden case.") }
        let splitter = Splitter(contract: folder.contract, maxLength: folder.manifest.maxLength)
        let lines = splitter.split(first.text.codePoints)
        guard lines.flatMap(\.sentences).flatMap(\.parts).first?.map(\.id) == first.source else {
            throw failure("its golden case is tokenized differently than at export.")
        }

        let model = translator.model
        let (memory, state) = try await model.encode(first.source + [SpecialToken.stop])
        let steps = try await model.step([(SpecialToken.start, state)], position: 0, memory: memory)
        let found = steps[0].logits
        let agree = zip(first.tokens, first.logits).allSatisfy { token, expected in
            found.indices.contains(token) && abs(found[token] - expected) <= logitTolerance
        }
        guard agree else { throw failure("its logits differ from the golden case's.") }

        if let pinned = translations.first,
            try await translator.translate(pinned.text).text != pinned.translation
        {
            throw failure("its translation differs from the golden case's.")
        }
    }

    private func failure(_ reason: String) -> UpdateError { .modelFailed(reason: reason) }
}
