import PocketMT
import XCTest

@testable import ReviewsLogic

/// These expect a PocketMT package with a model from Spanish to English, and none into Japanese.
final class ReviewListTests: XCTestCase {
    private static let spanish = ["La película es muy larga.", "No me gusta el final."]

    func testOnlyAReliableTranslationIsShown() {
        var review = Review(id: 0, original: "Muy buena.")
        review.state = .translated(Translation(text: "Very good."))
        XCTAssertEqual(review.text, "Very good.")
        review.state = .translated(Translation(text: "Very god.", warnings: [.lowConfidence]))
        XCTAssertEqual(review.text, "Muy buena.")
        XCTAssertEqual(review.note, "No reliable translation")
    }

    @MainActor func testEachReviewGetsItsOwnTranslation() async throws {
        let translator = try await Self.translator()
        let texts = [Self.spanish[0], "The movie is very long.", Self.spanish[1], Self.spanish[0]]
        let list = ReviewList(texts: texts, language: "en-GB")
        await list.translate([2, 1, 0])
        var expected: [Review.State] = []
        for text in Self.spanish {
            expected.append(.translated(try await translator.translate(text)))
        }
        XCTAssertEqual(
            list.reviews.map(\.state), [expected[0], .inReadersLanguage, expected[1], .original])

        list.showOriginal(0)
        XCTAssertEqual(list.reviews[0].state, .original)
        await list.freeMemory()
        await list.translate([0])
        XCTAssertEqual(list.reviews[0].state, expected[0])
    }

    @MainActor func testCancellingKeepsWhatIsDoneAndRestoresTheRest() async throws {
        _ = try await Self.translator()
        let list = ReviewList(texts: Self.spanish, language: "en")
        // The third change is the first translation, after both reviews were marked as waiting.
        var changes = 0
        let task = Task { await list.translate([0, 1]) }
        list.willChange = {
            changes += 1
            if changes == 3 { task.cancel() }
        }
        await task.value
        guard case .translated = list.reviews[0].state else { return XCTFail("It was not kept.") }
        XCTAssertEqual(list.reviews[1].state, .original)
    }

    @MainActor func testALanguageWithNoModelKeepsItsOriginal() async {
        let list = ReviewList(texts: [Self.spanish[0], "Фильм очень длинный."], language: "ja")
        await list.translate([0, 1])
        XCTAssertEqual(list.reviews.map(\.state), [.noModel, .noModel])
        XCTAssertEqual(list.reviews[0].text, Self.spanish[0])
    }

    private static func translator() async throws -> Translator {
        do {
            return try await Translator(from: "es", to: "en")
        } catch TranslatorError.coreMLUnavailable {
            throw XCTSkip("This system has no Core ML.")
        }
    }
}
