"""sacreBLEU's BLEU and chrF, cased and detokenised, with bootstrap intervals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU, CHRF

from pocketmt.corpus.languages import base_code
from pocketmt.store import Summary

RESAMPLES = 1000
# sacreBLEU's default tokenizer would take a whole sentence of these for one word.
_BLEU_TOKENIZERS = {"zh": "zh", "ja": "char", "th": "char", "km": "char", "lo": "char"}


@dataclass(frozen=True)
class Difference:
    """How far one system's score lies above another's, with a 95% interval."""

    value: float
    low: float
    high: float


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(hypotheses, [references]).score


def sentence_chrf(hypothesis: str, reference: str) -> float:
    return CHRF().sentence_score(hypothesis, [reference]).score


def score_corpus(hypotheses: Sequence[str], references: Sequence[str], language: str) -> Summary:
    bleu = BLEU(tokenize=_BLEU_TOKENIZERS.get(base_code(language), "13a"), force=True)
    scores: Summary = {"sentences": len(references)}
    for name, metric in (("bleu", bleu), ("chrf", CHRF())):
        value, resampled = _bootstrap(metric, hypotheses, references)
        scores[name] = round(value, 2)
        scores[f"{name}_interval"] = [round(end, 2) for end in _interval(resampled)]
        scores[f"{name}_signature"] = str(metric.get_signature())
    return scores


def chrf_difference(
    hypotheses: Sequence[str], others: Sequence[str], references: Sequence[str]
) -> Difference:
    """A paired bootstrap: both systems are scored on the same resampled sentences."""
    value, resampled = _bootstrap(CHRF(), hypotheses, references)
    other_value, other_resampled = _bootstrap(CHRF(), others, references)
    low, high = _interval(resampled - other_resampled)
    return Difference(round(value - other_value, 2), round(low, 2), round(high, 2))


def _bootstrap(
    metric: BLEU | CHRF, hypotheses: Sequence[str], references: Sequence[str]
) -> tuple[float, NDArray[np.float64]]:
    # sacreBLEU's own significance tests use these two methods, but do not return the samples.
    counts = np.array(metric._extract_corpus_statistics(hypotheses, [references]))

    def score(rows: NDArray[np.int64]) -> float:
        return metric._compute_score_from_stats(rows.sum(axis=0).tolist()).score

    return score(counts), np.array([score(counts[rows]) for rows in _resamples(len(counts))])


def _resamples(sentences: int) -> Iterator[NDArray[np.int64]]:
    random = np.random.default_rng(0)
    return (random.integers(sentences, size=sentences) for _ in range(RESAMPLES))


def _interval(samples: NDArray[np.float64]) -> list[float]:
    return np.percentile(samples, [2.5, 97.5]).tolist()
