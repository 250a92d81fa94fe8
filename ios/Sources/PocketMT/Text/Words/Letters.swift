/// What a word model needs to know of Unicode, from the bundle's own tables.
struct Letters {
    struct Rules: Decodable {
        /// What words are made of, digits included.
        let letters: Ranges
        /// Scripts that put no space between words, so that each character is taken for one.
        let unspaced: Ranges
        let punctuation: Ranges
        let unaccented: CharacterMap
    }

    let rules: Rules
    let capitals: Capitals

    func lower(_ word: [CodePoint]) -> [CodePoint] { capitals.toSmall.apply(to: word) }

    /// Without capitals, accents and curly apostrophes.
    func fold(_ word: [CodePoint]) -> [CodePoint] { rules.unaccented.apply(to: lower(word)) }

    /// Or a number; not punctuation or a symbol.
    func isWord(_ token: [CodePoint]) -> Bool {
        guard let start = token.first else { return false }
        return rules.letters.contains(start) || rules.unspaced.contains(start) || start.isItemMark
    }

    /// All small letters, so neither a name nor a number.
    func isPlain(_ word: [CodePoint]) -> Bool {
        word.allSatisfy {
            (rules.letters.contains($0) || $0.isApostrophe) && !$0.isDigit
                && !capitals.toSmall.changes($0)
        }
    }

    func hasCapital(_ word: some Collection<CodePoint>) -> Bool {
        word.first.map(capitals.toSmall.changes) ?? false
    }

    func capitalised(_ word: [CodePoint]) -> [CodePoint] {
        capitals.toCapital.apply(to: Array(word.prefix(1))) + word.dropFirst()
    }

    func uncapitalised(_ word: [CodePoint]) -> [CodePoint] {
        lower(Array(word.prefix(1))) + word.dropFirst()
    }
}

extension CodePoint {
    var isApostrophe: Bool { self == 0x27 || self == 0x2019 }
    /// The mark of a protected item, which is a word of its own.
    var isItemMark: Bool { (0xFDD0...0xFDEF).contains(self) }
}
