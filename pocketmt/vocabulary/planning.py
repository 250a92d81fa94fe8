"""What is learned from a sample: the contract, the length, and how many variants to make."""

from collections.abc import Sequence

import pandas as pd

from pocketmt.augmentation.substitution import learn_lexicon
from pocketmt.augmentation.variants import make_variants, rounds_for
from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.vocabulary.encoding import Encoder, EncodingPlan
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.sampling import Sample
from pocketmt.vocabulary.source_text import SourceRules

LENGTHS = (64, 96, 128, 160, 192, 256)
"""Core ML's shapes are fixed, so a greater length slows every translation."""

_TOLERATED_LOSS = 0.005
_LENGTH_SAMPLE_ROWS = 20_000


def plan_encoding(
    sample: Sample, settings: TextSettings, augmentation: AugmentationSettings
) -> EncodingPlan:
    """Plan for `settings.max_length`. The sample's protected items must already be hidden."""
    sources, targets = sample.rows.source, sample.rows.target
    pairs = list(zip(sources.tolist(), targets.tolist(), strict=True))
    return EncodingPlan(
        max_length=settings.max_length,
        # Translation takes a sentence at a time, so a paragraph is no reason for a greater length.
        split_above=min(settings.max_length, TextSettings(tokenizer=settings.tokenizer).max_length),
        length_ratio=max(1, targets.str.len().sum()) / max(1, sources.str.len().sum()),
        augmentation=augmentation,
        rounds=rounds_for(sample.total_rows, sample.total_characters),
        lexicon=learn_lexicon(pairs if augmentation.enabled and augmentation.protected else []),
    )


def learn_with_variants(
    rows: pd.DataFrame,
    plan: EncodingPlan,
    rewrites: Sequence[str],
    settings: TextSettings,
    resources: WordResources | None,
    source_rules: SourceRules,
) -> TextContract:
    """Learn a contract from `rows`, whose protected items are hidden, and a round of variants."""
    # Subwords gain from seeing typos and placeholders. A word vocabulary would keep the typos.
    rounds = 0 if settings.tokenizer == "word" else 1
    seen = pd.concat([rows, make_variants(rows, plan.augmentation, rounds, plan.lexicon)])
    origins = pd.Index(rows.id).get_indexer(seen.id).tolist()
    sides = seen.source.tolist(), seen.target.tolist()
    return learn_contract(*sides, settings, rewrites, resources, origins, source_rules=source_rules)


def choose_length(rows: pd.DataFrame, contract: TextContract, plan: EncodingPlan) -> int:
    """Return the smallest length, from the plan's up, that nearly all of a sample's rows fit.

    Rows that would fit no length are no reason to raise it.
    """
    rows = rows.sample(min(len(rows), _LENGTH_SAMPLE_ROWS), random_state=0)
    parts = Encoder(contract, plan).parts(rows)
    needs = parts.groupby("id").agg({"tokens": "max", "weight": "first"})
    lengths = [plan.max_length, *(each for each in LENGTHS if each > plan.max_length)]
    lost = [needs.weight[needs.tokens > length].sum() / needs.weight.sum() for length in lengths]
    return next(
        length
        for length, share in zip(lengths, lost, strict=True)
        if share <= lost[-1] + _TOLERATED_LOSS
    )
