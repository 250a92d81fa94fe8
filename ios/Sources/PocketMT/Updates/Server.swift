import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

/// The web address of a `release.publish` destination. Nothing else in this package uses the network.
struct Server {
    private let address: URL

    init(_ address: URL) throws {
        guard ["http", "https"].contains(address.scheme?.lowercased()), address.host != nil else {
            throw UpdateError.invalidArgument(
                reason: "Give the https:// address of the folder that holds update.json.")
        }
        self.address = address
    }

    /// Passes a file to `receive` piece by piece, and stops as soon as it exceeds `limit` bytes.
    /// Errors call it `name`.
    func download(
        _ path: String, name: String, limit: Int, receive: (Data) throws -> Void
    ) async throws {
        try Task.checkCancellation()
        let configuration = URLSessionConfiguration.ephemeral
        configuration.requestCachePolicy = .reloadIgnoringLocalCacheData
        // The default is a week, for which a server that trickles could hold up other updates.
        configuration.timeoutIntervalForResource = 3600

        let url = address.appendingPathComponent(path)
        let (pieces, output) = AsyncThrowingStream<Data, any Error>.makeStream()
        let transfer = Transfer(url: url, name: name, limit: limit, output: output)
        let session = URLSession(
            configuration: configuration, delegate: transfer, delegateQueue: nil)
        defer { session.invalidateAndCancel() }
        session.dataTask(with: url).resume()
        for try await piece in pieces { try receive(piece) }
        // Cancellation ends the stream as if the file were complete.
        try Task.checkCancellation()
    }
}

/// One download. Its session calls it on one serial queue.
private final class Transfer: NSObject, URLSessionDataDelegate, @unchecked Sendable {
    private let url: URL
    private let name: String
    private let limit: Int
    private let output: AsyncThrowingStream<Data, any Error>.Continuation
    private var received = 0

    init(
        url: URL, name: String, limit: Int,
        output: AsyncThrowingStream<Data, any Error>.Continuation
    ) {
        self.url = url
        self.name = name
        self.limit = limit
        self.output = output
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask,
        willPerformHTTPRedirection response: HTTPURLResponse, newRequest request: URLRequest,
        completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        if request.url.map(Self.origin) == Self.origin(of: url) {
            completionHandler(request)
        } else {
            output.finish(throwing: failure("the server redirected to another host."))
            completionHandler(nil)
        }
    }

    func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        // Counted here, since a header may lie and a compressed reply grows.
        received += data.count
        if let refusal = refusal(in: dataTask.response) {
            output.finish(throwing: refusal)
        } else if received > limit {
            output.finish(throwing: UpdateError.tooLarge(file: name, limit: limit))
        } else {
            output.yield(data)
        }
    }

    func urlSession(
        _ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?
    ) {
        output.finish(
            throwing: error.map { failure($0.localizedDescription) } ?? refusal(in: task.response))
    }

    private func refusal(in response: URLResponse?) -> UpdateError? {
        let status = (response as? HTTPURLResponse)?.statusCode ?? 0
        return status == 200 ? nil : failure("the server answered HTTP \(status) for \(url.path).")
    }

    private func failure(_ reason: String) -> UpdateError {
        .downloadFailed(file: name, reason: reason)
    }

    private static func origin(of url: URL) -> String {
        let scheme = url.scheme?.lowercased() ?? ""
        let port = url.port ?? (scheme == "https" ? 443 : 80)
        return "\(scheme)://\(url.host?.lowercased() ?? ""):\(port)"
    }
}
