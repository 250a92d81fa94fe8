import Foundation
import PocketMT

/// The state of the app's one screen. It imports no user interface, so it is tested on Linux too.
@MainActor
public final class ReviewList {
    public private(set) var reviews: [Review] { willSet { willChange() } }
    /// The result of the last update check.
    public private(set) var updateStatus: String? { willSet { willChange() } }
    public var willChange: @MainActor () -> Void = {}
    public var canUpdate: Bool { !updaters.isEmpty }

    private let language: String
    private let library: TranslatorLibrary
    private let updaters: [ModelUpdater]

    /// `language` is the reader's, such as `en-GB`.
    public init(
        texts: [String], language: String, library: TranslatorLibrary = .shared,
        updaters: [ModelUpdater] = []
    ) {
        reviews = texts.enumerated().map { Review(id: $0, original: $1) }
        (self.language, self.library, self.updaters) = (language, library, updaters)
    }

    /// Translates these reviews, and shows each when it is ready. If the task is cancelled, the rest
    /// go back to their originals.
    public func translate(_ ids: [Review.ID]) async {
        let waiting = ids.filter { reviews[$0].canTranslate }
        for id in waiting { reviews[id].state = .translating }
        var bySource: [String: [Review.ID]] = [:]
        await reporting(to: waiting) {
            for id in waiting {
                let source = try await library.detectLanguage(of: reviews[id].original)
                if let source, Self.isSameLanguage(source, language) {
                    reviews[id].state = .inReadersLanguage
                } else if let source, library.route(from: source, to: language) != nil {
                    bySource[source, default: []].append(id)
                } else {
                    reviews[id].state = .noModel
                }
            }
        }
        for (source, ids) in bySource.sorted(by: { $0.value[0] < $1.value[0] }) {
            await reporting(to: ids) {
                let translator = try await library.translator(from: source, to: language)
                let texts = ids.map { reviews[$0].original }
                for try await result in translator.translate(batch: texts) {
                    reviews[ids[result.index]].state = .translated(result.translation)
                }
            }
        }
    }

    public func showOriginal(_ id: Review.ID) { reviews[id].state = .original }

    /// Uses the models that were downloaded earlier. Call it at launch: it needs no network.
    public func useDownloads() async {
        // A pair that has no model yet is left out, and its reviews say so.
        for updater in updaters { try? await updater.apply(to: library) }
    }

    /// A pair whose update fails keeps its model, and does not hold up the others.
    public func checkForUpdates() async {
        updateStatus = "Checking…"
        var news: [String] = []
        for updater in updaters {
            do {
                if case .switched(let release) = try await updater.update() {
                    try await updater.apply(to: library)
                    news.append("Now using release \(release).")
                }
            } catch {
                news.append(error.localizedDescription)
            }
        }
        updateStatus = news.isEmpty ? "Up to date." : news.joined(separator: "\n")
    }

    public func freeMemory() async { await library.unloadModels() }

    /// If `work` fails, those of the reviews that it had not finished say why.
    private func reporting(to ids: [Review.ID], _ work: () async throws -> Void) async {
        do {
            try await work()
        } catch {
            for id in ids where reviews[id].state == .translating {
                reviews[id].state =
                    error is CancellationError
                    ? .original : .failed(reason: error.localizedDescription)
            }
        }
    }

    private static func isSameLanguage(_ one: String, _ other: String) -> Bool {
        let (one, other) = (Locale.Language(identifier: one), Locale.Language(identifier: other))
        return one.languageCode == other.languageCode
    }
}
