"""Write the starter corpus: `python -m data.starter.generate`."""

import gzip
from pathlib import Path
from random import Random

from data.starter import defects, everyday, questions, reviews
from data.starter.phrases import Phrase

CORPUS = Path(__file__).with_name("starter.es-en.tsv.gz")
SEED = 1
CLEAN_PAIRS = 20_000
SPARE_PAIRS = 600
# Each pattern, as many times as its weight.
PATTERNS = [
    pattern
    for topic in (reviews, everyday, questions)
    for pattern, weight in topic.PATTERNS.items()
    for _ in range(weight)
]


def distinct_pairs(rng: Random, count: int) -> list[Phrase]:
    """Draw patterns by weight; those with few sentences run out and give way."""
    pairs: dict[Phrase, None] = {}
    while len(pairs) < count:
        pairs[rng.choice(PATTERNS)(rng)] = None
    return list(pairs)


def generate() -> tuple[list[Phrase], dict[str, list[Phrase]]]:
    """The clean pairs, and the faulty rows by kind."""
    rng = Random(SEED)
    pairs = distinct_pairs(rng, CLEAN_PAIRS + SPARE_PAIRS)
    clean, spare = pairs[:CLEAN_PAIRS], pairs[CLEAN_PAIRS:]
    return clean, defects.plant(rng, clean, spare)


def as_tsv(clean: list[Phrase], faulty: dict[str, list[Phrase]]) -> bytes:
    rows = clean + [row for kind in faulty.values() for row in kind]
    Random(SEED).shuffle(rows)
    return "".join(f"{row.es}\t{row.en}\n" for row in [Phrase("es", "en"), *rows]).encode()


def main() -> None:
    # No name and no time in the header, so that every run writes the same bytes.
    with CORPUS.open("wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
        packed.write(as_tsv(*generate()))


if __name__ == "__main__":
    main()
