"""Each corpus's share of the batches."""

from collections.abc import Collection, Mapping

from pocketmt.config.data import CorpusSettings, MixStage
from pocketmt.errors import InputError

Shares = dict[str, float]

# Below 1, a small corpus gets more than its size would give it, so no one kind of text dominates.
_SIZE_EXPONENT = 0.7
# A tiny corpus would otherwise be repeated until the model knew it by heart.
_MAX_UPSAMPLING = 3.0


def mix_stages(settings: CorpusSettings, corpora: Collection[str]) -> list[MixStage]:
    """Return the mix from the first step on, and each later one, with weights for `corpora` only.

    A stage replaces all earlier weights. Raises InputError if a stage leaves nothing to train on.
    """
    given = {0.0: settings.weights} | {stage.start: stage.weights for stage in settings.stages}
    stages: list[MixStage] = []
    for start, weights in given.items():
        own = {name: weight for name, weight in weights.items() if name in corpora}
        corpus_shares(dict.fromkeys(corpora, 1), own)
        if not stages or own != stages[-1].weights:
            stages.append(MixStage(start=start, weights=own))
    return stages


def corpus_shares(tokens: Mapping[str, int], weights: Mapping[str, float]) -> Shares:
    """Return shares that add up to 1, for corpora of these sizes.

    Corpora with no weight divide what is left over. If all have one, the weights are relative.
    """
    named = {name: weights[name] for name in tokens if name in weights}
    others = {name: size for name, size in tokens.items() if name not in named}
    taken = sum(named.values())
    if not others and not taken:
        raise InputError(f"The weights of {_listed(named)} are 0, so nothing is left to train on.")
    if not others:
        return {name: weight / taken for name, weight in named.items()}
    if taken > 1 + 1e-9:
        raise InputError(
            f"The weights of {_listed(named)} add up to {taken:g}, which leaves no share for "
            f"{_listed(others)}. Give shares that add up to at most 1, or a weight to every "
            "corpus."
        )
    rest = max(0.0, 1 - taken)
    shares = named | {name: rest * share for name, share in _default_shares(others).items()}
    return {name: shares[name] for name in tokens}


def describe(shares: Shares) -> str:
    """List the shares for the log, largest first."""
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return ", ".join(f"{name} {share:.1%}" for name, share in ranked)


def _default_shares(tokens: Mapping[str, int]) -> Shares:
    total = sum(tokens.values())
    scale = sum(size**_SIZE_EXPONENT for size in tokens.values())
    shares = {
        name: min(size**_SIZE_EXPONENT / scale, _MAX_UPSAMPLING * size / total)
        for name, size in tokens.items()
    }
    return {name: share / sum(shares.values()) for name, share in shares.items()}


def _listed(names: Collection[str]) -> str:
    shown = list(names)
    return ", ".join(shown[:3]) + (f" and {len(shown) - 3} more" if len(shown) > 3 else "")
