import Foundation

#if canImport(CryptoKit)
    import CryptoKit

    private func digestBytes(_ data: Data) -> [UInt8] { Array(SHA256.hash(data: data)) }
#else
    // Elsewhere Foundation has no SHA-256, and this package takes no dependencies. See FIPS 180-4.

    /// The first 32 bits after the point, of a root of each of the first primes.
    private func constants(count: Int, root: (Double) -> Double) -> [UInt32] {
        let primes = (2...).lazy.filter { number in (2..<number).allSatisfy { number % $0 != 0 } }
        return primes.prefix(count).map { Double($0) }.map(root).map {
            UInt32(($0 - $0.rounded(.down)) * 0x1p32)
        }
    }

    private let initialHash = constants(count: 8) { $0.squareRoot() }
    private let roundConstants = constants(count: 64) { cbrt($0) }

    private func rotated(_ word: UInt32, _ bits: UInt32) -> UInt32 {
        word &>> bits | word &<< (32 - bits)
    }

    private func digestBytes(_ data: Data) -> [UInt8] {
        var message = Array(data) + [0x80]
        message += repeatElement(0, count: (120 - message.count % 64) % 64)
        message += withUnsafeBytes(of: UInt64(data.count * 8).bigEndian) { Array($0) }
        var hash = initialHash
        for start in stride(from: 0, to: message.count, by: 64) {
            let block = message[start..<start + 64].withUnsafeBytes { bytes in
                (0..<16).map { bytes.loadUnaligned(fromByteOffset: 4 * $0, as: UInt32.self) }
            }
            hash = compress(hash, block: block.map { UInt32(bigEndian: $0) })
        }
        return hash.flatMap { word in withUnsafeBytes(of: word.bigEndian) { Array($0) } }
    }

    private func compress(_ hash: [UInt32], block: [UInt32]) -> [UInt32] {
        var words = block
        while words.count < 64 {
            let at = words.count
            let (far, near) = (words[at - 15], words[at - 2])
            let first = rotated(far, 7) ^ rotated(far, 18) ^ (far &>> 3)
            let second = rotated(near, 17) ^ rotated(near, 19) ^ (near &>> 10)
            words.append(words[at - 16] &+ first &+ words[at - 7] &+ second)
        }
        var (a, b, c, d) = (hash[0], hash[1], hash[2], hash[3])
        var (e, f, g, h) = (hash[4], hash[5], hash[6], hash[7])
        for (word, constant) in zip(words, roundConstants) {
            let choice = (e & f) ^ (~e & g)
            let majority = (a & b) ^ (a & c) ^ (b & c)
            let mixedE = rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)
            let mixedA = rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)
            let sum = h &+ mixedE &+ choice &+ constant &+ word
            (h, g, f, e) = (g, f, e, d &+ sum)
            (d, c, b, a) = (c, b, a, sum &+ mixedA &+ majority)
        }
        return zip(hash, [a, b, c, d, e, f, g, h]).map { $0 &+ $1 }
    }
#endif

/// In lower-case hexadecimal.
func sha256(_ data: Data) -> String {
    digestBytes(data).map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined()
}
