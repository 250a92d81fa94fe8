"""The vocabulary stage: learn the tokenizer from training rows, and turn text into ids."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.augmentation.unknown_words import has_matching_unknowns, mask_names
from pocketmt.augmentation.variants import make_variants
from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import read_table, write_table
from pocketmt.text.protection import Protector, standard_protection
from pocketmt.tokenizers.special import PAD, START, STOP, UNK
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.tokenizers.word.tokenizer import WordTokenizer
from pocketmt.vocabulary.coverage import count_link_usage, coverage_curve, word_curves
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.results import VocabularyResult

log = logging.getLogger(__name__)

VOCABULARY = pa.schema(
    [("id", pa.int32()), ("token", pa.string()), ("side", pa.string()), ("count", pa.int64())]
)
TOKEN_IDS = pa.schema(
    [("id", pa.int64()), ("source", pa.list_(pa.int32())), ("target", pa.list_(pa.int32()))]
)
TRAIN_IDS = TOKEN_IDS.append(pa.field("corpus", pa.string()))
VARIANTS = TOKEN_IDS.append(pa.field("round", pa.int32()))
LEFT_OUT = pa.schema([("id", pa.int64()), ("reason", pa.string())])


class TrainingText(NamedTuple):
    """A contract, and tables with the schemas TOKEN_IDS, VARIANTS, LEFT_OUT and VOCABULARY."""

    contract: TextContract
    ids: pd.DataFrame
    variants: pd.DataFrame
    left_out: pd.DataFrame
    vocabulary: pd.DataFrame


def vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    out: Path,
    keep: Path | None = None,
    augmentation: AugmentationSettings | None = None,
    resources: WordResources | None = None,
) -> VocabularyResult:
    """Write text.json, the vocabulary, and the encoded train, variant and dev rows to `out`.

    `keep` is an earlier text.json to use instead of learning one.
    """
    rows, dev_rows = hide_protected_items(read_table(train)), hide_protected_items(read_table(dev))
    contract, train_ids, variant_ids, left_out, table = tokenize(
        rows, rewrites, settings, keep, augmentation, resources
    )
    contract.save(out / "text.json")
    dev_ids, _ = _encode_fitting(dev_rows, contract.for_training(), settings.max_length, "dev")
    if isinstance(words := contract.tokenizer, WordTokenizer):
        curves = word_curves(contract, words, rows.source.tolist(), rows.target.tolist())
        links = count_link_usage(contract, dev_rows.source.tolist())
    else:
        curves, links = {"both sides": coverage_curve(table["count"])}, []

    train_ids = train_ids.assign(corpus=train_ids.get("corpus", ""))
    write_table(out / "train_ids.parquet", train_ids, TRAIN_IDS)
    write_table(out / "variants.parquet", variant_ids, VARIANTS)
    write_table(out / "dev_ids.parquet", dev_ids, TOKEN_IDS)
    write_table(out / "left_out.parquet", left_out, LEFT_OUT)
    write_table(out / "vocabulary.parquet", table, VOCABULARY)
    if len(left_out):
        log.info(
            "%s training rows do not fit text.max_length=%d; their ids are in left_out.parquet.",
            f"{len(left_out):,}",
            settings.max_length,
        )
    return {
        "tokenizer": contract.rules.tokenizer.kind,
        "size": len(table),
        "rows": len(train_ids),
        "left_out": len(left_out),
        "tokens": int(table["count"].sum()),
        "coverage": curves,
        "chain": links,
    }


def tokenize(
    rows: pd.DataFrame,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    augmentation: AugmentationSettings | None,
    resources: WordResources | None,
) -> TrainingText:
    """Augment `rows`, learn a contract from them, and encode them.

    Their protected items must already be replaced by placeholders.
    """
    variants = make_variants(rows, augmentation or AugmentationSettings(enabled=False))
    if keep:
        contract = TextContract.load(keep)
    else:
        # Subwords gain from seeing typos and placeholders. A word vocabulary would keep the typos.
        also = variants[(variants["round"] == 0) & (settings.tokenizer != "word")]
        seen = pd.concat([rows, also])
        origins = pd.Index(rows.id).get_indexer(seen.id).tolist()
        contract = learn_contract(
            seen.source.tolist(), seen.target.tolist(), settings, rewrites, resources, origins
        )

    training = contract.for_training()
    ids, left_out = _encode_fitting(rows, training, settings.max_length, "training")
    variant_ids, fits = _encode_rows(variants, training, settings.max_length)
    variant_ids = variant_ids[fits & variants.id.isin(ids.id)]
    table = _vocabulary_table(contract, ids)
    if isinstance(words := contract.tokenizer, WordTokenizer):
        variant_ids = variant_ids[has_matching_unknowns(variant_ids, ids, words)]
        ids = mask_names(ids, words)
    return TrainingText(contract, ids, variant_ids, left_out, table)


def _vocabulary_table(contract: TextContract, ids: pd.DataFrame) -> pd.DataFrame:
    """List each token's count and side. A shared token goes to the side that uses it more."""
    every = np.arange(len(contract.tokens))
    source, target = (
        np.bincount(np.fromiter(chain.from_iterable(side), np.int32), minlength=len(every))
        for side in (ids.source, ids.target)
    )
    is_target = every < contract.output_size if contract.writes_unknown else target > source
    sides = np.where(is_target, "target", "source")
    sides[[PAD, START, STOP]], sides[UNK] = "", "source"
    return pd.DataFrame(
        {"id": every, "token": contract.tokens, "side": sides, "count": source + target}
    )


def hide_protected_items(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace the protected items that both sides of a row share with placeholders."""
    hide = Protector(standard_protection()).hide_pair
    pairs = list(map(hide, rows.source.tolist(), rows.target.tolist()))
    return rows.assign(source=[pair[0] for pair in pairs], target=[pair[1] for pair in pairs])


def _encode_rows(
    rows: pd.DataFrame, contract: TextContract, max_length: int
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the rows as token ids, and a mask of those that fit `max_length`."""
    sources, targets = contract.encode_pairs(rows.source.tolist(), rows.target.tolist())
    ids = rows.assign(
        source=pd.Series(sources, rows.index, object), target=pd.Series(targets, rows.index, object)
    )
    # One place is kept for the stop token.
    return ids, (ids.source.map(len) < max_length) & (ids.target.map(len) < max_length)


def _encode_fitting(
    rows: pd.DataFrame, contract: TextContract, max_length: int, name: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the encoded rows that fit `max_length`, and the others with a reason."""
    ids, fits = _encode_rows(rows, contract, max_length)
    if not fits.any():
        raise CheckFailed(
            f"Every {name} row is longer than text.max_length={max_length} tokens. "
            "Raise that setting, or use a corpus with one sentence per row."
        )
    return ids[fits], ids[~fits].assign(reason="longer than text.max_length")
