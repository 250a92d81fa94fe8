import XCTest

@testable import PocketMT

/// Makes networks, and knows which were made and which are still in memory.
private actor Loads {
    private struct Made {
        let folder: String
        weak var network: FlatNetwork?
    }

    private var made: [Made] = []
    private var failures = 0

    var folders: [String] { made.map(\.folder) }
    var alive: [FlatNetwork] { made.compactMap(\.network) }

    func failOnce() { failures = 1 }

    func network(at url: URL) throws -> FlatNetwork {
        guard failures == 0 else {
            failures -= 1
            throw TranslatorError.modelFailed(reason: "out of memory")
        }
        let folder = url.deletingLastPathComponent()
        let manifest = try ModelFolder.manifest(in: folder)
        let isEncoder = url.lastPathComponent == manifest.encoder.path
        let network = FlatNetwork(isEncoder ? manifest.encoder : manifest.decoder)
        made.append(Made(folder: folder.lastPathComponent, network: network))
        return network
    }

    func calls() async -> Int {
        var total = 0
        for network in alive { total += await network.calls }
        return total
    }
}

final class LibraryTests: XCTestCase {
    private let loads = Loads()

    private func model(_ source: String, _ target: String, in parent: URL) throws -> URL {
        let folder = parent.appendingPathComponent("\(source)-\(target)")
        try FileManager.default.copyItem(at: ModelFolder.builtIn(), to: folder)
        try editManifest(in: folder, "source_language", to: source)
        try editManifest(in: folder, "target_language", to: target)
        return folder
    }

    private func library() throws -> TranslatorLibrary {
        let package = try scratchFolder()
        for (source, target) in [("es", "en"), ("en", "es"), ("en", "fr")] {
            _ = try model(source, target, in: package)
        }
        return try TranslatorLibrary(bundleURLs: [package]) { [loads] in
            try await loads.network(at: $0)
        }
    }

    func testAModelIsLoadedOnceAtItsFirstUse() async throws {
        let library = try library()
        XCTAssertEqual(library.pairs.map(\.description), ["en → es", "en → fr", "es → en"])
        _ = try await library.detectLanguage(of: "La casa es grande.")
        await assertEqual(loads.folders, [])

        async let direct = library.translator(from: "es-MX", to: "en")
        async let pivot = library.translator(from: "es", to: "fr")
        let languages = try await [direct, pivot].map {
            [$0.sourceLanguage, $0.pivotLanguage, $0.targetLanguage]
        }
        XCTAssertEqual(languages, [["es", nil, "en"], ["es", "en", "fr"]])
        await assertEqual(loads.folders, ["es-en", "es-en", "en-fr", "en-fr"])
    }

    func testUnloadingFreesTheModelsOfATranslatorThatIsStillHeld() async throws {
        let library = try library()
        let translator = try await library.translator(from: "es", to: "en")
        let before = try await translator.translate("La casa es grande.", beam: 1)
        await library.unloadModels()
        // A thread that has just run an actor may hold it for a moment longer.
        for _ in 0..<1000 where await !loads.alive.isEmpty {
            try await Task.sleep(for: .milliseconds(10))
        }
        await assertEqual(loads.alive.count, 0)
        try await assertEqual(translator.translate("La casa es grande.", beam: 1), before)
        await assertEqual(loads.alive.count, 2)
    }

    func testAFailedLoadIsTriedAgain() async throws {
        let library = try library()
        await loads.failOnce()
        let error = await failure { try await library.translator(from: "es", to: "en") }
        XCTAssertEqual(error as? TranslatorError, .modelFailed(reason: "out of memory"))
        _ = try await library.translator(from: "es", to: "en")
    }

    func testADownloadReplacesItsPairUnlessItIsDamaged() async throws {
        let library = try library()
        let old = try await library.translator(from: "es", to: "en")
        let (good, bad) = try (
            model("spa", "en", in: scratchFolder()), model("es", "en", in: scratchFolder())
        )
        try editManifest(in: good, "release", to: 7)
        try FileManager.default.removeItem(at: bad.appendingPathComponent("decoder.mlpackage"))

        try await library.use(bundleURL: good)
        let error = await failure { try await library.use(bundleURL: bad) }
        XCTAssert("\(error!)".contains("is missing"))
        XCTAssertEqual(library.pairs.count, 3)
        try await assertEqual(library.translator(from: "es", to: "en").release, 7)
        XCTAssertNil(old.release)
    }

    func testAMissingPairAndAPackageOfSeveralAreExplained() async throws {
        let library = try library()
        XCTAssertNil(library.route(from: "fr", to: "es"))
        let error = await failure { try await library.translator(from: "fr", to: "es") }
        XCTAssert("\(error!)".hasSuffix("The pairs are: en → es, en → fr, es → en."))

        let package = try XCTUnwrap(library.folder(of: library.pairs[0]))
            .deletingLastPathComponent()
        let several = await failure { try await Translator(bundleURL: package) }
        XCTAssert("\(several!)".contains("several language pairs: en-es, en-fr, es-en"))
    }

    func testABatchIsTranslatedInOrderAndOnlyWhenAsked() async throws {
        let translator = try await library().translator(from: "es", to: "en")
        let texts = ["La casa es grande.", "42", "El perro es viejo."]
        var results = translator.translate(batch: texts, beam: 1).makeAsyncIterator()
        await assertEqual(loads.calls(), 0)
        let first = try await results.next()
        let callsForOne = await loads.calls()
        try await assertEqual(translator.translate(texts[0], beam: 1), first?.translation)
        await assertEqual(loads.calls(), 2 * callsForOne)

        var rest: [TranslationBatch.Element] = []
        while let result = try await results.next() { rest.append(result) }
        XCTAssertEqual(rest.map(\.index), [1, 2])
        XCTAssertEqual(rest.map(\.source), Array(texts[1...]))
        XCTAssertEqual(rest[0].translation.text, "42")
    }

    func testCancellingEndsABatch() async throws {
        let translator = try await library().translator(from: "es", to: "en")
        let task = Task {
            for try await _ in translator.translate(batch: ["42", "La casa es grande."]) {
                withUnsafeCurrentTask { $0?.cancel() }
            }
        }
        let error = await failure { try await task.value }
        XCTAssert(error is CancellationError)
        await assertEqual(loads.calls(), 0)
    }

    /// XCTest's own cannot await its arguments.
    private func assertEqual<Value: Equatable>(
        _ found: Value, _ expected: Value, line: UInt = #line
    ) {
        XCTAssertEqual(found, expected, line: line)
    }
}
