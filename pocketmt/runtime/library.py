"""The models of several language pairs. Swift's `TranslatorLibrary` mirrors this."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pocketmt.contract.language_evidence import language_evidence
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import InputError
from pocketmt.runtime.bundle import Bundle, model_folders, read_manifest
from pocketmt.runtime.glossary_file import read_glossary
from pocketmt.runtime.manifest import TEXT_FILE
from pocketmt.runtime.pairs import LanguagePair, find_route
from pocketmt.runtime.pivot import PivotTranslator
from pocketmt.runtime.translator import Translator


@dataclass
class _LazyModel:
    folder: Path

    @cached_property
    def contract(self) -> TextContract:
        return TextContract.load(self.folder / TEXT_FILE)

    @cached_property
    def translator(self) -> Translator:
        return Translator.load(self.folder)


class TranslatorLibrary:
    """Loads each pair's model at its first use, and shares it between translators."""

    def __init__(self, *bundles: Path) -> None:
        """Take bundles, packages or model folders. Of two models for one pair, the later wins."""
        self._models: dict[LanguagePair, _LazyModel] = {}
        for bundle in bundles:
            for folder in model_folders(bundle):
                self._add(folder)

    @property
    def pairs(self) -> list[LanguagePair]:
        """The pairs that have a model of their own, in alphabetical order."""
        return sorted(self._models)

    @property
    def listing(self) -> str:
        """A sentence that lists the pairs, for messages."""
        return f"The pairs are: {', '.join(map(str, self.pairs)) or 'none'}."

    def route(self, source: str, target: str) -> list[LanguagePair]:
        """The one or two pairs that `translator` would use. Empty if it would raise."""
        return find_route(self.pairs, source, target)

    def translator(
        self, source: str, target: str, beam: int | None = None, glossary: Path | str | None = None
    ) -> Translator | PivotTranslator:
        """A translator between two languages, through a third if no model has the pair."""
        if not (route := self.route(source, target)):
            raise InputError(
                f"No model translates {source} to {target}, directly or through a third language. "
                + self.listing
            )
        terms = read_glossary(glossary, (route[0].source, route[-1].target)) if glossary else {}
        first, *others = (self._models[pair].translator.with_beam(beam) for pair in route)
        if not others:
            return first.with_glossary(terms)
        pivot_tags = route[0].target, route[1].source
        return PivotTranslator(first, others[0], pivot_tags).with_glossary(terms)

    def detect_language(self, text: str) -> str | None:
        """The language of `text`, among the sources and targets of `pairs`. None if none fits."""
        found = {pair: language_evidence(self._models[pair].contract, text) for pair in self.pairs}
        candidates = [(found[pair][side], pair[side]) for side in (0, 1) for pair in found]
        evidence, language = max(candidates, key=lambda each: each[0], default=(0, None))
        return language if evidence > 0 else None

    def unload_models(self) -> None:
        """Forget the loaded models. One is freed when the last translator that uses it goes."""
        self._models = {pair: _LazyModel(each.folder) for pair, each in self._models.items()}

    def use(self, bundle: Path) -> None:
        """Check a bundle's files, and use its model in translators that are made afterwards."""
        for opened in [Bundle.open(folder) for folder in model_folders(bundle)]:
            self._add(opened.model_folder)

    def _add(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        pair = LanguagePair(manifest.source_language, manifest.target_language)
        others = {other: each for other, each in self._models.items() if other.tags != pair.tags}
        # A link such as `current` may later point at another release.
        self._models = others | {pair: _LazyModel(folder.resolve())}
