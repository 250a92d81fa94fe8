/// A sentence in capitals is translated in small letters, and its translation put in capitals.
struct Capitals: Decodable {
    private static let fewestCapitals = 2

    let toSmall: CharacterMap
    let toCapital: CharacterMap

    func capitalised(_ text: [CodePoint]) -> [CodePoint] {
        toCapital.apply(to: Array(text.prefix(1))) + text.dropFirst()
    }

    /// Letters without case rule it out, or an acronym in Chinese would count.
    func isShouted(_ text: [CodePoint]) -> Bool {
        let others = text.filter { !toSmall.changes($0) }
        return text.count - others.count >= Self.fewestCapitals && others.allSatisfy(\.isSign)
    }
}

extension CodePoint {
    /// A space, digit, mark or common symbol: not a letter of any script.
    var isSign: Bool {
        switch self {
        case 0x41...0x5A, 0x61...0x7A: return false
        case ..<0xC0, 0x2000...0x20CF, 0x3000...0x3004, 0xFDD0...0xFDEF: return true
        default: return false
        }
    }
}
