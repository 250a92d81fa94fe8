"""A project's saved translations, so that an earlier model translates each sentence only once."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from pocketmt.errors import Damaged, NewerFormat, PocketMTError
from pocketmt.release.record import Release
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import atomic_file, read_table, write_table

_FOLDER = ".translations"
_SCHEMA = pa.schema([("source", pa.string()), ("translation", pa.string())])


def cache_file(project: Path, model_digest: str) -> Path:
    """Where a project keeps the translations of every bundle that has these models."""
    return project / _FOLDER / f"{model_digest[:24]}.parquet"


class CachedTranslator:
    """A bundle that is loaded only for sentences that it has never translated.

    The interpreter's result for a sentence does not depend on its batch, so a hit is exact.
    """

    def __init__(self, bundle: Path, file: Path | None, known: Mapping[str, str]) -> None:
        """`file` is the cache, which may be missing or damaged. `known` adds to what it holds."""
        self._bundle, self._file = bundle, file
        self._known: dict[str, str] = {}
        with suppress(OSError, ValueError, KeyError):
            if file:
                self._known.update(read_table(file, _SCHEMA.names).itertuples(index=False))
        self._known.update(known)

    @classmethod
    def of(cls, release: Release) -> "CachedTranslator":
        """A release's bundle, with the translations of the dev sets that it holds."""
        file = cache_file(release.folder.parents[1], release.record.model_digest)
        sets = [release.read_dev(), release.read_general_dev()]
        known = {row.source: row.translation for rows in sets for row in rows.itertuples()}
        return cls(release.bundle, file, known)

    def translate(self, sources: Iterable[str]) -> list[str]:
        """The saved packages' translations."""
        sources = list(sources)
        if new := [each for each in dict.fromkeys(sources) if each not in self._known]:
            texts = (result.text for result in self._translator.translate_many(new))
            self.add(dict(zip(new, texts, strict=True)))
        return [self._known[source] for source in sources]

    def add(self, translations: Mapping[str, str]) -> None:
        """Save translations that the same packages made, by source."""
        if translations.items() <= self._known.items():
            return
        self._known.update(translations)
        columns = {"source": list(self._known), "translation": list(self._known.values())}
        if self._file:
            # Listing and comparing releases must work in a workspace that is read-only.
            with suppress(OSError), atomic_file(self._file) as scratch:
                write_table(scratch, columns, _SCHEMA)

    @cached_property
    def _translator(self) -> Translator:
        try:
            return Translator.load(self._bundle)
        except NewerFormat:
            raise
        except PocketMTError as error:
            raise Damaged(
                f"{self._bundle} is missing or damaged, so it cannot be compared with. "
                "Restore it from the zip beside it."
            ) from error
