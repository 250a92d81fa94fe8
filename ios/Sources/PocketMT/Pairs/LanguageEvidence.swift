extension TextContract {
    private static let enoughText = 2000

    /// How much a text speaks for this model's source language, and for its target language. Above
    /// 0 is in favour, and different models' numbers can be compared. Format 1 gives 0.
    func languageEvidence(in text: [CodePoint]) -> (source: Int, target: Int) {
        guard let words, let detector, let markup else { return (0, 0) }
        var found: [[CodePoint]] = []
        var foreignLetters = 0
        for run in markup.scan(Array(text.prefix(Self.enoughText)), isFragment: false) {
            var line = normalisation.normalise(run.text)
            for item in items(in: line) where item.kind != .guess && item.kind != .term {
                if item.kind == .foreign { foreignLetters += item.range.count }
                for at in item.range { line[at] = .space }
            }
            found += words.words(in: line)
        }
        let evidence = detector.evidence(found)
        return (evidence.source - foreignLetters, evidence.target - foreignLetters)
    }
}
