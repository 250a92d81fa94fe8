"""`translate --source` and `--target`: choosing models by language, and detecting it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.release.package import pair_name
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.runtime.library import TranslatorLibrary
from pocketmt.runtime.pairs import LanguagePair, find_route, parse_tag
from pocketmt.runtime.translation import Translation, TranslationWarning
from pocketmt.runtime.translator import BaseTranslator
from pocketmt_cli.console import err
from pocketmt_cli.translators import widened


def open_library(bundle: Path | None, folder: Path, project: str | None) -> TranslatorLibrary:
    """The bundle's models, or else the current release of the project, or of every project."""
    if bundle:
        return TranslatorLibrary(bundle)
    workspace = Workspace(folder)
    if project or not workspace.projects():
        own = workspace.existing_project(project)
        found = [(own.name, Registry(own).require_current())]
    else:
        found = [(x.name, now) for x in workspace.projects() if (now := Registry(x).current())]
        found = _without_superseded_starter(found)
        # Of two for one pair, a listed project wins, then one named after the pair, then the first.
        listed = workspace.listed_projects()
        found.sort(key=lambda each: (each[0] not in listed, each[0] != pair_name(each[1])))
    chosen = {_pair(release).tags: (name, release) for name, release in found[::-1]}
    for name, release in sorted(chosen.values(), key=lambda each: each[0]):
        err.print(f"Project {name}, release {release.version}.", style="dim")
    return TranslatorLibrary(*(release.bundle for _, release in chosen.values()))


def _pair(release: Release) -> LanguagePair:
    return LanguagePair(release.record.source, release.record.target)


def _without_superseded_starter(found: list[tuple[str, Release]]) -> list[tuple[str, Release]]:
    """The starter corpus's model is a toy, so any other for its languages is better."""
    toys = {name for name, x in found if name in ("starter", f"starter-{pair_name(x)}")}
    real = [_pair(x) for name, x in found if name not in toys]
    return [
        (name, x) for name, x in found if name not in toys or len(find_route(real, *_pair(x))) != 1
    ]


def by_language(
    library: TranslatorLibrary,
    languages: tuple[str | None, str | None],
    beam: int | None,
    n_best: int,
    glossary: str | None,
) -> BaseTranslator:
    """The translator for these languages, of which one may be left out."""
    source, target = languages[0], languages[1] or _only_target(library, languages[0] or "")

    @cache
    def load(source: str) -> BaseTranslator:
        translator = library.translator(source, target, beam, glossary)
        if len(route := library.route(source, target)) > 1:
            err.print(f"{source} to {target} goes through {route[0].target}.", style="dim")
        return widened(translator, n_best)

    if source:
        return load(source)
    sources = sorted({x.source for x in library.pairs if library.route(x.source, target)})
    if not sources:
        raise InputError(f"No model translates into {target}. {library.listing}")
    if len(sources) == 1:
        return load(sources[0])
    if glossary:
        raise InputError(f"--glossary needs --source, one of: {', '.join(sources)}.")
    return DetectingTranslator(library, target, load)


def _only_target(library: TranslatorLibrary, source: str) -> str:
    targets = {pair.target for pair in library.pairs if library.route(source, pair.target)}
    if not targets:
        raise InputError(f"No model translates from {source}. {library.listing}")
    if len(targets) > 1:
        raise InputError(f"Give --target too, one of: {', '.join(sorted(targets))}.")
    return targets.pop()


class DetectingTranslator(BaseTranslator):
    """Translates each text from the language that it is detected to be in."""

    def __init__(
        self, library: TranslatorLibrary, target: str, load: Callable[[str], BaseTranslator]
    ) -> None:
        self._library, self._target, self._load = library, target, load

    def n_best_many(self, texts: Iterable[str], count: int) -> list[list[Translation]]:
        """A text that no model can translate comes back as it came, with a warning."""
        texts = list(texts)
        languages = list(map(self._library.detect_language, texts))
        results: dict[str | None, Iterator[list[Translation]]] = {}
        for language in dict.fromkeys(languages):
            batch = [text for text, each in zip(texts, languages, strict=True) if each == language]
            if language and self._library.route(language, self._target):
                results[language] = iter(self._load(language).n_best_many(batch, count))
            else:
                results[language] = iter([[self._left(text, language)] for text in batch])
        return [next(results[language]) for language in languages]

    def _left(self, text: str, language: str | None) -> Translation:
        if not any(map(str.isalpha, text)):
            return Translation(text, 0)
        is_target = parse_tag(language or "").is_same_language(parse_tag(self._target))
        warning: TranslationWarning = "target_language" if is_target else "other_language"
        return Translation(text, 0, confidence=0, reliable=False, warnings=(warning,))
