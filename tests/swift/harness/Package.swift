// swift-tools-version: 6.0
import PackageDescription

// Laid over a copy of a bundle. A target named CoreML makes `canImport(CoreML)` true on Linux, and
// likewise for CryptoKit.
let package = Package(
    name: "PocketMT",
    targets: [
        .target(name: "CoreML", path: "Sources/CoreMLStandIn"),
        .target(name: "CryptoKit", path: "Sources/CryptoKitStandIn"),
        .target(
            name: "PocketMT", dependencies: ["CoreML", "CryptoKit"], resources: [.copy("Model")]),
        .executableTarget(name: "UpdatingApp", dependencies: ["PocketMT"]),
        .executableTarget(name: "Driver", dependencies: ["PocketMT"]),
        .testTarget(
            name: "PocketMTTests", dependencies: ["PocketMT"], resources: [.copy("golden.json")]
        ),
        .testTarget(name: "HarnessTests", dependencies: ["PocketMT", "CoreML"]),
    ]
)
