// An app that updates its model, for tests/swift/test_updates.py. Its argument is its settings as
// JSON. It reads a command a line, and answers each with a line of JSON.
import Foundation
import ReviewsLogic

@testable import PocketMT

struct Settings: Decodable {
    let url: URL
    let keys: [String]
    let project: String
    var source: String?
    var target: String?
    var directory: String?
    /// Model folders that take the place of the package's own.
    var builtIn: [String]?

    func updater() throws -> ModelUpdater {
        let directory = directory.map { URL(fileURLWithPath: $0) }
        guard let builtIn else {
            return try ModelUpdater(
                url: url, publicKeys: keys, project: project, from: source, to: target,
                directory: directory)
        }
        return try ModelUpdater(
            url: url, publicKeys: keys, project: project, from: source, to: target,
            directory: directory, load: { try await Translator(bundleURL: $0) },
            builtInFolders: builtIn.map { URL(fileURLWithPath: $0) })
    }
}

@MainActor final class App {
    let settings: Settings
    var translator: Translator?
    var updates: [Task<ModelUpdater.Outcome, any Error>] = []

    init(settings: Settings) { self.settings = settings }

    func answer(_ command: String) async throws -> Any {
        let updater = try settings.updater()
        switch command {
        case "start":
            updates.append(Task.detached { try await updater.update() })
            return updates.count
        case "cancel":
            updates.last!.cancel()
            return try await answer("finish")
        case "finish":
            return try await "\(updates.removeLast().value)"
        case "update":
            return try await "\(updater.update())"
        case "bundleURL":
            return updater.bundleURL?.path ?? NSNull()
        case "load":
            translator = try await updater.translator()
            return try await answer("translate")
        case "library":
            try await updater.apply()
            translator = try await Translator(from: "es", to: "en")
            return try await answer("translate")
        case "example launch", "example update":
            let list = ReviewList(texts: [], language: "en", updaters: [updater])
            await list.useDownloads()
            if command == "example update" { await list.checkForUpdates() }
            translator = try await Translator(from: "es", to: "en")
            return [list.updateStatus ?? "", try await answer("translate")]
        case "each pair":
            var releases: [String: Int] = [:]
            for pair in TranslatorLibrary.shared.pairs {
                let translator = try await Translator(from: pair.source, to: pair.target)
                releases[pair.description] = translator.release
            }
            return releases
        case "unload":
            await TranslatorLibrary.shared.unloadModels()
            return true
        case "drop":
            translator = nil
            return true
        default:
            _ = try await translator!.translate("Hola.", beam: 1)
            return translator!.release ?? NSNull()
        }
    }
}

let settings = try JSONDecoder().decode(Settings.self, from: Data(CommandLine.arguments[1].utf8))
let app = App(settings: settings)
while let command = readLine() {
    let answer: Any
    do {
        answer = try await app.answer(command)
    } catch {
        let name = Mirror(reflecting: error).children.first?.label ?? "\(type(of: error))"
        answer = "\(name): \(error)"
    }
    let line = try JSONSerialization.data(withJSONObject: answer, options: .fragmentsAllowed)
    try FileHandle.standardOutput.write(contentsOf: line + Data("\n".utf8))
}
