// A TEST-ONLY STAND-IN, not Apple's SwiftUI. It has the documented signatures that the guide and
// the example app use, so that they can be compiled on Linux. It draws nothing.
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

    public static func buildBlock<each Content: View>(_ content: repeat each Content)
        -> TupleView<(repeat each Content)>
    { TupleView() }

    public static func buildIf<Content: View>(_ content: Content?) -> Content? { content }
    public static func buildEither<A: View, B: View>(first: A) -> TupleView<(A, B)> { TupleView() }
    public static func buildEither<A: View, B: View>(second: B) -> TupleView<(A, B)> { TupleView() }
}

public struct TupleView<Views>: View {
    public typealias Body = Never
}

extension Optional: View where Wrapped: View {
    public typealias Body = Never
}

public struct Button: View {
    public typealias Body = Never

    public init(_ title: String, action: @escaping @MainActor () -> Void) {}
}

public struct List<Content: View>: View {
    public typealias Body = Never

    public init(@ViewBuilder content: () -> Content) {}
}

public struct ForEach<Data: RandomAccessCollection, Content: View>: View
where Data.Element: Identifiable {
    public typealias Body = Never

    public init(_ data: Data, @ViewBuilder content: @escaping (Data.Element) -> Content) {}
}

public struct Text: View {
    public typealias Body = Never

    public init(_ content: some StringProtocol) {}
    public init(verbatim content: String) {}
}

public enum Font { case caption }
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

    public func font(_ font: Font?) -> some View { self }

    public func task(@_inheritActorContext _ action: @escaping @Sendable () async -> Void)
        -> some View
    { self }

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

public protocol Scene {}

public struct WindowGroup<Content: View>: Scene {
    @MainActor public init(@ViewBuilder content: () -> Content) {}
}

@MainActor public protocol App {
    associatedtype Body: Scene
    var body: Body { get }
}

extension App {
    public static func main() {}
}

public protocol ObservableObject: AnyObject {}

public struct ObservableObjectPublisher {
    public func send() {}
}

extension ObservableObject {
    public var objectWillChange: ObservableObjectPublisher { ObservableObjectPublisher() }
}

@MainActor @propertyWrapper public struct StateObject<Object: ObservableObject> {
    public let wrappedValue: Object

    public init(wrappedValue: @autoclosure @escaping () -> Object) {
        self.wrappedValue = wrappedValue()
    }
}

// Dispatch has memory pressure only on Apple's systems.
extension DispatchSource {
    public enum MemoryPressureEvent { case warning, critical }

    public static func makeMemoryPressureSource(
        eventMask: Set<MemoryPressureEvent>, queue: DispatchQueue?
    ) -> any DispatchSourceProtocol { makeUserDataAddSource(queue: queue) }
}
