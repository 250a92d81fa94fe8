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

        let folder: URL

        func location(of package: ModelPackage) -> URL {
            folder.appendingPathComponent(package.digest + ".mlmodelc", isDirectory: true)
        }

        /// Leaves a whole compiled model at the package's location.
        func compile(_ package: ModelPackage) async throws {
            let files = FileManager.default
            let destination = location(of: package)
            try files.createDirectory(at: folder, withIntermediateDirectories: true)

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
    }
#endif
