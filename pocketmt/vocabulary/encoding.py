"""Turning rows of text into training examples: hide, split, augment and encode."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import BaseModel

from pocketmt.augmentation.substitution import Lexicon
from pocketmt.augmentation.unknown_words import has_matching_unknowns, mask_names
from pocketmt.augmentation.variants import make_variants
from pocketmt.config.model import AugmentationSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.corpus.twins import Digests
from pocketmt.storage.files import read_table
from pocketmt.text.masking import twin_digests
from pocketmt.text.protection import Protector
from pocketmt.tokenizers.word.tokenizer import WordTokenizer
from pocketmt.vocabulary.paragraphs import ParagraphSplitter
from pocketmt.vocabulary.tables import TOO_LONG, TWIN

SIDES = ("source", "target")
_ONLY_WORDS = r"""^(?:[\p{Latin} ,!?¿¡'"’“”«»…\-]|[.;:]+(?: |$))*$"""


class EncodingPlan(BaseModel):
    """What is decided once, from a sample, so that every shard is encoded alike."""

    max_length: int
    split_above: int
    """A row that does not fit this length is split, if it can be."""
    length_ratio: float
    """Target characters per source character."""
    augmentation: AugmentationSettings
    rounds: int
    lexicon: Lexicon


class Encoded(NamedTuple):
    """One batch as TRAIN_IDS, VARIANTS, LEFT_OUT and PARTS tables, and its counts."""

    ids: pd.DataFrame
    variants: pd.DataFrame
    left_out: pd.DataFrame
    parts: pd.DataFrame
    token_counts: NDArray[np.int64]
    """How often each side uses each token: (2, vocabulary)."""
    totals: dict[str, int]
    """Counts of rows and words, which add up over batches."""


class Encoder:
    """Encodes batches of training rows. `held_out` are the tables that must not be trained on."""

    def __init__(
        self, contract: TextContract, plan: EncodingPlan, held_out: Sequence[Path] = ()
    ) -> None:
        self._contract, self._plan, self._held_out = contract.for_training(), plan, held_out
        self._paragraphs = ParagraphSplitter(contract, plan.length_ratio)

    def encode(self, rows: pd.DataFrame, first_id: int = 0, batch: str = "") -> Encoded:
        """Encode `rows`, numbering the examples from `first_id`. `batch` seeds their variants."""
        plan, parts = self._plan, self.parts(rows)
        reasons = np.select(
            [self._twins(parts), parts.tokens > plan.max_length], [TWIN, TOO_LONG], ""
        )
        kept, dropped = parts[reasons == ""], parts.assign(reason=reasons)[reasons != ""]
        kept = kept.assign(row=kept.id, id=np.arange(first_id, first_id + len(kept)))
        ids = _as_ids(kept)

        variants = make_variants(
            kept, plan.augmentation, plan.rounds, plan.lexicon, batch, self._contract.protector
        )
        variants = self._with_ids(variants)
        variants = _as_ids(variants[variants.tokens <= plan.max_length])
        size = len(self._contract.tokens)
        token_counts = np.stack([_count_tokens(ids[side], size) for side in SIDES])
        if isinstance(words := self._contract.tokenizer, WordTokenizer) and len(ids):
            variants = variants[has_matching_unknowns(variants, ids, words)]
            ids = mask_names(ids, words)
        totals = {
            "rows": kept.row.nunique(),
            "left_out": len(rows) - kept.row.nunique(),
            "split": int((parts.part == 1).sum()),
            "examples": len(kept),
            "too_long": int((reasons == TOO_LONG).sum()),
            "twins": int((reasons == TWIN).sum()),
            "source_words": _count_words(kept.source),
            "target_words": _count_words(kept.target),
            "words_left_out": _count_words(dropped.source) + _count_words(dropped.target),
        }
        split = kept[kept.part > 0]
        written = split.assign(source=split.written_source, target=split.written_target)
        return Encoded(ids, variants, dropped, written, token_counts, totals)

    def encode_dev(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Encode the dev rows that fit, which dev loss is measured on."""
        longest = self._plan.max_length
        found = self._with_ids(hide_protected_items(rows, self._contract.protector))
        if (found.tokens > longest).mean() > 0.5:  # Paragraphs, of which too few would be left.
            found = self.parts(rows)
        found = found[found.tokens <= longest]
        return _as_ids(found.assign(id=np.arange(len(found))))

    def parts(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Split the long rows, hide protected items, and add token ids.

        `part` counts a split row's parts from 1, and is 0 for a whole row.
        """
        rows = rows.reset_index(drop=True)
        whole = self._as_examples(rows).assign(part=0)
        long = rows[whole.tokens > self._plan.split_above]
        found = [
            (at, number, *pair)
            for at, source, target in zip(long.index, long.source, long.target, strict=True)
            if len(pairs := self._paragraphs.split(source, target)) > 1
            for number, pair in enumerate(pairs, 1)
        ]
        if not found:
            return whole
        texts = pd.DataFrame(found, columns=["at", "part", *SIDES])
        texts = texts.join(rows.drop(columns=list(SIDES)), on="at")
        split = self._as_examples(texts).set_index("at")
        return pd.concat([whole.drop(split.index), split]).sort_index(kind="stable")

    def _as_examples(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Hide items and add ids. Twins are judged on the text as it was written, so keep that."""
        hidden = self._with_ids(hide_protected_items(rows, self._contract.protector))
        return hidden.assign(written_source=rows.source, written_target=rows.target)

    def _with_ids(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Add each side's ids, and `tokens`: the longer side's length with its stop token."""
        sources, targets = self._contract.encode_pairs(rows.source.tolist(), rows.target.tolist())
        lengths = (np.fromiter(map(len, side), int, len(rows)) for side in (sources, targets))
        return rows.assign(
            source_ids=pd.Series(sources, rows.index, object),
            target_ids=pd.Series(targets, rows.index, object),
            tokens=np.maximum(*lengths) + 1,
        )

    def _twins(self, parts: pd.DataFrame) -> NDArray[np.bool_]:
        """Flag the split-off parts that are held out. Validation has already judged whole rows."""
        is_split = parts.part.to_numpy() > 0
        twins = np.zeros(len(parts), bool)
        for side in SIDES if is_split.any() and self._held_out else ():
            found = twin_digests(parts[f"written_{side}"][is_split])
            twins[is_split] |= np.isin(found, self._held_out_digests).any(axis=0)
        return twins

    @cached_property
    def _held_out_digests(self) -> Digests:
        """Those of the held-out rows, and of each sentence in them."""
        tables = [read_table(path, list(SIDES)) for path in self._held_out]
        texts = [text for table in tables for side in SIDES for text in table[side].tolist()]
        sentences = chain.from_iterable(map(self._paragraphs.sentences, texts))
        return np.unique(twin_digests({*texts, *sentences}))


def hide_protected_items(rows: pd.DataFrame, protector: Protector) -> pd.DataFrame:
    """Replace the protected items that both sides of a row share with marks."""
    sources, targets = rows.source.tolist(), rows.target.tolist()
    # Most rows have only names, and looking for the rest is slow.
    is_plain = pc.match_substring_regex(pa.array(rows.source, pa.large_string()), _ONLY_WORDS)
    for at, plain in enumerate(is_plain.to_pylist()):
        source = sources[at]
        found = protector.add_names(source, [] if plain else protector.find_spelled(source))
        sources[at], targets[at] = protector.hide_pair(source, targets[at], found, rotate=True)
    return rows.assign(
        source=pd.Series(sources, rows.index, str), target=pd.Series(targets, rows.index, str)
    )


def _as_ids(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(source=rows.source_ids, target=rows.target_ids).reset_index(drop=True)


def _count_tokens(ids: pd.Series, size: int) -> NDArray[np.int64]:
    return np.bincount(np.fromiter(chain.from_iterable(ids), np.int32), minlength=size)


def _count_words(texts: pd.Series) -> int:
    words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pa.array(texts, pa.large_string())))
    return len(pc.list_flatten(words))
