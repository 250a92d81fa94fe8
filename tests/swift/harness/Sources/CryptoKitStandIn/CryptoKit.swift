// A TEST-ONLY STAND-IN, not Apple's CryptoKit. It has the documented signatures that the package
// uses, and the work is done by the system's OpenSSL.
import Foundation

private typealias Bytes = UnsafePointer<UInt8>?
private typealias Object = OpaquePointer?

nonisolated(unsafe) private let libcrypto = dlopen("libcrypto.so.3", RTLD_NOW)!

private func function<Function>(_ name: String, _ type: Function.Type) -> Function {
    unsafeBitCast(dlsym(libcrypto, name)!, to: type)
}

public enum CryptoKitError: Error { case incorrectKeySize }

public struct SHA256Digest: Sequence {
    fileprivate var bytes = [UInt8](repeating: 0, count: 32)

    public func makeIterator() -> Array<UInt8>.Iterator { bytes.makeIterator() }
}

public struct SHA256 {
    public static func hash<D: DataProtocol>(data: D) -> SHA256Digest {
        let hash = function(
            "SHA256", (@convention(c) (Bytes, Int, UnsafeMutablePointer<UInt8>) -> Bytes).self)
        var digest = SHA256Digest()
        _ = hash(Array(data), data.count, &digest.bytes)
        return digest
    }
}

public enum Curve25519 {
    public enum Signing {
        public struct PublicKey {
            private let bytes: [UInt8]

            public init<D: ContiguousBytes>(rawRepresentation: D) throws {
                bytes = rawRepresentation.withUnsafeBytes { Array($0) }
                guard bytes.count == 32 else { throw CryptoKitError.incorrectKeySize }
            }

            public func isValidSignature<S: DataProtocol, D: DataProtocol>(
                _ signature: S, for data: D
            ) -> Bool {
                verifyEd25519(key: bytes, signature: Array(signature), message: Array(data))
            }
        }
    }
}

private func verifyEd25519(key: [UInt8], signature: [UInt8], message: [UInt8]) -> Bool {
    let newKey = function(
        "EVP_PKEY_new_raw_public_key_ex",
        (@convention(c) (Object, UnsafePointer<CChar>, Object, Bytes, Int) -> Object).self)
    let newContext = function("EVP_MD_CTX_new", (@convention(c) () -> Object).self)
    let start = function(
        "EVP_DigestVerifyInit",
        (@convention(c) (Object, Object, Object, Object, Object) -> Int32).self)
    let verify = function(
        "EVP_DigestVerify", (@convention(c) (Object, Bytes, Int, Bytes, Int) -> Int32).self)

    let (publicKey, context) = (newKey(nil, "ED25519", nil, key, key.count), newContext())
    defer {
        function("EVP_MD_CTX_free", (@convention(c) (Object) -> Void).self)(context)
        function("EVP_PKEY_free", (@convention(c) (Object) -> Void).self)(publicKey)
    }
    precondition(start(context, nil, nil, nil, publicKey) == 1)
    return verify(context, signature, signature.count, message, message.count) == 1
}
