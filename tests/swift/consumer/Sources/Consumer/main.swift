// An app's view of a bundle: only the public interface, from the main actor.
import PocketMT

do {
    let translator = try await Translator()
    let translation = try await translator.translate("La película es muy larga.")
    let others = try await translator.translations(of: "No me gustó el final.", count: 3, beam: 8)
    print(translator.sourceLanguage, translation.text, translation.wasSplit, others.map(\.score))
} catch TranslatorError.coreMLUnavailable {
    print("The bundle is sound, and there is no Core ML here.")
}
