import XCTest

@testable import PocketMT

/// The half of the golden cases that runs the models through Core ML.
final class GoldenModelTests: XCTestCase {
    private func loadTranslator() async throws -> Translator {
        #if canImport(CoreML)
            return try await Translator()
        #else
            throw XCTSkip(
                "This system has no Core ML, so logits, translations and latency were not checked. "
                    + "Run `swift test` on a Mac."
            )
        #endif
    }

    func testFirstStepLogitsAreWithinTolerance() async throws {
        let model = try await loadTranslator().model
        let golden = try Golden.load()
        XCTAssertFalse(golden.logits.isEmpty)
        var largest: Float = 0
        for each in golden.logits {
            let (memory, state) = try await model.encode(each.source + [SpecialToken.stop])
            let steps = try await model.step(
                [(SpecialToken.start, state)], position: 0, memory: memory)
            for (token, expected) in zip(each.tokens, each.logits) {
                let found = steps[0].logits[token]
                XCTAssertEqual(found, expected, accuracy: golden.logitTolerance, each.text)
                largest = max(largest, abs(found - expected))
            }
        }
        print("PocketMT: logits differ by at most \(largest); \(golden.logitTolerance) is allowed")
    }

    func testTranslationsAreThoseThatWereEvaluated() async throws {
        let translator = try await loadTranslator()
        let cases = try Golden.load().translations
        for each in cases {
            let found = try await translator.translate(each.text)
            XCTAssertEqual(found.text, each.translation, each.text)
        }
        print("PocketMT: \(cases.count) pinned translations were compared")
    }

    func testLatency() async throws {
        let clock = ContinuousClock()
        var start = clock.now
        let translator = try await loadTranslator()
        let loading = clock.now - start

        var times: [Duration] = []
        for each in try Golden.load().logits where each.text.count < 80 {
            start = clock.now
            let translation = try await translator.translate(each.text)
            times.append(clock.now - start)
            XCTAssertFalse(translation.text.isEmpty, each.text)
        }
        let median = try XCTUnwrap(times.sorted().dropFirst(times.count / 2).first)
        #if DEBUG
            let build = "debug build; add `-c release -Xswiftc -enable-testing` for an app's speed"
        #else
            let build = "release build"
        #endif
        print(
            "PocketMT latency: loading \(Int(loading / .milliseconds(1))) ms, the median of "
                + "\(times.count) short texts \(Int(median / .milliseconds(1))) ms (\(build))"
        )
    }
}
