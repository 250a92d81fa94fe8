"""The vocabulary stage: learn the tokenizer from training rows, and turn text into ids."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.augmentation.unknown_words import answers_its_unknowns, with_names_hidden
from pocketmt.augmentation.variants import variants_of
from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import Summary, read_table, write_table
from pocketmt.text.protection import Protector, standard_protection
from pocketmt.tokenizers.special import PAD, START, STOP, UNK
from pocketmt.tokenizers.word.learning import WordAids
from pocketmt.tokenizers.word.tokenizer import WordTokenizer
from pocketmt.vocabulary.coverage import curve, resolutions, word_curves
from pocketmt.vocabulary.learning import learn_contract

log = logging.getLogger(__name__)

VOCABULARY = pa.schema(
    [("id", pa.int32()), ("token", pa.string()), ("side", pa.string()), ("count", pa.int64())]
)
TOKEN_IDS = pa.schema(
    [("id", pa.int64()), ("source", pa.list_(pa.int32())), ("target", pa.list_(pa.int32()))]
)
VARIANTS = TOKEN_IDS.append(pa.field("round", pa.int32()))
LEFT_OUT = pa.schema([("id", pa.int64()), ("reason", pa.string())])


class TrainingText(NamedTuple):
    """A contract, and tables that fit TOKEN_IDS, VARIANTS, LEFT_OUT and VOCABULARY."""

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
    aids: WordAids | None = None,
) -> Summary:
    """`keep` is an earlier text.json to use instead of learning one."""
    rows, dev_rows = with_items_hidden(read_table(train)), with_items_hidden(read_table(dev))
    contract, train_ids, variant_ids, left_out, table = tokenize(
        rows, rewrites, settings, keep, augmentation, aids
    )
    contract.save(out / "text.json")
    dev_ids, _ = _encode(dev_rows, contract.for_training(), settings.max_length, "dev")
    if isinstance(words := contract.tokenizer, WordTokenizer):
        curves = word_curves(contract, words, rows.source.tolist(), rows.target.tolist())
        details = {"coverage": curves, "chain": resolutions(contract, dev_rows.source.tolist())}
    else:
        details = {"coverage": {"both sides": curve(table["count"])}, "chain": []}

    write_table(out / "train_ids.parquet", train_ids, TOKEN_IDS)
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
        **details,
    }


def tokenize(
    rows: pd.DataFrame,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    augmentation: AugmentationSettings | None,
    aids: WordAids | None,
) -> TrainingText:
    """Augment rows whose items are hidden, learn a contract from them, and turn them into ids."""
    variants = variants_of(rows, augmentation or AugmentationSettings(enabled=False))
    if keep:
        contract = TextContract.load(keep)
    else:
        # Subwords gain from seeing slips and marks. A word vocabulary would take slips for words.
        also = variants[(variants["round"] == 0) & (settings.tokenizer != "word")]
        seen = pd.concat([rows, also])
        origins = pd.Index(rows.id).get_indexer(seen.id).tolist()
        contract = learn_contract(
            seen.source.tolist(), seen.target.tolist(), settings, rewrites, aids, origins
        )

    training = contract.for_training()
    ids, left_out = _encode(rows, training, settings.max_length, "training")
    variant_ids, fits = _ids(variants, training, settings.max_length)
    variant_ids = variant_ids[fits & variants.id.isin(ids.id)]
    table = _vocabulary_table(contract, ids)
    if isinstance(words := contract.tokenizer, WordTokenizer):
        variant_ids = variant_ids[answers_its_unknowns(variant_ids, ids, words)]
        ids = with_names_hidden(ids, words)
    return TrainingText(contract, ids, variant_ids, left_out, table)


def _vocabulary_table(contract: TextContract, ids: pd.DataFrame) -> pd.DataFrame:
    """A token that both sides use belongs to the one that uses it more."""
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


def with_items_hidden(rows: pd.DataFrame) -> pd.DataFrame:
    hide = Protector(standard_protection()).hide_pair
    pairs = list(map(hide, rows.source.tolist(), rows.target.tolist()))
    return rows.assign(source=[pair[0] for pair in pairs], target=[pair[1] for pair in pairs])


def _ids(
    rows: pd.DataFrame, contract: TextContract, max_length: int
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows as ids, and which of them fit the model."""
    ids = rows.assign(
        source=pd.Series(contract.encode_sources(rows.source.tolist()), rows.index, object),
        target=pd.Series(contract.encode_targets(rows.target.tolist()), rows.index, object),
    )
    # One place is kept for the stop token.
    return ids, (ids.source.map(len) < max_length) & (ids.target.map(len) < max_length)


def _encode(
    rows: pd.DataFrame, contract: TextContract, max_length: int, name: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that fit the model, as ids, and the others with a reason."""
    ids, fits = _ids(rows, contract, max_length)
    if not fits.any():
        raise CheckFailed(
            f"Every {name} row is longer than text.max_length={max_length} tokens. "
            "Raise that setting, or give a corpus with one sentence a row."
        )
    return ids[fits], ids[~fits].assign(reason="longer than text.max_length")
