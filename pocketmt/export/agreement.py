"""Checks that saved packages compute what the Keras model does.

Keras is given the weights as the packages store them. The cost of compression is measured by chrF
elsewhere; here only rounding may differ, so every precision meets the same tight limits.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from pocketmt.decoding.beam import Hypothesis
from pocketmt.decoding.stepper import Stepper
from pocketmt.errors import CheckFailed
from pocketmt.runtime.interpreter import Interpreter
from pocketmt.runtime.package import WEIGHT_FILE, Array, read_package
from pocketmt.tokenizers.special import PAD, START, STOP

Ids = Sequence[int]
Search = Callable[[Stepper, Sequence[Ids]], list[list[Hypothesis]]]

# As shares of the standard deviation of Keras's logits.
TYPICAL_LOGIT_LIMIT = 0.01
WORST_LOGIT_LIMIT = 0.25
# A model that has learned nothing may give all tokens the same logit.
_MIN_SPREAD = 1.0
_FLAT_SPREAD = 0.001
# The mean total variation distance between the two attention distributions.
ATTENTION_LIMIT = 0.02
# Rounding can tip a near-tie, and now and then the search goes a different way from there.
TIE_MARGIN = 0.02
DIVERGED_LIMIT = 0.1

_FORCED_SENTENCES = 16
_FORCED_ROWS = 2
_SEARCHED_SENTENCES = 200
_ADVICE = (
    "The bundle was not made. Try `--set export.precision=float32`, which rules out float16 "
    "overflow; if that fails too, the model does not convert faithfully."
)


class Disagreement(CheckFailed):
    """The packages differ from Keras by more than rounding."""


@dataclass(frozen=True)
class Agreement:
    """How closely packages match Keras."""

    typical_logit_error: float
    """The RMS error, as a share of the logits' standard deviation."""
    largest_logit_difference: float
    sentences: int
    identical: int
    diverged: int
    """Translations that differ, and whose scores are too far apart for a tie."""


def check_constants(package: Path, expected: Mapping[str, Array]) -> None:
    """Compare every saved constant, since one wrong weight may not show in a sample's logits."""
    found = Interpreter(read_package(package)).constants
    for name, value in expected.items():
        if name not in found or not np.array_equal(found[name][0], value):
            raise CheckFailed(
                f"{package / WEIGHT_FILE} does not hold the weights that were converted: "
                f"{name} differs. Check the disk, and run again."
            )


def check_agreement(
    packages: Stepper, keras: Stepper, sources: Sequence[Ids], search: Search
) -> Agreement:
    """Compare logits, attention and translations of `sources` between the two models.

    Raises Disagreement if any differs by more than rounding explains.
    """
    sources = [ids[: keras.max_length - 1] for ids in sources if ids][:_SEARCHED_SENTENCES]
    if not sources:
        raise CheckFailed("The dev set has no text to check the packages with. Add rows to it.")
    typical, worst, largest, moved = _forced_errors(packages, keras, sources[:_FORCED_SENTENCES])
    # Written so that NaN fails.
    if not (typical <= TYPICAL_LOGIT_LIMIT and worst <= WORST_LOGIT_LIMIT):
        raise Disagreement(
            f"The saved packages' logits differ from Keras's by {typical:.2%} of their spread, and "
            f"by {worst:.2%} at worst; the limits are {TYPICAL_LOGIT_LIMIT:.0%} and "
            f"{WORST_LOGIT_LIMIT:.0%}. {_ADVICE}"
        )
    if not moved <= ATTENTION_LIMIT:
        raise Disagreement(
            f"The saved packages' attention differs from Keras's by {moved:.1%}; the limit "
            f"is {ATTENTION_LIMIT:.0%}. {_ADVICE}"
        )

    found, expected = (search(model, sources) for model in (packages, keras))
    differing = [(a[0], b[0]) for a, b in zip(found, expected, strict=True) if a[0].ids != b[0].ids]
    diverged = sum(not _is_tie(*pair) for pair in differing)
    if diverged > math.ceil(DIVERGED_LIMIT * len(sources)):
        raise Disagreement(
            f"The saved packages and Keras translate {diverged} of {len(sources)} sentences "
            f"differently, not counting near-ties. {_ADVICE}"
        )
    return Agreement(typical, largest, len(sources), len(sources) - len(differing), diverged)


def _is_tie(found: Hypothesis, expected: Hypothesis) -> bool:
    return math.isclose(found.score, expected.score, rel_tol=TIE_MARGIN, abs_tol=TIE_MARGIN)


def _forced_errors(
    packages: Stepper, keras: Stepper, sources: Sequence[Ids]
) -> tuple[float, float, float, float]:
    """Return the relative RMS and maximum logit errors, the absolute maximum, and attention's."""
    spreads, squares, errors, differences, moved = [], [], [], [], []
    steps = zip(_force_decode(packages, sources), _force_decode(keras, sources), strict=True)
    for (found, attention), (expected, keras_attention) in steps:
        if keras_attention is not None:
            given = 0 if attention is None else attention
            moved.append(np.abs(given - keras_attention).sum(axis=1).mean() / 2)
        difference = found - expected
        # Softmax ignores a shift that all tokens share.
        error = np.abs(difference - difference.mean(axis=1, keepdims=True))
        spreads.append(expected.std(axis=1).mean())
        squares.append(np.square(error).mean())
        errors.append(error.max())
        differences.append(np.abs(difference).max())
    if fmean(spreads) < _FLAT_SPREAD:
        moved = []  # Attention decides nothing in such a model, and rounding alone places it.
    spread = max(fmean(spreads), _MIN_SPREAD)
    typical, worst = float(np.sqrt(np.mean(squares))), float(np.max(errors))
    return typical / spread, worst / spread, float(np.max(differences)), fmean(moved or [0])


def _force_decode(model: Stepper, sources: Sequence[Ids]) -> Iterator[tuple[Array, Array | None]]:
    """Yield (rows, vocabulary) logits and attention at each position, for fixed input tokens."""
    length = model.max_length
    every_token = np.concatenate(sources)
    rows = [*sources, np.resize(every_token, length - 1).tolist()]
    source_ids = np.array(
        [[*ids, STOP, *[PAD] * (length - len(ids) - 1)] for ids in rows], np.int32
    )
    wanted = np.resize(every_token, (len(rows) * _FORCED_ROWS, length)).astype(np.int32)
    tokens = np.full(len(wanted), START, np.int32)

    encoded, state = model.encode(source_ids)
    state = {name: tensor.repeat(_FORCED_ROWS, axis=0) for name, tensor in state.items()}
    for position in range(length):
        logits, state, attention = model.step(tokens, position, state, encoded)
        # The decoder may know fewer tokens than the source has.
        tokens = wanted[:, position] % logits.shape[1]
        yield logits, attention
