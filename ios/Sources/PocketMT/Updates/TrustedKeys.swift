import Foundation

#if canImport(CryptoKit)
    import CryptoKit
#endif

/// The Ed25519 public keys that an app accepts announcements from.
struct TrustedKeys {
    private let keys: [Data]

    /// Each is in Base64, as `pocketmt releases keygen` prints it.
    init(_ encoded: [String]) throws {
        keys = encoded.compactMap {
            Data(base64Encoded: $0.trimmingCharacters(in: .whitespacesAndNewlines))
        }
        guard !keys.isEmpty, keys.count == encoded.count, keys.allSatisfy({ $0.count == 32 }) else {
            throw UpdateError.invalidArgument(
                reason: "Give one or more public keys, each the 44 characters that "
                    + "`pocketmt releases public-key` prints.")
        }
    }

    /// Whether any of the keys made any of the signatures.
    func signed(_ message: Data, signatures: [Data]) throws -> Bool {
        #if canImport(CryptoKit)
            keys.compactMap { try? Curve25519.Signing.PublicKey(rawRepresentation: $0) }
                .contains { key in signatures.contains { key.isValidSignature($0, for: message) } }
        #else
            throw UpdateError.cryptoKitUnavailable
        #endif
    }
}
