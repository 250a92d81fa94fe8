"""Fits a model's confidence to its translations of dev, and of text made to be unlike dev."""

import re
from collections.abc import Sequence
from random import Random

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pocketmt.evaluation.metrics import SentenceStats, chrf_stats, sentence_chrf
from pocketmt.evaluation.results import ConfidenceResult, CoveragePoint
from pocketmt.evaluation.translations import stable_sample
from pocketmt.runtime.translation import signals_of
from pocketmt.runtime.translator import Translator
from pocketmt.text.confidence import ConfidenceRules, Signals

Pair = tuple[str, str]

GOOD_CHRF = 50
_DEV_ROWS = 1000
_UNLIKE_SHARE = 0.4
_SHORT_SOURCE = 80
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_COVERAGE_POINTS = 10


def calibrate(translator: Translator, dev: pd.DataFrame, threshold: float) -> ConfidenceRules:
    """Estimate the probability that a sentence's chrF is at least GOOD_CHRF."""
    from sklearn.linear_model import LogisticRegression

    rows = stable_sample(dev, _DEV_ROWS)
    pairs = list(zip(rows.source, rows.target, strict=True))
    signals, chrf = _measure(translator, pairs + unlike(pairs, Random(0)))
    features = np.array(signals) if signals else np.zeros((1, len(Signals._fields)))
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    # Two average rows, one of each label, let it fit a model that is always right or always wrong.
    scaled = np.vstack([(features[: len(chrf)] - mean) / scale, np.zeros((2, len(mean)))])
    fitted = LogisticRegression().fit(scaled, [*(x >= GOOD_CHRF for x in chrf), True, False])
    weights = fitted.coef_[0] / scale
    return ConfidenceRules(
        weights=weights.round(4).tolist(),
        bias=round(float(fitted.intercept_[0] - weights @ mean), 4),
        threshold=threshold,
    )


def unlike(pairs: Sequence[Pair], random: Random) -> list[Pair]:
    """Make pairs with what real text has more of than dev: length, and unknown words."""
    made = []
    for source, target in random.sample(pairs, round(_UNLIKE_SHARE * len(pairs))):
        while len(source) < _SHORT_SOURCE and random.random() < 0.6:
            more = random.choice(pairs)
            source, target = _joined(source, more[0]), _joined(target, more[1])
        share = random.choice((0.15, 0.3, 0.5))
        made.append((_with_unknown_words(source, share, random), target))
    return made


def _joined(first: str, second: str) -> str:
    return f"{first.rstrip('.!?。')}, {second[:1].lower()}{second[1:]}"


def _with_unknown_words(text: str, share: float, random: Random) -> str:
    """Give words the endings of others, which is as new to the model as a rare word."""
    words = _LONG_WORD.findall(text)

    def change(match: re.Match[str]) -> str:
        if random.random() >= share:
            return match[0]
        return match[0][:2] + random.choice(words)[:0:-1].lower()[:3] + match[0][-3:]

    return _LONG_WORD.sub(change, text)


def _measure(translator: Translator, pairs: Sequence[Pair]) -> tuple[list[Signals], list[float]]:
    """The signals of each row's least likely sentence, and the row's chrF."""
    documents = [translator.splitter.split(source) for source, _ in pairs]
    rows = [
        ([each for line in lines for each in line.sentences], target)
        for lines, (_, target) in zip(documents, pairs, strict=True)
    ]
    rows = [
        (sentences, target)
        for sentences, target in rows
        if any(each.parts for each in sentences) and not any(x.inner_texts for x in sentences)
    ]
    parts = [part for sentences, _ in rows for each in sentences for part in each.parts]
    found = iter(translator.search(parts))
    signals, texts = [], []
    for sentences, _ in rows:
        own, finished = [], []
        for sentence in sentences:
            best = [next(found)[0] for _ in sentence.parts]
            outputs = map(translator.contract.decode, [x.ids for x in best], sentence.words)
            finished.append(translator.assembler.finish(sentence, outputs))
            own += [signals_of(sentence, best, finished[-1])] if best else []
        signals.append(min(own))
        texts.append(translator.assembler.join(each.text for each in finished))
    return signals, list(map(sentence_chrf, texts, (target for _, target in rows)))


def describe_confidence(rows: pd.DataFrame) -> ConfidenceResult:
    """The chrF of translated rows that are reliable, and of the most confident tenths."""
    ranked = rows.sort_values("confidence", ascending=False, kind="stable")
    stats = chrf_stats(ranked.translation.tolist(), ranked.target.tolist())

    def point(shown: NDArray[np.bool_]) -> CoveragePoint:
        chrf = SentenceStats(stats.metric, stats.counts[shown]).score
        return {"shown": round(float(shown.mean()), 3), "chrf": round(chrf, 2)}

    counts = np.unique(np.ceil(np.linspace(0, len(rows), _COVERAGE_POINTS + 1)))[1:]
    reliable = ranked.reliable.to_numpy(bool)
    return {
        "curve": [point(np.arange(len(rows)) < count) for count in counts],
        "reliable": point(reliable) if reliable.any() else None,
    }
