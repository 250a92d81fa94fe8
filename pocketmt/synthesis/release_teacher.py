"""A teacher that is a release. Its Keras model runs, which is quicker than its packages."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.models.storage import load_model
from pocketmt.runtime.translator import Translator

_NOT_TRANSLATED = {"target_language", "other_language", "truncated", "item_misplaced"}


def translate_by_release(model: Path, bundle: Path, texts: Sequence[str]) -> list[str]:
    """A text that it does not translate whole comes back empty."""
    shipped = Translator.load(bundle)
    translator = Translator(KerasStepper(load_model(model)), shipped.contract, shipped.decoding)
    found = translator.translate_many(texts)
    return [each.text if _NOT_TRANSLATED.isdisjoint(each.warnings) else "" for each in found]
