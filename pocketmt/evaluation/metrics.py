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
from pocketmt.evaluation.results import Scores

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
    """One system's score minus another's, with a 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class SentenceStats:
    """A metric's sufficient statistics per sentence, from which any subset can be scored."""

    metric: BLEU | CHRF
    counts: NDArray[np.int64]
    """(sentences, statistics)"""

    @classmethod
    def of(
        cls, metric: BLEU | CHRF, hypotheses: Sequence[str], references: References
    ) -> "SentenceStats":
        """Count each hypothesis's n-gram matches against its references."""
        streams = list(zip_longest(*map(_as_list, references)))
        # sacreBLEU's own significance tests use this method, but do not return the samples.
        return cls(metric, np.array(metric._extract_corpus_statistics(hypotheses, streams)))

    @property
    def score(self) -> float:
        """The corpus-level score."""
        return self._score(self.counts)

    @cached_property
    def resampled(self) -> NDArray[np.float64]:
        """Bootstrap scores (RESAMPLES,). Sets of equal size get the same resamples."""
        samples = _resamples(len(self.counts))
        return np.array([self._score(self.counts[rows]) for rows in samples])

    def gain_over(self, other: "SentenceStats") -> Difference:
        """This system's score minus `other`'s, with a paired bootstrap interval."""
        return Difference(
            round(self.score - other.score, 2), *_interval(self.resampled - other.resampled)
        )

    def _score(self, counts: NDArray[np.int64]) -> float:
        return self.metric._compute_score_from_stats(counts.sum(axis=0).tolist()).score


def chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """Corpus-level chrF, from 0 to 100."""
    return CHRF().corpus_score(hypotheses, [references]).score


def sentence_chrf(hypothesis: str, reference: str) -> float:
    """One sentence's chrF, from 0 to 100."""
    return CHRF().sentence_score(hypothesis, [reference]).score


def chrf_stats(hypotheses: Sequence[str], references: References) -> SentenceStats:
    """Per-sentence chrF statistics, for bootstrap resampling."""
    return SentenceStats.of(CHRF(), hypotheses, references)


def bleu_stats(hypotheses: Sequence[str], references: References, language: str) -> SentenceStats:
    """The same for BLEU. `language` is the target language."""
    bleu = BLEU(tokenize=_bleu_tokenizer(references, language), force=True)
    return SentenceStats.of(bleu, hypotheses, references)


def chrf_difference(
    hypotheses: Sequence[str], others: Sequence[str], references: Sequence[str]
) -> Difference:
    """The chrF of `hypotheses` minus that of `others`, with a paired bootstrap interval."""
    return chrf_stats(hypotheses, references).gain_over(chrf_stats(others, references))


def score_corpus(hypotheses: Sequence[str], references: References, language: str) -> Scores:
    """BLEU, chrF and exact match of a whole set. `language` is the target language."""
    everything = {"": np.ones(len(references), bool)}
    return score_groups(hypotheses, references, language, everything)[""]


def score_groups(
    hypotheses: Sequence[str],
    references: References,
    language: str,
    groups: Mapping[str, NDArray[np.bool_]],
) -> dict[str, Scores]:
    """Score each group, given as a mask (sentences,). Empty groups are left out."""
    stats = bleu_stats(hypotheses, references, language), chrf_stats(hypotheses, references)
    exact = np.array([_matches(*each) for each in zip(hypotheses, references, strict=True)])

    def scores(rows: NDArray[np.bool_]) -> Scores:
        bleu, chrf = (SentenceStats(each.metric, each.counts[rows]) for each in stats)
        return {
            "sentences": int(rows.sum()),
            "bleu": round(bleu.score, 2),
            "bleu_interval": _interval(bleu.resampled),
            "bleu_signature": str(bleu.metric.get_signature()),
            "chrf": round(chrf.score, 2),
            "chrf_interval": _interval(chrf.resampled),
            "chrf_signature": str(chrf.metric.get_signature()),
            "exact_match": round(float(exact[rows].mean()), 4),
        }

    return {name: scores(rows) for name, rows in groups.items() if rows.any()}


def _bleu_tokenizer(references: References, language: str) -> str:
    """Choose by the references' script. sacreBLEU's other tokenizers need extra downloads."""
    texts = [text for each in references for text in _as_list(each)]

    def are_in(script: regex.Pattern[str]) -> bool:
        return sum(bool(script.search(text)) for text in texts) > _SCRIPT_SHARE * len(texts)

    if are_in(_BY_CHARACTER):
        return "char"
    if are_in(_HAN):
        # Short Japanese labels can be all kanji.
        return "char" if base_code(language) == "ja" else "zh"
    return "13a"


def _as_list(references: str | Sequence[str]) -> Sequence[str]:
    return [references] if isinstance(references, str) else references


def _matches(hypothesis: str, references: str | Sequence[str]) -> bool:
    return any(hypothesis.split() == each.split() for each in _as_list(references))


def _resamples(sentences: int) -> Iterator[NDArray[np.int64]]:
    random = np.random.default_rng(0)
    return (random.integers(sentences, size=sentences) for _ in range(RESAMPLES))


def _interval(samples: NDArray[np.float64]) -> list[float]:
    return [round(end, 2) for end in np.percentile(samples, [2.5, 97.5]).tolist()]
