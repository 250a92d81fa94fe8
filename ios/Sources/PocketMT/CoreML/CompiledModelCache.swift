#if canImport(CoreML)
    import CoreML
    import Foundation

    /// Compiled models, kept by their package's digest so that each is compiled once.
    struct CompiledModelCache {
        /// Caches is left out of backups, and the system may empty it.
        static var standard: CompiledModelCache {
            let files = FileManager.default
            let caches = files.urls(for: .cachesDirectory, in: .userDomainMask).first
            return Self(
                folder: (caches ?? files.temporaryDirectory).appendingPathComponent("PocketMT"))
        }

        private static let maxIdleDays = 30
        private static var today: Int { Int(Date().timeIntervalSince1970 / 86400) }

        let folder: URL

        func location(of package: ModelPackage) -> URL {
            folder.appendingPathComponent(package.digest + ".mlmodelc", isDirectory: true)
        }

        /// Leaves a whole compiled model at the package's location.
        func compile(_ package: ModelPackage) async throws {
            let files = FileManager.default
            let destination = location(of: package)
            try files.createDirectory(at: folder, withIntermediateDirectories: true)
            removeIdle()

            // The compiler gets a copy. Its output is named after its input, so a name of its own
            // keeps two compilations apart, and the checked files stay as they are.
            let name = UUID().uuidString
            let copy = files.temporaryDirectory.appendingPathComponent(name + ".mlpackage")
            defer { try? files.removeItem(at: copy) }
            try files.copyItem(at: package.url.resolvingSymlinksInPath(), to: copy)
            let compiled = try await MLModel.compileModel(at: copy)
            defer { try? files.removeItem(at: compiled) }

            // A move between volumes is a slow copy, so only the last rename makes it visible.
            let staged = folder.appendingPathComponent(name)
            defer { try? files.removeItem(at: staged) }
            try files.moveItem(at: compiled, to: staged)
            do {
                try files.moveItem(at: staged, to: destination)
            } catch  where destination.exists {
                // Another translator finished compiling the same package first.
            }
        }

        /// Keeps a compiled model from being removed while the lock lives, and notes its use.
        func hold(_ package: ModelPackage) -> FolderLock? {
            let url = location(of: package)
            changeLastUse { $0[url.lastPathComponent] = Self.today }
            return try? FolderLock(url, .shared)
        }

        /// Removes what has not been loaded for a month, such as an earlier app version's models.
        func removeIdle() {
            changeLastUse { days in
                let known = days
                days = [:]
                for url in folder.children where Self.isOwn(url) {
                    let day = known[url.lastPathComponent] ?? Self.today
                    if Self.today - day > Self.maxIdleDays { FolderLock.removeUnlessHeld(url) }
                    if url.exists { days[url.lastPathComponent] = day }
                }
            }
        }

        /// Removes what was compiled from a model folder, unless one of `others` has the same.
        func remove(modelsOf model: URL, keeping others: [URL]) {
            func compiled(_ url: URL) -> [URL] {
                guard let checked = try? ModelFolder(url) else { return [] }
                return [checked.encoder, checked.decoder].map(location)
            }
            for url in Set(compiled(model)).subtracting(others.flatMap(compiled)) {
                FolderLock.removeUnlessHeld(url)
            }
        }

        /// Whether `compile` made it. The app, or another program, may keep files here too.
        private static func isOwn(_ url: URL) -> Bool {
            let name = url.deletingPathExtension().lastPathComponent
            let isDigest = name.count == 64 && name.allSatisfy(\.isHexDigit)
            return UUID(uuidString: url.lastPathComponent) != nil
                || (isDigest && url.pathExtension == "mlmodelc")
        }

        /// The day on which each entry was last loaded, or first seen. File dates would do, but an
        /// app that reads them must declare it in its privacy manifest.
        private var index: URL { folder.appendingPathComponent("last-use.json") }

        /// A change that is lost, in a race or on a full disk, costs at most one compilation.
        private func changeLastUse(_ change: (inout [String: Int]) -> Void) {
            let stored = try? JSONDecoder().decode(
                [String: Int].self, from: Data(contentsOf: index))
            var days = stored ?? [:]
            change(&days)
            if days != stored { try? JSONEncoder().encode(days).write(to: index, options: .atomic) }
        }
    }
#endif
