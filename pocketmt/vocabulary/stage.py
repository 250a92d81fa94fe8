"""The vocabulary stage: learn the tokenizer from a sample, and turn every row into ids.

It has three steps: `learn`, `encode_shard` for each shard, and `join_shards`. None holds more than
a sample or a batch in memory. `vocabulary` runs them all in one process, and writes the same files.
"""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import read_json, read_table, write_json, write_table
from pocketmt.storage.tables import TableWriter, read_groups
from pocketmt.tokenizers.special import PAD, START, STOP, UNK
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.tokenizers.word.tokenizer import WordTokenizer
from pocketmt.vocabulary.coverage import count_link_usage, coverage_curve, word_curves
from pocketmt.vocabulary.encoding import SIDES, Encoder, EncodingPlan, hide_protected_items
from pocketmt.vocabulary.planning import choose_length, learn_with_variants, plan_encoding
from pocketmt.vocabulary.results import LearnedResult, ShardResult, VocabularyResult
from pocketmt.vocabulary.sampling import Sample, read_batches, sample_text, shards
from pocketmt.vocabulary.short_inputs import updated_short_inputs
from pocketmt.vocabulary.source_text import DEFAULT_LANGUAGES, learn_source_rules
from pocketmt.vocabulary.tables import (
    LEFT_OUT,
    PARTS,
    TOKEN_COUNTS,
    TOKEN_IDS,
    TRAIN_IDS,
    VARIANTS,
    VOCABULARY,
)

_PLAN, _TOTALS = "plan.json", "totals.json"
# Word lists need more text than subwords do.
_WORD_SAMPLE_CHARACTERS = 48_000_000


def vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    out: Path,
    keep: Path | None = None,
    augmentation: AugmentationSettings | None = None,
    resources: WordResources | None = None,
    held_out: Sequence[Path] = (),
    raise_length: bool = False,
    languages: Sequence[str] = DEFAULT_LANGUAGES,
) -> VocabularyResult:
    """Write text.json, the vocabulary, and the encoded train, variant and dev rows to `out`."""
    with TemporaryDirectory(dir=out) as scratch:
        learned, groups = Path(scratch), shards(train)
        more = (keep, augmentation, resources, raise_length, languages)
        summary = learn(train, dev, rewrites, settings, learned, *more)
        folders = [learned / str(number) for number in range(len(groups))]
        for own, folder in zip(groups, folders, strict=True):
            folder.mkdir()
            encode_shard(learned, train, own, held_out, folder)
        return join_shards(learned, summary, folders, out)


def learn(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    out: Path,
    keep: Path | None = None,
    augmentation: AugmentationSettings | None = None,
    resources: WordResources | None = None,
    raise_length: bool = False,
    languages: Sequence[str] = DEFAULT_LANGUAGES,
) -> LearnedResult:
    """Write text.json, the plan for encoding, and dev_ids.parquet to `out`.

    `keep` is an earlier text.json to use instead of learning one. With `raise_length`,
    `settings.max_length` is only the least length, and the rows decide.
    """
    sample, pairs = sample_text(train), _pairs(sample_text(train, _WORD_SAMPLE_CHARACTERS).rows)
    augmentation = augmentation or AugmentationSettings(enabled=False)
    if keep:
        contract = TextContract.load(keep)
        rows = hide_protected_items(sample.rows, contract.protector)
        plan = plan_encoding(sample._replace(rows=rows), settings, augmentation)
    else:
        source_rules = learn_source_rules(pairs, languages)
        rows = hide_protected_items(sample.rows, source_rules.protector())
        plan = plan_encoding(sample._replace(rows=rows), settings, augmentation)
        contract = learn_with_variants(rows, plan, rewrites, settings, resources, source_rules)
    if (rules := contract.rules).markup:
        table = updated_short_inputs(rules.short_inputs, pairs, rules.final_stops)
        # A warm start keeps a bundle's contract, to which export has added these two.
        contract = contract.changed(short_inputs=table, glossary=[], confidence=None)
    if raise_length:
        plan.max_length = choose_length(sample.rows, contract, plan)
    contract.save(out / "text.json")
    write_json(out / _PLAN, plan.model_dump(mode="json"))

    dev_rows = read_table(dev, ["id", *SIDES])
    dev_ids = Encoder(contract, plan).encode_dev(dev_rows)
    _require_rows(len(dev_ids), "dev", plan.max_length)
    write_table(out / "dev_ids.parquet", dev_ids, TOKEN_IDS)
    result: LearnedResult = {"max_length": plan.max_length, "coverage": {}, "chain": []}
    if isinstance(words := contract.tokenizer, WordTokenizer):
        result["coverage"] = word_curves(contract, words, *(rows[side].tolist() for side in SIDES))
        hidden = hide_protected_items(dev_rows, contract.protector)
        result["chain"] = count_link_usage(contract, hidden.source)
    return result


def encode_shard(
    learned: Path, train: Path, groups: Sequence[int], held_out: Sequence[Path], out: Path
) -> ShardResult:
    """Encode these row groups of `train`, by what `learn` wrote to the folder `learned`."""
    contract = TextContract.load(learned / "text.json")
    encoder = Encoder(contract, EncodingPlan(**read_json(learned / _PLAN)), held_out)
    token_counts, totals = np.zeros((2, len(contract.tokens)), int), Counter[str]()
    with (
        TableWriter(out / "train_ids.parquet", TRAIN_IDS) as ids,
        TableWriter(out / "variants.parquet", VARIANTS) as variants,
        TableWriter(out / "left_out.parquet", LEFT_OUT) as left_out,
        TableWriter(out / "parts.parquet", PARTS) as parts,
    ):
        for group in groups:
            for number, rows in enumerate(read_batches(train, group)):
                encoded = encoder.encode(rows, ids.count, f"{group}.{number}")
                ids.add(encoded.ids)
                variants.add(encoded.variants)
                left_out.add(encoded.left_out)
                parts.add(encoded.parts)
                token_counts += encoded.token_counts
                totals.update(encoded.totals)
    write_table(out / "counts.parquet", dict(zip(SIDES, token_counts, strict=True)), TOKEN_COUNTS)
    write_json(out / _TOTALS, totals)
    return {"examples": ids.count}


def join_shards(
    learned: Path, summary: LearnedResult, folders: Sequence[Path], out: Path
) -> VocabularyResult:
    """Join the shards' tables into the stage's files. `summary` is what `learn` returned."""
    totals = Counter[str]()
    with (
        TableWriter(out / "train_ids.parquet", TRAIN_IDS) as ids,
        TableWriter(out / "variants.parquet", VARIANTS) as variants,
        TableWriter(out / "left_out.parquet", LEFT_OUT) as left_out,
        TableWriter(out / "parts.parquet", PARTS) as parts,
    ):
        for folder in folders:
            first_id = ids.count
            _append(ids, folder / "train_ids.parquet", first_id)
            _append(variants, folder / "variants.parquet", first_id)
            _append(left_out, folder / "left_out.parquet", 0)
            _append(parts, folder / "parts.parquet", first_id)
            totals.update(read_json(folder / _TOTALS))
    _require_rows(ids.count, "training", summary["max_length"])

    for name in ("text.json", "dev_ids.parquet"):
        shutil.copyfile(learned / name, out / name)
    contract = TextContract.load(out / "text.json")
    counts = np.sum([read_table(each / "counts.parquet").to_numpy().T for each in folders], axis=0)
    table = _vocabulary_table(contract, counts)
    write_table(out / "vocabulary.parquet", table, VOCABULARY)
    return {
        "tokenizer": contract.rules.tokenizer.kind,
        "size": len(table),
        "max_length": summary["max_length"],
        "rows": totals["rows"],
        "left_out": totals["left_out"],
        "split": totals["split"],
        "examples": totals["examples"],
        "too_long": totals["too_long"],
        "twins": totals["twins"],
        "words": totals["source_words"] + totals["target_words"],
        "words_left_out": totals["words_left_out"],
        "tokens": int(counts.sum()),
        "tokens_per_word": {
            side: round(float(own.sum()) / max(1, totals[f"{side}_words"]), 3)
            for side, own in zip(SIDES, counts, strict=True)
        },
        "coverage": summary["coverage"] or {"both sides": coverage_curve(table["count"])},
        "chain": summary["chain"],
    }


class TrainingText(NamedTuple):
    """A contract, and tables with the schemas TRAIN_IDS and VARIANTS."""

    contract: TextContract
    ids: pd.DataFrame
    variants: pd.DataFrame


def tokenize(
    rows: pd.DataFrame,
    rewrites: Sequence[str],
    settings: TextSettings,
    augmentation: AugmentationSettings,
    resources: WordResources | None,
    held_out: Sequence[Path] = (),
    languages: Sequence[str] = DEFAULT_LANGUAGES,
) -> TrainingText:
    """Learn a contract from a few rows and encode them, all in memory."""
    source_rules = learn_source_rules(_pairs(rows), languages)
    hidden = hide_protected_items(rows, source_rules.protector())
    characters = sum(rows[side].str.len().sum() for side in SIDES)
    plan = plan_encoding(Sample(hidden, len(rows), characters), settings, augmentation)
    contract = learn_with_variants(hidden, plan, rewrites, settings, resources, source_rules)
    encoded = Encoder(contract, plan, held_out).encode(rows)
    _require_rows(len(encoded.ids), "training", plan.max_length)
    return TrainingText(contract, encoded.ids, encoded.variants)


def _pairs(rows: pd.DataFrame) -> list[tuple[str, str]]:
    sides = (pc.utf8_normalize(pa.array(rows[x], pa.large_string()), "NFC") for x in SIDES)
    return list(zip(*(side.to_pylist() for side in sides), strict=True))


def _append(writer: TableWriter, table: Path, first_id: int) -> None:
    for rows in read_groups(table):
        writer.add(rows.set_column(0, "id", pc.add(rows["id"], pa.scalar(first_id))))


def _require_rows(count: int, name: str, max_length: int) -> None:
    if not count:
        raise CheckFailed(
            f"Every {name} row is longer than text.max_length={max_length} tokens. "
            "Raise that setting, or use a corpus with one sentence per row."
        )


def _vocabulary_table(contract: TextContract, counts: NDArray[np.int64]) -> pd.DataFrame:
    """List each token's count and side. A shared token goes to the side that uses it more."""
    every, (source, target) = np.arange(len(contract.tokens)), counts
    is_target = every < contract.output_size if contract.writes_unknown else target > source
    sides = np.where(is_target, "target", "source")
    sides[[PAD, START, STOP]], sides[UNK] = "", "source"
    return pd.DataFrame(
        {"id": every, "token": contract.tokens, "side": sides, "count": source + target}
    )
