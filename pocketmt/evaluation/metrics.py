"""sacreBLEU's BLEU and chrF, cased and detokenised, with bootstrap intervals; and exact match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
import regex
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU, CHRF

from pocketmt.corpus.languages import base_code
from pocketmt.storage.files import Summary

RESAMPLES = 1000
# Scripts in which spaces do not mark words. Line break class SA holds Thai, Lao, Khmer, Myanmar
# and the Tai scripts. Korean has spaces, but joins particles and endings to its words.
_BY_CHARACTER = regex.compile(
    r"[\p{Line_Break=SA}\p{Tibetan}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Yi}\p{Javanese}"
    r"\p{Balinese}]"
)
_HAN = regex.compile(r"\p{Han}")
# Well under half, since an app's strings hold many rows of names and placeholders alone.
_SCRIPT_SHARE = 0.25

References = Sequence[str | Sequence[str]]
"""For each sentence, one reference or several."""


@dataclass(frozen=True)
class Difference:
    """How far one system's score lies above another's, with a 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Tally:
    """A metric's counts for each sentence, from which any sample of them can be scored."""

    metric: BLEU | CHRF
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, metric: BLEU | CHRF, hypotheses: Sequence[str], references: References) -> "Tally":
        streams = list(zip_longest(*map(_listed, references)))
        # sacreBLEU's own significance tests use this method, but do not return the samples.
        return cls(metric, np.array(metric._extract_corpus_statistics(hypotheses, streams)))

    @property
    def score(self) -> float:
        return self._score(self.counts)

    @cached_property
    def resampled(self) -> NDArray[np.float64]:
        samples = _resamples(len(self.counts))
        return np.array([self._score(self.counts[rows]) for rows in samples])

    def above(self, other: "Tally") -> Difference:
        """A paired bootstrap: both systems are scored on the same resampled sentences."""
        return Difference(
            round(self.score - other.score, 2), *_interval(self.resampled - other.resampled)
        )

    def _score(self, counts: NDArray[np.int64]) -> float:
        return self.metric._compute_score_from_stats(counts.sum(axis=0).tolist()).score


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    return CHRF().corpus_score(hypotheses, [references]).score


def sentence_chrf(hypothesis: str, reference: str) -> float:
    return CHRF().sentence_score(hypothesis, [reference]).score


def chrf_tally(hypotheses: Sequence[str], references: References) -> Tally:
    return Tally.of(CHRF(), hypotheses, references)


def chrf_difference(
    hypotheses: Sequence[str], others: Sequence[str], references: Sequence[str]
) -> Difference:
    return chrf_tally(hypotheses, references).above(chrf_tally(others, references))


def score_corpus(hypotheses: Sequence[str], references: References, language: str) -> Summary:
    everything = {"": np.ones(len(references), bool)}
    return score_groups(hypotheses, references, language, everything)[""]


def score_groups(
    hypotheses: Sequence[str],
    references: References,
    language: str,
    groups: Mapping[str, NDArray[np.bool_]],
) -> dict[str, Summary]:
    """The scores of each group of the sentences. Empty groups are left out."""
    bleu = BLEU(tokenize=_bleu_tokenizer(references, language), force=True)
    tallies = {
        "bleu": Tally.of(bleu, hypotheses, references),
        "chrf": chrf_tally(hypotheses, references),
    }
    exact = np.array([_matches(*each) for each in zip(hypotheses, references, strict=True)])

    def scores(rows: NDArray[np.bool_]) -> Summary:
        found: Summary = {"sentences": int(rows.sum())}
        for name, whole in tallies.items():
            part = Tally(whole.metric, whole.counts[rows])
            found[name] = round(part.score, 2)
            found[f"{name}_interval"] = _interval(part.resampled)
            found[f"{name}_signature"] = str(part.metric.get_signature())
        return found | {"exact_match": round(float(exact[rows].mean()), 4)}

    return {name: scores(rows) for name, rows in groups.items() if rows.any()}


def _bleu_tokenizer(references: References, language: str) -> str:
    """Chosen by the references' script. sacreBLEU's others need a download or a dictionary."""
    texts = [text for each in references for text in _listed(each)]

    def are_in(script: regex.Pattern[str]) -> bool:
        return sum(bool(script.search(text)) for text in texts) > _SCRIPT_SHARE * len(texts)

    if are_in(_BY_CHARACTER):
        return "char"
    if are_in(_HAN):
        # Short Japanese labels can be all kanji.
        return "char" if base_code(language) == "ja" else "zh"
    return "13a"


def _listed(references: str | Sequence[str]) -> Sequence[str]:
    return [references] if isinstance(references, str) else references


def _matches(hypothesis: str, references: str | Sequence[str]) -> bool:
    return any(hypothesis.split() == each.split() for each in _listed(references))


def _resamples(sentences: int) -> Iterator[NDArray[np.int64]]:
    random = np.random.default_rng(0)
    return (random.integers(sentences, size=sentences) for _ in range(RESAMPLES))


def _interval(samples: NDArray[np.float64]) -> list[float]:
    return [round(end, 2) for end in np.percentile(samples, [2.5, 97.5]).tolist()]
