"""How much of two corpora with long rows reaches training, and how often a cut is wrong.

Usage: POCKETMT_CORPORA=... python benchmarks/long_rows.py WORKSPACE

It runs `pocketmt run --prepare` without the ablation, so nothing is trained.
"""

import csv
import lzma
import random
import sys
import tempfile
from pathlib import Path

from command import pocketmt
from reference_data import Pair, corpora
from targets import conclude

from pocketmt.config.model import TextSettings
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.paragraphs import ParagraphSplitter
from pocketmt.vocabulary.tables import TOO_LONG

CORPORA = {
    "tico19": "formats/tico19.en-es-LA.tmx.gz",
    "python-docs": "other/python-docs.en-es.tsv.xz",
}
PARAGRAPHS = 2000
JOINED, OMITTED = 0.05, 0.01


def share_too_long(workspace: Path, name: str) -> float:
    """Print what reaches training, and return the share of rows that lose anything for length."""
    with tempfile.TemporaryDirectory() as scratch:
        flags = [f"--corpus={corpora() / CORPORA[name]}", f"--project={name}"]
        flags += [f"--workspace={workspace}", "--set=ablation.enabled=false"]
        record = pocketmt("run", *flags, f"--prepare={scratch}").record
    result, lost = record["vocabulary"], set()
    if "left_out" in record:
        listed = Path(record["quality_report"]).parents[1] / record["left_out"]["general"]["file"]
        with listed.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file)
            lost = {(row["file"], row["line"]) for row in rows if row["reason"] == TOO_LONG}
    total, words = result["rows"] + result["left_out"], result["words"] + result["words_left_out"]
    print(
        f"{name}: length {result['max_length']}, {result['size']:,} pieces. Of {total:,} training "
        f"rows, {result['split']:,} are split, and {len(lost):,} ({len(lost) / total:.2%}) lose "
        f"anything for length. {result['words'] / words:.1%} of their words reach training."
    )
    return len(lost) / total


def wrong_cuts() -> None:
    """Make paragraphs of consecutive news sentences, some joined or omitted on one side."""
    lines = lzma.decompress((corpora() / "general/train/wmt-news-2008-2013.tsv.xz").read_bytes())
    fields = [line.split("\t") for line in lines.decode().split("\n")[1:-1]]
    sources, targets = zip(*fields[:2000], strict=True)
    contract = learn_contract(sources, targets, TextSettings(tokenizer="byte"))
    ratio = sum(len(row[1]) for row in fields) / sum(len(row[0]) for row in fields)
    splitter, chance = ParagraphSplitter(contract, ratio), random.Random(0)
    pairs = [
        (contract.normalise(source), contract.normalise(target))
        for source, target in fields
        if len(splitter.sentences(source)) == 1 == len(splitter.sentences(target))
    ]
    possible = made = wrong = 0
    for _ in range(PARAGRAPHS):
        start = chance.randrange(len(pairs) - 6)
        (source, target), right = paragraph(pairs[start : start + chance.randint(2, 6)], chance)
        parts = splitter.split(source, target)
        for count in range(1, len(parts)):
            before = tuple(" ".join(side) for side in zip(*parts[:count], strict=True))
            wrong += before not in right
        possible, made = possible + len(right), made + len(parts) - 1
    print(f"Of {possible:,} sentence ends, {made:,} are cut, {wrong} ({wrong / made:.2%}) wrongly.")


def paragraph(pairs: list[Pair], chance: random.Random) -> tuple[Pair, set[Pair]]:
    """The two sides, and the text before each right cut."""
    sides, right = list(pairs[0]), set()
    for pair in pairs[1:]:
        before = (sides[0], sides[1])
        for side, sentence in enumerate(pair):
            if (draw := chance.random()) < JOINED:
                sides[side] = f"{sides[side][:-1]}; {sentence[0].lower()}{sentence[1:]}"
            elif draw > JOINED + OMITTED:
                sides[side] += f" {sentence}"
        right.add(before)
    return (sides[0], sides[1]), right


if __name__ == "__main__":
    wrong_cuts()
    shares = {name: share_too_long(Path(sys.argv[1]), name) for name in CORPORA}
    conclude({"At most 1% of TICO-19's rows are left out for length": shares["tico19"] <= 0.01})
