import Foundation

/// The signed part of update.json: the release that apps should use, and its files.
///
/// pocketmt/release/announcement.py writes it; change both or neither.
struct Announcement: VersionedFile, Equatable {
    static let supportedVersion = 1
    static let fileName = "update.json"
    static let maxBytes = 1 << 18

    struct File: Decodable, Equatable {
        /// Relative to the model folder.
        let path: String
        let bytes: Int
        /// SHA-256, in hexadecimal.
        let digest: String

        /// Relative to the server's address.
        var remotePath: String { "files/" + digest }

        func isIntact(in folder: URL) -> Bool {
            (try? sha256(Data(bundleFile: folder.appendingPathComponent(path)))) == digest
        }
    }

    let project: String
    let source: String
    let target: String
    /// Higher in each new announcement, even one that goes back to an earlier release.
    let sequence: Int
    let release: Int
    /// Releases with higher numbers that were current before this one.
    let replaces: [Int]
    let files: [File]

    func isIntact(in folder: URL) -> Bool { files.allSatisfy { $0.isIntact(in: folder) } }

    /// Whether its release is to be used instead of the one that came with the app.
    func supersedes(builtIn: Int?) -> Bool {
        builtIn.map { release > $0 || replaces.contains($0) } ?? true
    }
}

extension Announcement {
    private struct Envelope: VersionedFile {
        static let supportedVersion = 1

        struct Signature: Decodable {
            let signature: Data
        }

        let announcement: String
        let signatures: [Signature]
    }

    /// Keeps a signature that the key made for another purpose from passing as one of these.
    private static let context = "pocketmt update\n"
    private static let maxSignatures = 64

    /// Reads the content of update.json. The announcement is parsed only if its signature is good.
    init(signed data: Data, by keys: TrustedKeys) throws {
        let url = URL(fileURLWithPath: Self.fileName)
        do {
            let envelope = try Envelope(data, from: url)
            let signatures = envelope.signatures.prefix(Self.maxSignatures).map(\.signature)
            let message = Data((Self.context + envelope.announcement).utf8)
            guard try keys.signed(message, signatures: signatures) else {
                throw UpdateError.untrustedSignature
            }
            try self.init(Data(envelope.announcement.utf8), from: url)
        } catch TranslatorError.damagedFile {
            throw UpdateError.damagedFile(file: Self.fileName)
        }
        let staysInside = files.allSatisfy {
            !$0.path.split(separator: "/").contains("..") && $0.digest.allSatisfy(\.isHexDigit)
        }
        guard staysInside else { throw UpdateError.damagedFile(file: Self.fileName) }
    }
}
