import Foundation

/// What a ``ModelUpdater`` throws, apart from `CancellationError`. The app keeps the model it had.
public enum UpdateError: Error, Equatable, Sendable {
    /// The address, a key, the project or the languages cannot be used.
    case invalidArgument(reason: String)
    /// This system has no CryptoKit.
    case cryptoKitUnavailable
    /// The server could not be reached, or did not give the file.
    case downloadFailed(file: String, reason: String)
    /// The server sent more than the file may hold.
    case tooLarge(file: String, limit: Int)
    /// A file is not what was published.
    case damagedFile(file: String)
    /// No trusted key has signed the announcement.
    case untrustedSignature
    /// The announcement is for another project or language pair.
    case otherProject(found: String, expected: String)
    /// The announcement is older than one that was accepted before.
    case replayed(sequence: Int, accepted: Int)
    /// The announcement was made before the built-in release became current.
    case olderThanBuiltIn(release: Int, builtIn: Int)
    /// A later pocketmt wrote the announcement or the model.
    case newerFormat(file: String, found: Int, supported: Int)
    /// The model did not load, or failed its golden case.
    case modelFailed(reason: String)
    /// The download could not be saved, such as on a full disk.
    case storageFailed(reason: String)
}

extension UpdateError: LocalizedError, CustomStringConvertible {
    public var errorDescription: String? { description }

    public var description: String {
        switch self {
        case .invalidArgument(let reason):
            reason
        case .cryptoKitUnavailable:
            "CryptoKit is not available on this system, so no signature can be checked. "
                + "Run on iOS or macOS."
        case .downloadFailed(let file, let reason):
            "\(file) could not be downloaded: \(reason)"
        case .tooLarge(let file, let limit):
            "The server sent more than \(limit) bytes for \(file). Check the address."
        case .damagedFile(let file):
            "The server's \(file) is not what pocketmt published. "
                + "Check the address, or run `pocketmt releases publish`."
        case .untrustedSignature:
            "The update is not signed with a key that this app trusts."
        case .otherProject(let found, let expected):
            "The update is for \(found), not \(expected). Check the address."
        case .replayed(let sequence, let accepted):
            "The server's announcement (\(sequence)) is older than the last one (\(accepted)). "
                + "A cache may be out of date."
        case .olderThanBuiltIn(let release, let builtIn):
            "The server announces release \(release), from before the app's own release "
                + "\(builtIn). Run `pocketmt releases publish`."
        case .newerFormat(let file, let found, let supported):
            "The update's \(file) has format version \(found), and this PocketMT reads up to "
                + "\(supported). Update the PocketMT package in the app."
        case .modelFailed(let reason):
            "The downloaded model does not work here: \(reason)"
        case .storageFailed(let reason):
            "The update could not be saved: \(reason)"
        }
    }
}
