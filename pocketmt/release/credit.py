"""Whom a model card thanks for the data."""

from collections.abc import Iterable

from pocketmt.corpus.sources import TATOEBA_SHA256
from pocketmt.storage.files import file_digest
from pocketmt.system.resources import resource

TATOEBA = (
    "Sentences by the contributors of Tatoeba (tatoeba.org), selected by manythings.org; "
    "licensed CC BY 2.0."
)
STARTER = (
    "The starter corpus is generated from a model-written grammar (MIT licence). "
    "Scores on it tell nothing about real text."
)


def data_credit(stated: str | None, file_digests: Iterable[str]) -> str | None:
    """What the user stated, and the credit of each corpus that is known by its content."""
    starter = file_digest(resource("data/starter/starter.es-en.tsv.gz"))
    known = {TATOEBA_SHA256: TATOEBA, starter: STARTER}
    credits = [known.get(digest) for digest in file_digests]
    if not stated and any(credits) and not all(credits):
        stated = "The licence of the other files is not stated."
    return " ".join(dict.fromkeys(filter(None, [*credits, stated]))) or None
