"""What each arm does to the training rows, before anything is trained."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import pandas as pd

from pocketmt.ablation.design import Arm, Steps
from pocketmt.ablation.results import SurveyResult
from pocketmt.ablation.sample import SURVEY_ROWS
from pocketmt.cleaning.effects import effect_on_pairs
from pocketmt.cleaning.registry import clean_pairs, clean_texts, rewrites_among
from pocketmt.storage.files import write_json
from pocketmt.storage.tables import sample_rows


def survey(train: Path, arms: Sequence[Arm], language: str, out: Path) -> SurveyResult:
    """Measure each arm's effect on a sample of the rows, and write survey.json.

    A share compares the arm's two cleanings, since one step can leave another nothing to do.
    """
    rows = sample_rows(train, SURVEY_ROWS).to_pandas()

    @cache
    def seen_by_model(steps: Steps) -> pd.Series:
        kept = clean_pairs(rows, steps, language)
        sources = clean_texts(kept.source, rewrites_among(steps), language)
        pairs = [
            f"{' '.join(source.split())}\t{target}"
            for source, target in zip(sources, kept.target, strict=True)
        ]
        return pd.Series(pairs, kept.index, object).reindex(rows.index, fill_value="")

    effects = {arm.name: asdict(effect_on_pairs(rows, arm.tested, language)) for arm in arms}
    shares = {
        arm.name: float((seen_by_model(arm.steps) != seen_by_model(arm.against)).mean())
        for arm in arms
    }
    write_json(out / "survey.json", {"shares": shares, "effects": effects})
    return {"shares": shares}
