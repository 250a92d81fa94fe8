/// The translations of many texts, in order. Nothing is translated ahead, so leaving the loop stops
/// the work. Cancelling the task throws `CancellationError` at the next token.
public struct TranslationBatch: AsyncSequence, Sendable {
    public struct Element: Hashable, Sendable {
        /// The text's position in the batch, from 0.
        public let index: Int
        public let source: String
        public let translation: Translation
    }

    public struct AsyncIterator: AsyncIteratorProtocol, Sendable {
        let batch: TranslationBatch
        var remaining: Range<Int>

        public mutating func next() async throws -> Element? {
            guard let index = remaining.popFirst() else { return nil }
            let source = batch.texts[index]
            do {
                let translation = try await batch.translator.translate(source, beam: batch.beam)
                return Element(index: index, source: source, translation: translation)
            } catch {
                // An asynchronous sequence ends at its first error.
                remaining = 0..<0
                throw error
            }
        }
    }

    let translator: Translator
    let texts: [String]
    let beam: Int?

    public func makeAsyncIterator() -> AsyncIterator {
        AsyncIterator(batch: self, remaining: texts.indices)
    }
}
