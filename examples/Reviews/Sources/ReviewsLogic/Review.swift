import PocketMT

/// One row of the list.
public struct Review: Identifiable, Equatable, Sendable {
    public enum State: Equatable, Sendable {
        case original
        case translating
        case translated(Translation)
        case inReadersLanguage
        case noModel
        case failed(reason: String)
    }

    public let id: Int
    public let original: String
    public var state = State.original

    /// The original, unless there is a reliable translation.
    public var text: String { shownTranslation?.text ?? original }

    public var showsTranslation: Bool { shownTranslation != nil }

    /// A line to show under the text.
    public var note: String? {
        switch state {
        case .original: nil
        case .translating: "Translating…"
        case .translated(let translation):
            translation.reliable ? "Translated by machine" : "No reliable translation"
        case .inReadersLanguage: "Already in your language"
        case .noModel: "This language cannot be translated"
        case .failed(let reason): reason
        }
    }

    public var canTranslate: Bool {
        switch state {
        case .original, .failed: true
        default: false
        }
    }

    private var shownTranslation: Translation? {
        if case .translated(let translation) = state, translation.reliable {
            translation
        } else {
            nil
        }
    }
}
