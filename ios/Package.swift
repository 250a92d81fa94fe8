// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "PocketMT",
    platforms: [.iOS(.v16), .macOS(.v13)],
    products: [.library(name: "PocketMT", targets: ["PocketMT"])],
    targets: [
        // Copied, not processed: the files must keep the digests that the manifest lists.
        .target(name: "PocketMT", resources: [.copy("Model")]),
        .testTarget(
            name: "PocketMTTests", dependencies: ["PocketMT"], resources: [.copy("golden.json")]
        ),
    ]
)
