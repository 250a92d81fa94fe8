import Foundation

/// What a ``Translator`` throws, apart from `CancellationError`.
public enum TranslatorError: Error, Equatable, Sendable {
    /// A file that the bundle needs is not there.
    case missingFile(URL)
    /// A file was changed, was cut short, or cannot be read.
    case damagedFile(URL, reason: String)
    /// A later pocketmt wrote the bundle.
    case newerFormat(URL, found: Int, supported: Int)
    /// This system has no Core ML.
    case coreMLUnavailable
    /// A model could not be compiled, loaded or run.
    case modelFailed(reason: String)
    /// A beam width or a count is out of range, or no model translates the languages.
    case invalidArgument(reason: String)
}

extension TranslatorError: LocalizedError, CustomStringConvertible {
    public var errorDescription: String? { description }

    public var description: String {
        switch self {
        case .missingFile(let url):
            "\(url.path) is missing. Give the folder of a whole, unzipped pocketmt bundle."
        case .damagedFile(let url, let reason):
            "\(url.path) is damaged: \(reason). Get the bundle again."
        case .newerFormat(let url, let found, let supported):
            "\(url.path) has format version \(found), and this PocketMT reads up to \(supported). "
                + "Update the PocketMT package in the app."
        case .coreMLUnavailable:
            "Core ML is not available on this system. Run on iOS or macOS, or supply a NeuralNetwork."
        case .modelFailed(let reason):
            "The model failed: \(reason). Check the bundle with `swift test` on a Mac."
        case .invalidArgument(let reason):
            reason
        }
    }
}
