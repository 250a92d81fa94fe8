import XCTest

@testable import PocketMT

final class LoadingTests: XCTestCase {
    private func assertRefused(_ folder: URL, saying words: String..., line: UInt = #line) {
        XCTAssertThrowsError(try ModelFolder(folder), line: line) { error in
            XCTAssert(error is TranslatorError, line: line)
            for word in words {
                XCTAssert(error.localizedDescription.contains(word), "\(error)", line: line)
            }
        }
    }

    func testAChangedShortOrMissingFileIsNamed() throws {
        let folder = try copyOfModelFolder()
        let digests = try ModelFolder(folder).manifest.digests
        let weights = try XCTUnwrap(digests.keys.sorted().first { $0.hasSuffix("weight.bin") })
        for name in [weights, "text.json", "manifest.json"] {
            let file = folder.appendingPathComponent(name)
            let whole = try Data(contentsOf: file)
            for damaged in [
                Data([whole[0] ^ 1]) + whole.dropFirst(), whole.prefix(whole.count / 2),
            ] {
                try damaged.write(to: file)
                assertRefused(folder, saying: name, "damaged")
            }
            try FileManager.default.removeItem(at: file)
            assertRefused(folder, saying: name, "missing")
            try whole.write(to: file)
        }
    }

    func testANewerFormatSaysSoThoughItsFieldsHaveChanged() throws {
        let folder = try copyOfModelFolder()
        try editManifest(in: folder, "format_version", to: 99)
        try editManifest(in: folder, "rows", to: "any")
        assertRefused(folder, saying: "format version 99", "Update")
    }

    func testAManifestThatDisagreesWithItselfIsRefused() throws {
        let edits: [(String, Any)] = [
            ("rows", 0), ("max_length", 1000), ("vocabulary_size", 7),
            ("digests", [String: String]()),
            ("search", ["beam": 0, "alpha": 1, "length_ratio": 3, "length_extra": 10]),
        ]
        for (key, value) in edits {
            let folder = try copyOfModelFolder()
            try editManifest(in: folder, key, to: value)
            assertRefused(folder, saying: "manifest.json", "damaged")
        }
    }

    func testAFolderThatIsNotABundleIsRefused() throws {
        assertRefused(try scratchFolder(), saying: "manifest.json", "missing")
    }

    func testSHA256AroundTheEdgeOfABlock() {
        // The first digits of `sha256sum`, for runs of the letter a.
        let known = [
            0: "e3b0c44298fc", 55: "9f4390f8d30c", 56: "b35439a4ac6f", 63: "7d3e74a05d7d",
            64: "ffe054fe7ae0", 1000: "41edece42d63",
        ]
        for (count, digits) in known {
            XCTAssertEqual(String(sha256(Data(repeating: 0x61, count: count)).prefix(12)), digits)
        }
    }
}
