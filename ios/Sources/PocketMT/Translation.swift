/// A translation of a whole text.
public struct Translation: Hashable, Sendable {
    /// A reason not to show a translation.
    public enum Warning: String, CaseIterable, Sendable {
        /// A sentence is already in the target language, and was left as it came.
        case targetLanguage = "target_language"
        /// A sentence is in another language, and was left as it came.
        case otherLanguage = "other_language"
        case lowConfidence = "low_confidence"
        /// The bundle is too old to have a model of confidence.
        case uncalibrated
        /// An unknown word was kept, in case it is a name.
        case unknownWord = "unknown_word"
        /// A name, number or other item may be out of place.
        case itemMisplaced = "item_misplaced"
        /// The model wrote or dropped digits, or a currency sign.
        case numberChanged = "number_changed"
        /// A link or emphasis may be around the wrong words.
        case markupMoved = "markup_moved"
        case truncated
    }

    public let text: String
    /// Length-normalised log probability, summed over the sentences. Nearer zero is likelier.
    public let score: Double
    /// A sentence was too much for the model, so it was translated in parts.
    public let wasSplit: Bool
    /// The output reached the length limit, so its end may be missing.
    public let wasTruncated: Bool
    /// From 0 to 1: how likely its weakest sentence is to be good.
    public let confidence: Double
    public let warnings: [Warning]
    /// Whether it has no warning. If not, show the original.
    public var reliable: Bool { warnings.isEmpty }
    /// The third language that it went through, if no model translates the pair directly.
    public let pivotLanguage: String?

    public init(
        text: String, score: Double = 0, wasSplit: Bool = false, wasTruncated: Bool = false,
        confidence: Double = 1, warnings: [Warning] = [], pivotLanguage: String? = nil
    ) {
        self.text = text
        self.score = score
        self.wasSplit = wasSplit
        self.wasTruncated = wasTruncated
        self.confidence = confidence
        self.warnings = warnings
        self.pivotLanguage = pivotLanguage
    }
}
