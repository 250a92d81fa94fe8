from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pocketmt.ablation.last_findings import LastFindings, drift_between
from pocketmt.errors import InputError
from pocketmt.project.workspace import Project
from pocketmt.quality.drift import SIDES, Profile
from pocketmt.quality.snapshot import Snapshot


def outline(folder, rows=1000, markup=0.05, length=30, words=100):
    stats = {
        "rows": rows,
        "lengths": dict.fromkeys(SIDES, length),
        "flag_rates": {"markup": markup},
    }
    counts = pd.Series(1, np.arange(words, dtype=np.uint64))
    profile = Profile(stats, np.arange(rows, dtype=np.uint64), dict.fromkeys(SIDES, counts))
    Snapshot(profiles={("corpus", "a"): profile}).write(folder)
    return folder


def test_a_little_more_of_the_same_is_no_drift(tmp_path):
    now = outline(tmp_path / "now", rows=1200, markup=0.055, length=31, words=103)
    assert drift_between(outline(tmp_path / "then"), now) == []


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rows": 1300}, "come to 30% of the corpus"),
        ({"markup": 0.07}, "flagged markup moved by +2.0%"),
        ({"markup": 0}, "flagged markup moved by -5.0%"),
        ({"length": 36}, "source length moved by +20%"),
        ({"words": 125}, "20% of the source words are new"),
    ],
)
def test_drift_is_named(tmp_path, change, reason):
    reasons = drift_between(outline(tmp_path / "then"), outline(tmp_path / "now", **change))
    assert reason in reasons[0]


@pytest.mark.parametrize("name", ["origin.json", "findings.json", "corpus/pairs.parquet"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("{")])
def test_damaged_findings_count_as_none(tmp_path, name, damage):
    last = LastFindings(Project(tmp_path / "project"))
    (tmp_path / "found").write_text("{}")
    last.replace({"date": "2026-01-02"}, tmp_path / "found", outline(tmp_path / "then"))
    assert last.origin()["date"] == "2026-01-02"
    damage(last.folder / name)
    assert last.origin() is None


def test_findings_of_a_later_version_are_refused_and_not_replaced(tmp_path):
    last = LastFindings(Project(tmp_path))
    last.folder.mkdir()
    (last.folder / "origin.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        last.origin()
