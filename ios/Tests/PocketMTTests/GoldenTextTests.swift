import XCTest

@testable import PocketMT

/// The half of the golden cases that needs no model, and so runs on any system.
final class GoldenTextTests: XCTestCase {
    private static let folder = Result { try ModelFolder(ModelFolder.builtIn()) }

    func testTextGivesTheSameIdsAsInPython() throws {
        let folder = try Self.folder.get()
        let splitter = Splitter(contract: folder.contract, maxLength: folder.manifest.maxLength)
        let cases = try Golden.load().texts
        XCTAssertFalse(cases.isEmpty)
        for each in cases {
            XCTAssertEqual(folder.contract.encode(each.text), each.ids, each.text)
            let parts = splitter.split(each.text.codePoints).flatMap(\.sentences).flatMap(\.parts)
            XCTAssertEqual(parts.map { $0.map(\.id) }, each.parts, each.text)
        }
    }

    func testItemsAndMarkupAreRestoredAsInPython() throws {
        let folder = try Self.folder.get()
        let splitter = Splitter(contract: folder.contract, maxLength: folder.manifest.maxLength)
        let cases = try Golden.load().echoes
        XCTAssertFalse(cases.isEmpty)
        for each in cases {
            let echo = splitter.echo(each.text.codePoints)
            XCTAssertEqual(echo, each.translation.codePoints, each.text)
        }
    }

    func testIdsGiveTheSameTextAsInPython() throws {
        let contract = try Self.folder.get().contract
        let golden = try Golden.load()
        let cases =
            golden.texts.map { ($0.ids, $0.decoded) } + golden.decodings.map { ($0.ids, $0.text) }
        for (ids, text) in cases {
            XCTAssertEqual(contract.decode(ids).codePoints, text.codePoints, text)
        }
    }
}
