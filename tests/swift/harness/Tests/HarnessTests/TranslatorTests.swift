import XCTest

@testable import PocketMT

final class TranslatorTests: XCTestCase {
    private static let folder = try! ModelFolder(ModelFolder.builtIn())
    private let manifest = folder.manifest

    private func translator(decoder: FlatNetwork) async throws -> Translator {
        let encoder = FlatNetwork(manifest.encoder)
        return try await Translator(bundleURL: ModelFolder.builtIn()) { url in
            url == Self.folder.encoder.url ? encoder : decoder
        }
    }

    func testCancellingStopsAtTheNextStep() async throws {
        let decoder = FlatNetwork(manifest.decoder, cancellingAt: 1)
        let translator = try await translator(decoder: decoder)
        let task = Task { try await translator.translate("Una frase. Y otra.") }
        let error = await failure { try await task.value }
        XCTAssert(error is CancellationError)
        let calls = await decoder.calls
        XCTAssertEqual(calls, 1)
    }

    func testTiesGoToTheEarlierHypothesisAndThenTheLowerId() async throws {
        let model = try await translator(decoder: FlatNetwork(manifest.decoder)).model
        let found = try await BeamSearch(model: model, width: 2, writesUnknown: false, marks: [:])
            .run(source: [300])
        // Step one may not stop, and gives 4 and 5. After that, stop is the lowest id.
        XCTAssertEqual(found.map(\.ids), [[4], [4, 4]])
    }

    func testLogitsThatAreNotNumbersOrAreMissingAreAnError() async throws {
        for decoder in [FlatNetwork(manifest.decoder, value: .nan), FlatNetwork(manifest.encoder)] {
            let error = await failure {
                try await translator(decoder: decoder).translate("La casa es grande.")
            }
            guard case .modelFailed? = error as? TranslatorError else {
                return XCTFail("\(String(describing: error))")
            }
        }
    }

    func testAnImpossibleBeamOrCountIsAnError() async throws {
        let translator = try await translator(decoder: FlatNetwork(manifest.decoder))
        for (count, beam) in [(0, 4), (1, 0), (1, 65)] {
            let error = await failure {
                try await translator.translations(of: "Hola.", count: count, beam: beam)
            }
            guard case .invalidArgument? = error as? TranslatorError else {
                return XCTFail("\(count), \(beam)")
            }
        }
    }

    func testTasksThatShareATranslatorDoNotDisturbEachOther() async throws {
        let translator = try await Translator()
        async let first = translator.translate("La película es muy larga.")
        async let second = translator.translate("Mi hermano tiene tres gatos.")
        let together = try await [first, second]
        let alone = try await [
            translator.translate("La película es muy larga."),
            translator.translate("Mi hermano tiene tres gatos."),
        ]
        XCTAssertEqual(together, alone)
    }
}
