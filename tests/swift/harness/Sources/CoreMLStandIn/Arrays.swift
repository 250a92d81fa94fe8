// A TEST-ONLY STAND-IN, not Apple's Core ML. It has the documented signatures that the adapter
// uses. What is not Apple's has "standIn" in its name.
import Foundation

public enum MLMultiArrayDataType: Sendable { case double, float32, float16, int32 }

public protocol MLShapedArrayScalar {
    static var multiArrayDataType: MLMultiArrayDataType { get }
}

extension Float: MLShapedArrayScalar {
    public static var multiArrayDataType: MLMultiArrayDataType { .float32 }
}

extension Int32: MLShapedArrayScalar {
    public static var multiArrayDataType: MLMultiArrayDataType { .int32 }
}

/// Every array is padded, and the gaps read as NaN, so code that ignores strides fails.
open class MLMultiArray: NSObject {
    public let shape: [NSNumber]
    public let strides: [NSNumber]
    public let dataType: MLMultiArrayDataType
    public var count: Int { shape.reduce(1) { $0 * $1.intValue } }
    private let storage: UnsafeMutableRawBufferPointer

    public convenience init(shape: [NSNumber], dataType: MLMultiArrayDataType) throws {
        let sizes = shape.map(\.intValue)
        var strides = [1]
        for size in sizes.dropFirst().reversed() { strides.insert(strides[0] * size + 3, at: 0) }
        self.init(standInShape: sizes, strides: strides, dataType: dataType)
    }

    public init(standInShape shape: [Int], strides: [Int], dataType: MLMultiArrayDataType) {
        self.shape = shape.map { NSNumber(value: $0) }
        self.strides = strides.map { NSNumber(value: $0) }
        self.dataType = dataType
        let length = zip(shape, strides).reduce(1) { $0 + ($1.0 - 1) * $1.1 }
        storage = .allocate(byteCount: 4 * length, alignment: 4)
        storage.initializeMemory(as: UInt8.self, repeating: 0xFF)
    }

    deinit { storage.deallocate() }

    public func withUnsafeBufferPointer<S: MLShapedArrayScalar, R>(
        ofType type: S.Type, _ body: (UnsafeBufferPointer<S>) throws -> R
    ) rethrows -> R {
        try withUnsafeMutableBufferPointer(ofType: type) { buffer, _ in try body(.init(buffer)) }
    }

    public func withUnsafeMutableBufferPointer<S: MLShapedArrayScalar, R>(
        ofType type: S.Type, _ body: (UnsafeMutableBufferPointer<S>, [Int]) throws -> R
    ) rethrows -> R {
        precondition(S.multiArrayDataType == dataType)
        return try body(storage.bindMemory(to: type), strides.map(\.intValue))
    }

    /// The whole buffer, gaps and all.
    var standInBytes: Data {
        get { Data(storage) }
        set { newValue.withUnsafeBytes { storage.copyMemory(from: $0) } }
    }
}

open class MLFeatureValue: NSObject {
    public let multiArrayValue: MLMultiArray?

    public init(multiArray value: MLMultiArray) { multiArrayValue = value }
}

public protocol MLFeatureProvider: AnyObject {
    var featureNames: Set<String> { get }
    func featureValue(for featureName: String) -> MLFeatureValue?
}

open class MLDictionaryFeatureProvider: NSObject, MLFeatureProvider {
    public let dictionary: [String: MLFeatureValue]
    public var featureNames: Set<String> { Set(dictionary.keys) }

    public init(dictionary: [String: Any]) throws {
        self.dictionary = dictionary.compactMapValues { $0 as? MLFeatureValue }
    }

    public func featureValue(for featureName: String) -> MLFeatureValue? { dictionary[featureName] }
}
