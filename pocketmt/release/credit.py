"""Whom a model card thanks for the data."""

from collections.abc import Sequence

from pocketmt.corpus.results import CorpusResult
from pocketmt.corpus.sources import TATOEBA_SHA256
from pocketmt.storage.files import file_digest
from pocketmt.system.resources import resource

TATOEBA = (
    "Sentences by the contributors of Tatoeba (tatoeba.org), selected by manythings.org; "
    "licensed CC BY 2.0."
)
UNSTATED = "The data's licence is not stated."
STARTER = (
    "The starter corpus is generated from a model-written grammar (MIT licence). "
    "Scores on it tell nothing about real text."
)


def data_credit(stated: str | None, corpora: Sequence[CorpusResult]) -> str | None:
    """Each corpus's credit and licence, then `stated`, which is about all the data.

    Tatoeba and the starter corpus are known by their content.
    """
    starter = file_digest(resource("data/starter/starter.es-en.tsv.gz"))
    known = {TATOEBA_SHA256: TATOEBA, starter: STARTER}
    names: dict[str, list[str]] = {}
    credits: list[str | None] = []
    for corpus in corpora:
        built_in = [known.get(digest) for digest in corpus["digests"].values()]
        if corpus["credit"] or corpus["licence"]:
            names.setdefault(_attribution(corpus), []).append(corpus["name"])
            credits += filter(None, built_in)
        else:
            credits += built_in
    credits = [*(f"{', '.join(each)}: {text}" for text, each in names.items()), *credits]
    if not stated and any(credits) and not all(credits):
        stated = "The licence of the other files is not stated."
    made = (
        f"{each['name']} is machine-made, by {each['teacher']}"
        for each in corpora
        if "teacher" in each
    )
    if not (stated or any(credits)) and any("teacher" in each for each in corpora):
        stated = UNSTATED
    return " ".join(dict.fromkeys(filter(None, [*credits, stated, *made]))) or None


def _attribution(corpus: CorpusResult) -> str:
    parts = corpus["credit"], f"Licence: {corpus['licence'] or 'not stated'}"
    return " ".join(f"{part.strip().removesuffix('.')}." for part in parts if part)
