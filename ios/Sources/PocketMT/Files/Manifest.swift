/// The content of manifest.json.
///
///     encoder: source_ids (1, max_length) -> memory_* (1, ...), state_* (1, ...)
///     decoder: tokens (rows), position (1), memory_* (1, ...), state_* (rows, ...)
///              -> logits (rows, vocabulary_size), next_state_* (rows, ...), perhaps attention
struct Manifest: VersionedFile {
    static let supportedVersion = 1

    struct TensorSpec: Decodable {
        let name: String
        let shape: [Int]

        var isState: Bool { name.hasPrefix("state_") }
    }

    struct Package: Decodable {
        let path: String
        let inputs: [TensorSpec]
        let outputs: [TensorSpec]

        func takes(_ name: String) -> Bool { inputs.contains { $0.name == name } }
    }

    struct Search: Decodable {
        let beam: Int
        let alpha: Double
        let lengthRatio: Int
        let lengthExtra: Int
    }

    let release: Int?
    let sourceLanguage: String
    let targetLanguage: String
    let vocabularySize: Int
    let maxLength: Int
    let rows: Int
    let search: Search
    let encoder: Package
    let decoder: Package
    /// SHA-256 of every other file in the model folder, by relative path.
    let digests: [String: String]

    var pair: LanguagePair { LanguagePair(source: sourceLanguage, target: targetLanguage) }

    /// No digest covers the manifest, so its numbers are checked before any array is sized by them.
    var isConsistent: Bool {
        let sizes = 1...(1 << 16)
        let tensors = encoder.inputs + encoder.outputs + decoder.inputs + decoder.outputs
        func shape(_ name: String) -> [Int]? { tensors.first { $0.name == name }?.shape }
        let paths = [encoder.path, decoder.path] + digests.keys
        return maxLength >= 8
            && shape("source_ids") == [1, maxLength]
            && shape("tokens") == [rows]
            && shape("logits") == [rows, vocabularySize]
            && tensors.allSatisfy { $0.shape.allSatisfy(sizes.contains) }
            && BeamSearch.widths.contains(search.beam)
            && (0...2).contains(search.alpha)
            && sizes.contains(search.lengthRatio)
            && (0...sizes.upperBound).contains(search.lengthExtra)
            && paths.allSatisfy { !$0.split(separator: "/").contains("..") }
    }
}
