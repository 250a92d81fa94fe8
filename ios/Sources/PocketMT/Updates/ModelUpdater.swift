import Foundation

/// Keeps one language pair's model up to date, from the signed releases that pocketmt publishes.
///
///     let updater = try ModelUpdater(url: address, publicKeys: [key], project: "es-en")
///     var translator = try await updater.translator()
///     if try await updater.update() != .upToDate { translator = try await updater.translator() }
///
/// Only ``update()`` uses the network. Whatever goes wrong in it, the app keeps the model it had.
public struct ModelUpdater: Sendable {
    /// What ``update()`` did.
    public enum Outcome: Equatable, Sendable {
        case upToDate
        /// Load the translator again to use this release. After a rollback it is an earlier one.
        case switched(release: Int)
    }

    /// Makes a translator from a model folder.
    public typealias Loader = @Sendable (URL) async throws -> Translator

    private let server: Server
    private let project: String
    private let pair: LanguagePair
    private let store: DownloadStore
    private let load: Loader

    /// - Parameters:
    ///   - url: The web address of the folder or bucket in `release.publish`.
    ///   - publicKeys: As `pocketmt releases keygen` prints them. A signature by any one is enough.
    ///   - project: The project's name in pocketmt.
    ///   - source: With `target`, the language pair. It may be left out if it is the package's only
    ///     pair, or one of its pairs that the project is named after, as in `es-en`.
    ///   - directory: Where downloads are kept. By default, in Application Support.
    ///   - load: Loads a model, to choose compute units or another engine than Core ML.
    public init(
        url: URL, publicKeys: [String], project: String, from source: String? = nil,
        to target: String? = nil, directory: URL? = nil,
        load: @escaping Loader = { try await Translator(bundleURL: $0) }
    ) throws {
        try self.init(
            url: url, publicKeys: publicKeys, project: project, from: source, to: target,
            directory: directory, load: load, builtInFolders: ModelFolder.builtInFolders())
    }

    init(
        url: URL, publicKeys: [String], project: String, from source: String?, to target: String?,
        directory: URL?, load: @escaping Loader, builtInFolders: [URL]
    ) throws {
        guard !project.isEmpty, !project.hasPrefix("."), !project.contains("/") else {
            throw UpdateError.invalidArgument(
                reason: "\"\(project)\" is not a project's name. See `pocketmt releases list`.")
        }
        let models = try builtInFolders.map {
            (url: $0, manifest: try ModelFolder.manifest(in: $0))
        }
        let pairs = models.map(\.manifest.pair)
        if let source, let target {
            let route = pairs.route(from: source, to: target) ?? []
            pair = route.count == 1 ? route[0] : LanguagePair(source: source, target: target)
        } else if source == nil, target == nil, let implied = Self.pair(of: project, among: pairs) {
            pair = implied
        } else {
            throw UpdateError.invalidArgument(
                reason: "Say which languages \(project) translates, with both `from:` and `to:`.")
        }
        let builtIn = pairs.firstIndex(of: pair).map { models[$0] }
        let name = project + "." + pair.tags.map(\.language).joined(separator: "-")
        server = try Server(url)
        store = DownloadStore(
            folder: (directory ?? DownloadStore.standardDirectory)
                .appendingPathComponent(name, isDirectory: true),
            keys: try TrustedKeys(publicKeys),
            builtIn: builtIn.map { ($0.url, $0.manifest.release) })
        self.project = project
        self.load = load
    }

    /// The built-in pair that a project is named after, or else the only one, unless the name is
    /// that of another pair.
    private static func pair(of project: String, among pairs: [LanguagePair]) -> LanguagePair? {
        if let named = pairs.first(where: { "\($0.source)-\($0.target)" == project }) {
            return named
        }
        let codes = project.split(separator: "-").map(String.init)
        if codes.count == 2, codes.allSatisfy({ $0.count == 2 && $0.allSatisfy(\.isLetter) }),
            pairs.route(from: codes[0], to: codes[1]) == nil
        {
            return nil
        }
        return pairs.count == 1 ? pairs.first : nil
    }

    /// The downloaded model's folder, or nil if the built-in model is the one to use.
    ///
    /// The folder stays until the app quits, even if an update replaces it, so it can be loaded later.
    public var bundleURL: URL? { store.holdCurrent()?.keepUntilExit() }

    /// Loads the downloaded model, or the built-in one if there is none or it no longer loads.
    public func translator() async throws -> Translator {
        let current = store.holdCurrent()
        defer { withExtendedLifetime(current) {} }
        return try await withFallback(from: current?.url, load)
    }

    /// Makes the same model the one that a library uses for this pair.
    public func apply(to library: TranslatorLibrary = .shared) async throws {
        try await withFallback(from: bundleURL) { try await library.use(bundleURL: $0) }
    }

    private func withFallback<Value>(
        from download: URL?, _ use: (URL) async throws -> Value
    ) async throws -> Value {
        defer { store.removeUnusedUnlessBusy() }
        if let download {
            do {
                return try await use(download)
            } catch  where store.builtIn != nil {
                try Task.checkCancellation()
            }
        }
        guard let builtIn = store.builtIn else {
            throw UpdateError.invalidArgument(
                reason: "The app has no built-in model for \(pair), so call update() first.")
        }
        return try await use(builtIn.url)
    }

    /// Asks the server for the current release, and switches to it once it has passed every check.
    ///
    /// Translators that are already loaded keep their model. Calls take turns, and can be cancelled.
    @discardableResult
    public func update() async throws -> Outcome {
        do {
            let lock = try await store.lock()
            defer { withExtendedLifetime(lock) { store.removeUnused() } }
            return try await followAnnouncement()
        } catch TranslatorError.newerFormat(let url, let found, let supported) {
            throw UpdateError.newerFormat(
                file: url.lastPathComponent, found: found, supported: supported)
        } catch let error as TranslatorError {
            throw UpdateError.modelFailed(reason: error.description)
        } catch let error where error is CocoaError || error is POSIXError {
            throw UpdateError.storageFailed(reason: error.localizedDescription)
        }
    }

    private func followAnnouncement() async throws -> Outcome {
        var signed = Data()
        let name = Announcement.fileName
        try await server.download(name, name: name, limit: Announcement.maxBytes) { signed += $0 }
        let announcement = try Announcement(signed: signed, by: store.keys)
        let accepted = try store.accepted()
        try check(announcement, after: accepted)

        let location = store.location(of: announcement)
        var switches = location != store.location(of: accepted)
        if let location {
            if !announcement.isIntact(in: location) {
                try await install(announcement, at: location)
                switches = true
            } else if switches {
                try await runGoldenCase(in: location)
            }
        }
        try Task.checkCancellation()
        try store.discardPending()
        try store.accept(signed)
        return switches ? .switched(release: announcement.release) : .upToDate
    }

    private func check(_ announcement: Announcement, after accepted: Announcement?) throws {
        let announced = LanguagePair(source: announcement.source, target: announcement.target)
        guard announcement.project == project,
            [announced].route(from: pair.source, to: pair.target) != nil
        else {
            throw UpdateError.otherProject(
                found: "\(announcement.project) (\(announced))",
                expected: "\(project) (\(pair))")
        }
        if let accepted, announcement != accepted, announcement.sequence <= accepted.sequence {
            throw UpdateError.replayed(sequence: announcement.sequence, accepted: accepted.sequence)
        }
        if let builtIn = store.builtIn?.release, announcement.release != builtIn,
            !announcement.supersedes(builtIn: builtIn)
        {
            throw UpdateError.olderThanBuiltIn(release: announcement.release, builtIn: builtIn)
        }
    }

    /// Leaves a whole model that works at `location`, or throws.
    private func install(_ announcement: Announcement, at location: URL) async throws {
        if !announcement.isIntact(in: store.pending) { try await downloadAsPending(announcement) }
        try await runGoldenCase(in: store.pending)
        if location.exists { try FileManager.default.removeItem(at: location) }
        try FileManager.default.moveItem(at: store.pending, to: location)
    }

    private func downloadAsPending(_ announcement: Announcement) async throws {
        try store.discardPending()
        store.removeUnused()
        let staged = store.scratch()
        // The small files come first, so that a format that is too new costs no large download.
        for file in announcement.files where !file.path.contains("/") {
            try await download(file, into: staged)
        }
        _ = try Manifest(contentsOf: staged.appendingPathComponent(ModelFolder.manifestFile))
        _ = try TextContract(contentsOf: staged.appendingPathComponent(ModelFolder.textFile))
        for file in announcement.files where file.path.contains("/") {
            try await download(file, into: staged)
        }
        try FileManager.default.moveItem(at: staged, to: store.pending)
    }

    private func download(_ file: Announcement.File, into folder: URL) async throws {
        let url = folder.appendingPathComponent(file.path)
        try FileManager.default.createDirectory(
            at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data().write(to: url)
        let handle = try FileHandle(forWritingTo: url)
        defer { try? handle.close() }
        try await server.download(file.remotePath, name: file.path, limit: file.bytes) {
            try handle.write(contentsOf: $0)
        }
        try handle.synchronize()
        guard file.isIntact(in: folder) else { throw UpdateError.damagedFile(file: file.path) }
    }

    private func runGoldenCase(in folder: URL) async throws {
        let golden = try GoldenCheck(
            contentsOf: folder.appendingPathComponent(GoldenCheck.fileName))
        try await golden.run(on: load(folder), from: ModelFolder(folder))
    }
}
