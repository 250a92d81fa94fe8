/// A translation of a whole text.
public struct Translation: Hashable, Sendable {
    public let text: String
    /// Length-normalised log probability, summed over the sentences. Nearer zero is likelier.
    public let score: Double
    /// A sentence was too long for the model, so it was translated in parts.
    public let wasSplit: Bool
    /// The output reached the length limit, so its end may be missing.
    public let wasTruncated: Bool

    public init(
        text: String, score: Double = 0, wasSplit: Bool = false, wasTruncated: Bool = false
    ) {
        self.text = text
        self.score = score
        self.wasSplit = wasSplit
        self.wasTruncated = wasTruncated
    }
}
