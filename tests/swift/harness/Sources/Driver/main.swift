// Answers a JSON request on standard input, for comparison with Python (tests/swift/parity.py).
import Foundation

@testable import PocketMT

struct Request: Decodable {
    let path: String
    var texts: [String]?
    var ids: [[Int]]?
    var attention: [[[Float]?]]?
    var maxLength: Int?
    var beam: Int?
    var count: Int?
    var glossary: [String: String]?
    var languages: [String]?
    /// Each is a source, a target, and then the pairs at hand as `es:en`.
    var routes: [[String]]?
}

func answer(_ command: String, _ request: Request) async throws -> [Any] {
    let url = URL(fileURLWithPath: request.path)
    let texts = request.texts ?? []
    switch command {
    case "encode":
        return try texts.map(TextContract(contentsOf: url).encode)
    case "decode":
        return try request.ids!.map(TextContract(contentsOf: url).decode)
    case "split":
        let contract = try TextContract(contentsOf: url)
        let splitter = Splitter(contract: contract, maxLength: request.maxLength!)
        return texts.map { text in
            let lines = splitter.split(text.codePoints).map { line -> [Any] in
                let sentences = line.sentences.map(\.text)
                let parts = line.sentences.map { $0.parts.map { $0.map(\.id) } }
                return [
                    sentences, parts, Assembler(contract: contract).join(sentences), line.ending,
                ]
            }
            return [lines, String(codePoints: splitter.echo(text.codePoints))]
        }
    case "copy":
        let contract = try TextContract(contentsOf: url)
        return zip(texts, zip(request.ids!, request.attention!)).map { text, output in
            let hypothesis = Hypothesis(ids: output.0, state: [:], attentionAtUnknowns: output.1)
            return contract.decode(hypothesis, of: contract.read(text))
        }
    case "route":
        return request.routes!.map { words in
            let sides = words.dropFirst(2).map { $0.components(separatedBy: ":") }
            let pairs = sides.map { LanguagePair(source: $0[0], target: $0[1]) }
            let route = pairs.route(from: words[0], to: words[1]) ?? []
            return route.map { "\($0.source):\($0.target)" }.joined(separator: " ")
        }
    case "detect":
        let library = try TranslatorLibrary(bundleURLs: [url])
        var answers: [Any] = []
        for text in texts { answers.append(try await library.detectLanguage(of: text) ?? NSNull()) }
        return answers
    default:
        let loaded =
            if let pair = request.languages {
                try await TranslatorLibrary(bundleURLs: [url]).translator(
                    from: pair[0], to: pair[1])
            } else {
                try await Translator(bundleURL: url)
            }
        let translator = loaded.withGlossary(request.glossary ?? [:])
        var answers: [Any] = []
        for text in texts {
            let found = try await translator.translations(
                of: text, count: request.count ?? 1, beam: request.beam
            )
            answers.append(
                found.map {
                    [
                        $0.text, $0.score, $0.wasSplit, $0.wasTruncated, $0.confidence, $0.reliable,
                        $0.warnings.map(\.rawValue), $0.pivotLanguage ?? NSNull(),
                    ] as [Any]
                })
        }
        return answers
    }
}

let input = try FileHandle.standardInput.readToEnd()!
let request = try JSONDecoder().decode(Request.self, from: input)
let answers = try await answer(CommandLine.arguments[1], request)
try FileHandle.standardOutput.write(contentsOf: JSONSerialization.data(withJSONObject: answers))
