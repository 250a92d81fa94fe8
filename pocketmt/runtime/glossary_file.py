"""Reads a glossary from any file of pairs."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketmt.config.data import CorpusSettings
from pocketmt.errors import InputError


def read_glossary(file: Path | str, languages: Sequence[str]) -> dict[str, str]:
    """Map each term to its translation. A term that must stay as it is stands on both sides."""
    from pocketmt.corpus.ingest import read_pairs

    source, target = languages
    settings = CorpusSettings(paths=(str(file),), source=source, target=target)
    try:
        with TemporaryDirectory() as downloads:
            pairs, left_out = read_pairs(settings, Path(downloads))
    except InputError as error:
        raise InputError(
            f"The glossary cannot be read. {error} Reading flags do not apply to it, so give a "
            f"table a header such as `{source}` TAB `{target}`."
        ) from error
    if left_out:
        raise InputError(
            f"{left_out} of the rows of the glossary {file} are not pairs. To keep a term "
            "untranslated, write it on both sides. `pocketmt check` on the file lists the rows."
        )
    entries: dict[str, tuple[str, str]] = {}
    for term, translation in zip(pairs.source.str.strip(), pairs.target.str.strip(), strict=True):
        _, earlier = entries.setdefault(term.lower(), (term, translation))
        if earlier.lower() != translation.lower():
            raise InputError(
                f"The glossary {file} gives “{term}” as both “{earlier}” and “{translation}”. "
                "Terms match whatever their case, so keep one."
            )
    return dict(entries.values())
