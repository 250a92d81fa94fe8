// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "Reviews",
    platforms: [.iOS(.v16), .macOS(.v13)],
    products: [.library(name: "ReviewsLogic", targets: ["ReviewsLogic"])],
    dependencies: [.package(path: "../PocketMT")],
    targets: [
        .target(name: "ReviewsLogic", dependencies: ["PocketMT"]),
        .testTarget(name: "ReviewsLogicTests", dependencies: ["ReviewsLogic"]),
    ]
)

#if os(macOS)
    package.targets.append(.executableTarget(name: "ReviewsApp", dependencies: ["ReviewsLogic"]))
#endif
