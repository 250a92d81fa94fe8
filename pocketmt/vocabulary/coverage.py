"""Vocabulary coverage of a corpus, and how out-of-vocabulary words are resolved."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from pocketmt.contract.text_contract import TextContract
from pocketmt.tokenizers.word.learning import count_words
from pocketmt.tokenizers.word.pretokenizer import bare
from pocketmt.tokenizers.word.tokenizer import FIRST_WORD, UNKNOWN, WordTokenizer
from pocketmt.vocabulary.results import CoverageCurve, LinkUsage

_POINTS = 40
_EXAMPLES = 5


def coverage_curve(counts: Iterable[int], kept: int | None = None) -> CoverageCurve:
    """Compute coverage against vocabulary size, from each type's count.

    `kept` is how many types are in the vocabulary; by default, all.
    """
    ranked = np.sort([count for count in counts if count])[::-1]
    shares = ranked.cumsum() / ranked.sum()
    kept = min(kept or len(ranked), len(ranked))
    sizes = np.union1d(np.geomspace(1, len(ranked), _POINTS).round().astype(int), kept)
    points = [[size, round(float(shares[size - 1]), 5)] for size in sizes.tolist()]
    return {"kept": kept, "points": points}


def word_curves(
    contract: TextContract, tokenizer: WordTokenizer, sources: Sequence[str], targets: Sequence[str]
) -> dict[str, CoverageCurve]:
    """Compute a word model's coverage curve for each side."""
    rules, letters = tokenizer.rules, tokenizer.letters
    read = count_words(map(contract.source_chunks, sources), rules.source_contractions, letters)
    written = count_words(
        (contract.normalise(text).split(" ") for text in targets),
        rules.target_contractions,
        letters,
        as_pieces=True,
        recase=rules.capitalise,
    )
    return {
        "source": coverage_curve(read.values(), sum(word in read for word in rules.source_words)),
        "target": coverage_curve(written.values(), tokenizer.output_size - FIRST_WORD),
    }


def count_link_usage(contract: TextContract, sources: Iterable[str]) -> list[LinkUsage]:
    """Count the words of `sources` that each link of the unknown-word chain resolves."""
    found: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for text in sources:
        for word in contract.read(text).words:
            found[word.link][bare(word.piece), contract.tokens[word.id]] += 1
    return [
        {
            "link": link,
            "types": len({word for word, _ in found[link]}),
            "tokens": found[link].total(),
            "examples": [list(pair) for pair, _ in found[link].most_common(_EXAMPLES)],
        }
        for link in ("exact", *contract.links, UNKNOWN)
    ]
