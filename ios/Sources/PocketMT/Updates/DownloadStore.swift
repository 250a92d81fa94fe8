import Foundation

/// One project's downloads on the device: a folder for each model, and the last accepted update.json.
///
/// That file is the only state, so replacing it switches models in one step. Its signature is checked
/// on each reading, so an app version that drops a leaked key also drops what the key signed.
struct DownloadStore {
    let folder: URL
    let keys: TrustedKeys
    let builtIn: (url: URL, release: Int?)?

    /// Out of Caches, which the system may empty.
    static var standardDirectory: URL {
        let files = FileManager.default
        let support = files.urls(for: .applicationSupportDirectory, in: .userDomainMask).first
        // Apps outside the macOS sandbox share Application Support.
        let app = Bundle.main.bundleIdentifier ?? ProcessInfo.processInfo.processName
        return (support ?? files.temporaryDirectory).appendingPathComponent(app + "/PocketMT")
    }

    private var record: URL { folder.appendingPathComponent(Announcement.fileName) }

    /// A whole download that has not passed its golden case. It is never used to translate, and is
    /// kept so that the next check can try it again without downloading it again.
    var pending: URL { folder.appendingPathComponent("pending", isDirectory: true) }

    /// Waits for any other update of this project to end.
    func lock() async throws -> FolderLock {
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        var values = URLResourceValues()
        values.isExcludedFromBackup = true
        var url = folder
        try url.setResourceValues(values)
        return try await FolderLock.acquire(folder)
    }

    /// Throws if the file cannot be read for now, as before a device's first unlock.
    func accepted() throws -> Announcement? {
        guard record.exists else { return nil }
        let data = try Data(contentsOf: record)
        return try? Announcement(signed: data, by: keys)
    }

    func accept(_ signed: Data) throws {
        if (try? Data(contentsOf: record)) != signed {
            try signed.write(to: record, options: .atomic)
        }
    }

    /// Where an announcement's model belongs, or nil if the built-in one is to be used instead.
    func location(of announcement: Announcement?) -> URL? {
        guard let announcement, announcement.supersedes(builtIn: builtIn?.release) else {
            return nil
        }
        let content = sha256(Data(announcement.files.map(\.digest).joined().utf8))
        return folder.appendingPathComponent(
            "\(announcement.release)-\(content.prefix(16))", isDirectory: true)
    }

    /// The download to use, which is not removed while the lock lives.
    func holdCurrent() -> FolderLock? {
        guard let url = location(of: try? accepted()) else { return nil }
        let lock = try? FolderLock(url, .shared)
        // An update may have replaced and removed it meanwhile.
        return url == location(of: try? accepted()) ? lock : holdCurrent()
    }

    /// A name for a folder that `removeUnused` takes.
    func scratch() -> URL { folder.appendingPathComponent(UUID().uuidString, isDirectory: true) }

    /// Leaves the pending download to `removeUnused`. The caller holds `lock()`.
    func discardPending() throws {
        if pending.exists { try FileManager.default.moveItem(at: pending, to: scratch()) }
    }

    func removeUnusedUnlessBusy() {
        guard let lock = try? FolderLock(folder, .exclusive) else { return }
        withExtendedLifetime(lock) { removeUnused() }
    }

    /// Removes other downloads, whole or not, and their compiled models. The caller holds `lock()`.
    func removeUnused() {
        let current: URL?
        do { current = location(of: try accepted()) } catch { return }
        let kept = [record, pending, current].map { $0?.lastPathComponent }
        for url in folder.children where !kept.contains(url.lastPathComponent) {
            FolderLock.removeUnlessHeld(url) {
                #if canImport(CoreML)
                    CompiledModelCache.standard.remove(
                        modelsOf: url, keeping: [current, pending, builtIn?.url].compactMap { $0 })
                #endif
            }
        }
        #if canImport(CoreML)
            CompiledModelCache.standard.removeIdle()
        #endif
    }
}
