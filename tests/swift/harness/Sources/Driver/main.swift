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
    default:
        let translator = try await Translator(bundleURL: url).withGlossary(request.glossary ?? [:])
        var answers: [Any] = []
        for text in texts {
            let found = try await translator.translations(
                of: text, count: request.count ?? 1, beam: request.beam
            )
            answers.append(
                found.map {
                    [
                        $0.text, $0.score, $0.wasSplit, $0.wasTruncated, $0.confidence, $0.reliable,
                        $0.warnings.map(\.rawValue),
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
