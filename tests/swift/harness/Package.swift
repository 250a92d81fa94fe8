// swift-tools-version: 6.0
import PackageDescription

// Laid over a copy of a bundle and the example app. A target named CoreML makes `canImport(CoreML)`
// true on Linux, and likewise for CryptoKit.
let package = Package(
    name: "PocketMT",
    targets: [
        .target(name: "CoreML", path: "Sources/CoreMLStandIn"),
        .target(name: "CryptoKit", path: "Sources/CryptoKitStandIn"),
        .target(
            name: "PocketMT", dependencies: ["CoreML", "CryptoKit"], resources: [.copy("Model")]),
        .target(name: "ReviewsLogic", dependencies: ["PocketMT"]),
        .testTarget(name: "ReviewsLogicTests", dependencies: ["ReviewsLogic"]),
        .executableTarget(name: "UpdatingApp", dependencies: ["PocketMT", "ReviewsLogic"]),
        .executableTarget(name: "Driver", dependencies: ["PocketMT"]),
        .testTarget(
            name: "PocketMTTests", dependencies: ["PocketMT"], resources: [.copy("golden.json")]
        ),
        .testTarget(name: "HarnessTests", dependencies: ["PocketMT", "CoreML"]),
    ]
)
