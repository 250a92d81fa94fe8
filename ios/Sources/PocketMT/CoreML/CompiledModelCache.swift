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

        private static let day: TimeInterval = 24 * 3600
        private static let maxIdleTime = 30 * day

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
            if Self.idleTime(of: url) > Self.day {
                try? FileManager.default.setAttributes(
                    [.modificationDate: Date()], ofItemAtPath: url.path)
            }
            return try? FolderLock(url, .shared)
        }

        /// Removes what has not been loaded for a month, such as an earlier app version's models.
        func removeIdle() {
            for url in folder.children where Self.idleTime(of: url) > Self.maxIdleTime {
                FolderLock.removeUnlessHeld(url)
            }
        }

        /// Removes what was compiled from a model folder, unless one of `others` has the same.
        func remove(modelsOf model: URL, keeping others: [URL]) {
            func compiled(_ url: URL) -> [URL] {
                guard let checked = try? ModelFolder(url) else { return [] }
                return [checked.encoder, checked.decoder].map(location)
            }
            Set(compiled(model)).subtracting(others.flatMap(compiled))
                .forEach { FolderLock.removeUnlessHeld($0) }
        }

        private static func idleTime(of url: URL) -> TimeInterval {
            let attributes = try? FileManager.default.attributesOfItem(atPath: url.path)
            return -((attributes?[.modificationDate] as? Date)?.timeIntervalSinceNow ?? 0)
        }
    }
#endif
