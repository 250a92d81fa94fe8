import XCTest

@testable import PocketMT

/// The half of the golden cases that needs no model, and so runs on any system.
final class GoldenTextTests: XCTestCase {
    private static let models = Result {
        try Golden.all().map { url, golden in
            let folder = try ModelFolder(url)
            let splitter = Splitter(contract: folder.contract, maxLength: folder.manifest.maxLength)
            return (pair: folder.manifest.pair, splitter: splitter, golden: golden)
        }
    }

    func testTextGivesTheSameIdsAsInPython() throws {
        for (pair, splitter, golden) in try Self.models.get() {
            XCTAssertFalse(golden.texts.isEmpty)
            for each in golden.texts {
                let label = "\(pair): \(each.text)"
                XCTAssertEqual(splitter.contract.encode(each.text), each.ids, label)
                let sentences = splitter.split(each.text.codePoints).flatMap(\.sentences)
                XCTAssertEqual(sentences.flatMap(\.parts).map { $0.map(\.id) }, each.parts, label)
            }
            print("PocketMT, \(pair): \(golden.texts.count) texts were compared")
        }
    }

    func testItemsAndMarkupAreRestoredAsInPython() throws {
        for (pair, splitter, golden) in try Self.models.get() {
            XCTAssertNotEqual(golden.echoes?.count, 0)
            for each in golden.echoes ?? [] {
                let echo = splitter.echo(each.text.codePoints)
                XCTAssertEqual(echo, each.translation.codePoints, "\(pair): \(each.text)")
            }
        }
    }

    func testIdsGiveTheSameTextAsInPython() throws {
        for (pair, splitter, golden) in try Self.models.get() {
            let cases =
                golden.texts.map { ($0.ids, $0.decoded) }
                + golden.decodings.map { ($0.ids, $0.text) }
            for (ids, text) in cases {
                let found = splitter.contract.decode(ids)
                XCTAssertEqual(found.codePoints, text.codePoints, "\(pair): \(text)")
            }
        }
    }
}
