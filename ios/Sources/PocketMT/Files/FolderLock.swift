import Foundation

/// An advisory lock on a folder, between tasks and processes alike. It lasts as long as this object,
/// and the system drops it if the process is killed.
final class FolderLock: Sendable {
    enum Mode { case shared, exclusive }

    private static let keptGuard = NSLock()
    nonisolated(unsafe) private static var kept: [URL: FolderLock] = [:]

    let url: URL
    private let descriptor: Int32

    /// Nil if another lock is in the way.
    init?(_ url: URL, _ mode: Mode) throws {
        let descriptor = open(url.path, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw POSIXError(.init(rawValue: errno) ?? .EIO) }
        guard flock(descriptor, (mode == .shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 else {
            let code = errno
            close(descriptor)
            if code == EWOULDBLOCK { return nil }
            throw POSIXError(.init(rawValue: code) ?? .EIO)
        }
        self.url = url
        self.descriptor = descriptor
    }

    deinit {
        // Closing is not enough while a child process that is starting shares the descriptor.
        _ = flock(descriptor, LOCK_UN)
        close(descriptor)
    }

    /// Holds the lock until the process ends, and gives its folder.
    func keepUntilExit() -> URL {
        Self.keptGuard.withLock { Self.kept[url] = self }
        return url
    }

    /// Waits for an exclusive lock. It polls, so that it blocks no thread and can be cancelled.
    static func acquire(_ url: URL) async throws -> FolderLock {
        while true {
            if let lock = try FolderLock(url, .exclusive) { return lock }
            try await Task.sleep(for: .milliseconds(100))
        }
    }

    /// Removes a folder that nobody has locked, after `prepare`. What fails is left for next time.
    static func removeUnlessHeld(_ url: URL, prepare: () -> Void = {}) {
        guard let lock = try? FolderLock(url, .exclusive) else { return }
        withExtendedLifetime(lock) {
            prepare()
            try? FileManager.default.removeItem(at: url)
        }
    }
}
