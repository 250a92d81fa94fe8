import XCTest

@testable import PocketMT

/// The half of the golden cases that runs the models through Core ML.
final class GoldenModelTests: XCTestCase {
    /// Loads each model by its languages, as an app does, and says how long that took.
    private func forEachModel(
        _ check: (LanguagePair, Translator, Golden, Duration) async throws -> Void
    ) async throws {
        #if canImport(CoreML)
            for (folder, golden) in try Golden.all() {
                let pair = try ModelFolder.manifest(in: folder).pair
                let start = ContinuousClock.now
                let library = TranslatorLibrary()
                let translator = try await library.translator(from: pair.source, to: pair.target)
                try await check(pair, translator, golden, .now - start)
            }
        #else
            throw XCTSkip(
                "This system has no Core ML, so logits, translations and latency were not checked. "
                    + "Run `swift test` on a Mac."
            )
        #endif
    }

    func testFirstStepLogitsAreWithinTolerance() async throws {
        try await forEachModel { pair, translator, golden, _ in
            XCTAssertFalse(golden.logits.isEmpty)
            let (model, tolerance) = (translator.model, golden.logitTolerance)
            var largest: Float = 0
            for each in golden.logits {
                let (memory, state) = try await model.encode(each.source + [SpecialToken.stop])
                let steps = try await model.step(
                    [(SpecialToken.start, state)], position: 0, memory: memory)
                for (token, expected) in zip(each.tokens, each.logits) {
                    let found = steps[0].logits[token]
                    XCTAssertEqual(found, expected, accuracy: tolerance, "\(pair): \(each.text)")
                    largest = max(largest, abs(found - expected))
                }
            }
            print("PocketMT, \(pair): logits differ by at most \(largest); \(tolerance) is allowed")
        }
    }

    func testTranslationsAreThoseThatWereEvaluated() async throws {
        try await forEachModel { pair, translator, golden, _ in
            for each in golden.translations {
                let found = try await translator.translate(each.text)
                XCTAssertEqual(found.text, each.translation, "\(pair): \(each.text)")
            }
            print(
                "PocketMT, \(pair): \(golden.translations.count) pinned translations were compared")
        }
    }

    func testLatency() async throws {
        #if DEBUG
            let build = "debug build; add `-c release -Xswiftc -enable-testing` for an app's speed"
        #else
            let build = "release build"
        #endif
        try await forEachModel { pair, translator, golden, loading in
            var times: [Duration] = []
            for each in golden.logits where each.text.count < 80 {
                let start = ContinuousClock.now
                let translation = try await translator.translate(each.text)
                times.append(.now - start)
                XCTAssertFalse(translation.text.isEmpty, each.text)
            }
            let median = try XCTUnwrap(times.sorted().dropFirst(times.count / 2).first)
            print(
                "PocketMT latency, \(pair): loading \(Int(loading / .milliseconds(1))) ms, the median "
                    + "of \(times.count) short texts \(Int(median / .milliseconds(1))) ms (\(build))"
            )
        }
    }
}
