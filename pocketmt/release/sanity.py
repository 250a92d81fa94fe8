"""What any model must do, with or without an earlier release to beat."""

from collections.abc import Iterator

import pandas as pd

from pocketmt.evaluation.behaviour import does_not_loop
from pocketmt.evaluation.metrics import chrf_difference

# Shares of the dev set. A weak but honest model stays well inside these.
_MOST_EMPTY = 0.05
_MOST_LOOPING = 0.2
_MOST_COLLAPSED = 0.5
_MOST_ALIKE = 0.2


def sanity_faults(dev: pd.DataFrame) -> Iterator[str]:
    """Why a model is of no use. `dev` has `source`, `target` and its `translation`."""
    dev = dev.drop_duplicates("source")
    sources, references, texts = (
        dev[name].tolist() for name in ("source", "target", "translation")
    )
    gain = chrf_difference(texts, sources, references)
    if gain.low <= 0:
        yield (
            "It does not clearly beat handing back the source unchanged: its dev chrF differs "
            f"from that by {gain.value:+.2f} (95% interval {gain.low:+.2f} to {gain.high:+.2f})."
        )

    def share(count: int) -> float:
        return count / len(dev)

    empty = share(
        sum(_has_words(r) and not _has_words(t) for t, r in zip(texts, references, strict=True))
    )
    if empty > _MOST_EMPTY:
        yield f"{empty:.0%} of its dev translations are empty."
    looping = 1 - share(sum(map(does_not_loop, sources, texts, references)))
    if looping > _MOST_LOOPING:
        yield f"{looping:.0%} of its dev translations repeat themselves in a loop."

    # Sources that share a reference may share a translation.
    outputs = dev.groupby("translation").target.nunique()
    if share(outputs.max() - 1) > _MOST_ALIKE or len(outputs) < _MOST_COLLAPSED * len(
        set(references)
    ):
        yield (
            f"It gives one output for many inputs: {len(dev):,} dev sentences get "
            f"{len(outputs):,} different translations, and {outputs.max():,} of them the same one."
        )


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
