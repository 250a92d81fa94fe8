"""The cleaning experiment: one task an arm, and one that chooses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketmt.config.ablation import ProxySettings
from pocketmt.store import Summary
from tasks.caching import cached_stage


@cached_stage("tensorflow", "keras", "sentencepiece", "sacrebleu", "nltk")
def arm(
    train: Path,
    dev: Path,
    steps: Sequence[str],
    proxy: ProxySettings,
    max_length: int,
    languages: Sequence[str],
    out: Path,
) -> Summary:
    """Train a small translator on text cleaned one way, and translate dev with it."""
    from pocketmt.ablation.arm import run_arm

    return run_arm(train, dev, steps, proxy, max_length, languages, out)


@cached_stage("sacrebleu", "nltk")
def ablate(
    train: Path,
    arms: Mapping[str, Path],
    forced: Sequence[str],
    min_gain: float,
    language: str,
    out: Path,
) -> Summary:
    """Compare the arms, and clean the training set as the winner did."""
    from pocketmt.ablation.verdict import choose_cleaning

    return choose_cleaning(train, arms, forced, min_gain, language, out)
