import Foundation

/// An .mlpackage whose digests are right, or the .mlmodelc that stands in its place.
struct ModelPackage {
    let url: URL
    /// Changes with any byte of the package.
    let digest: String
}

/// The checked content of a bundle's model folder.
struct ModelFolder {
    static let pathInBundle = "Sources/PocketMT/Model"
    static let manifestFile = "manifest.json"
    static let textFile = "text.json"

    let manifest: Manifest
    let contract: TextContract
    let encoder: ModelPackage
    let decoder: ModelPackage

    static func builtIn() throws -> URL {
        guard let url = Bundle.module.url(forResource: "Model", withExtension: nil) else {
            throw TranslatorError.missingFile(
                Bundle.module.bundleURL.appendingPathComponent("Model"))
        }
        return url
    }

    /// The model folder of each pair that came with this package.
    static func builtInFolders() throws -> [URL] { try folders(in: builtIn()) }

    /// A bundle's model folder, or those of a package of several pairs, which are one level down.
    static func folders(in url: URL) -> [URL] {
        let folder = location(in: url)
        if folder.appendingPathComponent(manifestFile).exists { return [folder] }
        let names =
            folder.exists ? try? FileManager.default.contentsOfDirectory(atPath: folder.path) : nil
        let inner = (names ?? []).sorted().map { folder.appendingPathComponent($0) }
        let models = inner.filter { $0.appendingPathComponent(textFile).exists }
        return models.isEmpty ? [folder] : models
    }

    /// Throws if `url` is a package of several pairs.
    static func onlyFolder(in url: URL) throws -> URL {
        let all = folders(in: url)
        guard all.count == 1 else {
            let names = all.map(\.lastPathComponent).joined(separator: ", ")
            throw TranslatorError.invalidArgument(
                reason: "This package has several language pairs: \(names). "
                    + "Choose one with Translator(from:to:) or a TranslatorLibrary.")
        }
        return all[0]
    }

    /// `url` is a bundle's root or its model folder.
    init(_ url: URL) throws {
        let folder = Self.location(in: url)
        manifest = try Self.manifest(in: folder)
        contract = try Self.contract(in: folder, of: manifest)
        encoder = try Self.package(manifest.encoder.path, in: folder, digests: manifest.digests)
        decoder = try Self.package(manifest.decoder.path, in: folder, digests: manifest.digests)
    }

    private static func location(in url: URL) -> URL {
        let nested = url.appendingPathComponent(pathInBundle)
        return nested.exists ? nested : url
    }

    static func manifest(in folder: URL) throws -> Manifest {
        let url = folder.appendingPathComponent(manifestFile)
        let manifest = try Manifest(contentsOf: url)
        guard manifest.isConsistent, manifest.digests[textFile] != nil else {
            throw TranslatorError.damagedFile(url, reason: "its values do not agree")
        }
        return manifest
    }

    static func contract(in folder: URL, of manifest: Manifest) throws -> TextContract {
        let url = folder.appendingPathComponent(textFile)
        try check(url, against: manifest.digests[textFile])
        let contract = try TextContract(contentsOf: url)
        guard contract.tokenizer.outputSize == manifest.vocabularySize,
            contract.sentences.growthPercent >= 125
        else {
            throw TranslatorError.damagedFile(url, reason: "it does not fit the manifest")
        }
        return contract
    }

    static func package(
        _ path: String, in folder: URL, digests: [String: String]
    ) throws -> ModelPackage {
        let files = digests.filter { $0.key.hasPrefix(path + "/") }.sorted { $0.key < $1.key }
        guard !files.isEmpty else {
            throw TranslatorError.damagedFile(
                folder.appendingPathComponent(manifestFile), reason: "it has no digests for \(path)"
            )
        }
        let digest = sha256(Data(files.map(\.value).joined().utf8))
        let url = folder.appendingPathComponent(path)
        let compiled = url.deletingPathExtension().appendingPathExtension("mlmodelc")
        if !url.exists, compiled.exists { return ModelPackage(url: compiled, digest: digest) }
        for (file, expected) in files {
            try check(folder.appendingPathComponent(file), against: expected)
        }
        return ModelPackage(url: url, digest: digest)
    }

    private static func check(_ file: URL, against digest: String?) throws {
        guard try sha256(Data(bundleFile: file)) == digest else {
            throw TranslatorError.damagedFile(file, reason: "its digest is not the manifest's")
        }
    }
}
