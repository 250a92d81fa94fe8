// A TEST-ONLY STAND-IN, not Apple's SwiftUI. It has the documented signatures that the guide's
// examples use, so that they can be compiled on Linux. It draws nothing.
@_exported import Foundation

@MainActor @preconcurrency public protocol View {
    associatedtype Body: View
    @ViewBuilder var body: Body { get }
}

extension Never: View {
    public var body: Never { fatalError("The stand-in draws nothing.") }
}

extension View where Body == Never {
    public var body: Never { fatalError("The stand-in draws nothing.") }
}

@MainActor @resultBuilder public struct ViewBuilder {
    public static func buildBlock<Content: View>(_ content: Content) -> Content { content }

    public static func buildBlock<A: View, B: View>(_ a: A, _ b: B) -> TupleView<(A, B)> {
        TupleView()
    }
}

public struct TupleView<Views>: View {
    public typealias Body = Never
}

public struct Text: View {
    public typealias Body = Never

    public init(_ content: some StringProtocol) {}
    public init(verbatim content: String) {}
}

public enum HorizontalAlignment { case leading, center, trailing }
public enum HierarchicalShapeStyle { case primary, secondary }

public struct VStack<Content: View>: View {
    public typealias Body = Never

    public init(
        alignment: HorizontalAlignment = .center, spacing: CGFloat? = nil,
        @ViewBuilder content: () -> Content
    ) {}
}

extension View {
    public func foregroundStyle(_ style: HierarchicalShapeStyle) -> some View { self }

    public func task(
        id value: some Equatable,
        @_inheritActorContext _ action: @escaping @Sendable () async -> Void
    ) -> some View { self }
}

@propertyWrapper public struct State<Value> {
    private let value: Value

    public init(wrappedValue: Value) { value = wrappedValue }

    public var wrappedValue: Value {
        get { value }
        nonmutating set {}
    }
}
