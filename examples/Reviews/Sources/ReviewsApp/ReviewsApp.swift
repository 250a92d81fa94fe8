import Foundation
import PocketMT
import ReviewsLogic
import SwiftUI

/// Add one for each project that publishes signed releases:
/// `try! ModelUpdater(url: address, publicKeys: [key], project: "es-en")`.
private let updaters: [ModelUpdater] = []

private let samples = [
    "Me gusta mucho esta película.",
    "El hotel está cerca de la estación.",
    "The ending was far too long.",
    "El paquete llegó tarde y la caja estaba rota.",
    "Un desvarío onírico, tan inclasificable como hipnótico.",
]

@MainActor
final class Store: ObservableObject {
    let list = ReviewList(
        texts: samples, language: Locale.preferredLanguages.first ?? "en", updaters: updaters)
    private let pressure = DispatchSource.makeMemoryPressureSource(
        eventMask: [.warning, .critical], queue: .main)

    init() {
        list.willChange = { [weak self] in self?.objectWillChange.send() }
        pressure.setEventHandler { [list] in Task { await list.freeMemory() } }
        pressure.activate()
    }
}

@main
struct ReviewsApp: App {
    var body: some Scene {
        WindowGroup { ReviewsView() }
    }
}

struct ReviewsView: View {
    @StateObject private var store = Store()
    private var list: ReviewList { store.list }

    var body: some View {
        List {
            Button("Translate all") { Task { await list.translate(list.reviews.map(\.id)) } }
            ForEach(list.reviews) { ReviewRow(review: $0, list: list) }
            if list.canUpdate {
                Button("Check for updates") { Task { await list.checkForUpdates() } }
            }
            if let status = list.updateStatus { Text(verbatim: status).font(.caption) }
        }
        .task { await list.useDownloads() }
    }
}

struct ReviewRow: View {
    let review: Review
    let list: ReviewList

    var body: some View {
        VStack(alignment: .leading) {
            // Verbatim, so that a review is never read as Markdown.
            Text(verbatim: review.text)
            if let note = review.note { Text(verbatim: note).font(.caption) }
            if review.canTranslate {
                Button("Translate") { Task { await list.translate([review.id]) } }
            } else if review.showsTranslation {
                Button("Show original") { list.showOriginal(review.id) }
            }
        }
    }
}
