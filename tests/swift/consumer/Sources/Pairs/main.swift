// An app's view of a package of several pairs. The arguments are two languages, and then texts.
import Foundation
import PocketMT

let (source, target) = (CommandLine.arguments[1], CommandLine.arguments[2])
let library = TranslatorLibrary.shared
var answer: [String: Any] = ["pairs": library.pairs.map(\.description)]
do {
    _ = try await Translator()
} catch {
    answer["withoutLanguages"] = error.localizedDescription
}

var results: [[Any]] = []
let translator = try await Translator(from: source, to: target)
for try await result in translator.translate(batch: CommandLine.arguments.dropFirst(3)) {
    let found = result.translation
    let language = try await library.detectLanguage(of: result.source)
    results.append([found.text, found.pivotLanguage ?? NSNull(), language ?? NSNull()])
    if result.index == 0 { await library.unloadModels() }
}
answer["results"] = results
try FileHandle.standardOutput.write(contentsOf: JSONSerialization.data(withJSONObject: answer))
