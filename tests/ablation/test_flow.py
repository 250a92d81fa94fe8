import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from pocketmt.storage.files import folder_digests, read_table
from tests.commands import pocketmt_json, starter_pairs, statuses, tiny_workspace, write_corpus

pytestmark = pytest.mark.slow

SETTINGS = {
    "ablation.enabled": True,
    "ablation.steps": ["strip_punctuation"],
    "ablation.seeds": 2,
    "cluster.processes": 1,
}


def trainings(folder):
    """When each was written, so that one that is trained again shows."""
    manifests = folder.glob("artifacts/cache/arm/[!.]*/stage.json")
    return {(path.parent.name, path.stat().st_mtime_ns) for path in manifests}


def retrain(folder, pairs):
    write_corpus(folder / "data/raw/pairs.tsv", pairs)
    script = Path(__file__).with_name("retraining.py")
    return json.loads(subprocess.check_output([sys.executable, "-P", script], cwd=folder))


def test_arms_are_trained_only_when_they_are_new_or_the_corpus_has_drifted(tmp_path):
    pairs = starter_pairs(1500)
    random.Random(0).shuffle(pairs)
    folder = tiny_workspace(tmp_path, **SETTINGS)
    first = retrain(folder, pairs[:1000])["ablation"]
    trained, project = trainings(folder), folder_digests(folder / "artifacts/projects")
    assert len(trained) == 4 and first["reused_from"] is None

    wider = pocketmt_json(folder, "ablate", "--set=ablation.arms=strip_accents,drop_urls")
    assert len(trainings(folder) - trained) == 2 and trained < trainings(folder)
    assert wider["ablation"]["baseline"]["chrf_by_seed"] == first["baseline"]["chrf_by_seed"]
    assert "strip_accents" in Path(wider["ablation_report"]).read_text("utf-8")
    assert folder_digests(folder / "artifacts/projects") == project

    trained = trainings(folder)
    assert statuses(retrain(folder, pairs[:1000]))["ablate"] == "cached"
    grown = retrain(folder, pairs[:1150])["ablation"]
    assert grown["reused_from"] and grown["arms"] == first["arms"]
    assert grown["rows"] > first["rows"] and trainings(folder) == trained

    # Little has changed since the last run, but much has since the verdict.
    assert retrain(folder, pairs[:1300])["ablation"]["reused_from"] is None
    assert len(trainings(folder) - trained) == 4


def test_the_domain_is_cleaned_too_and_leaves_the_experiment_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("SURVEY_ROWS", "100")
    pairs = starter_pairs(1100)
    random.Random(0).shuffle(pairs)
    settings = {"ablation.steps": ["drop_urls"], "ablation.force": ["strip_markup"]}
    settings |= {"ablation.proxy.steps": 1, "corpus.domain": ["own.tsv"]}
    folder = tiny_workspace(tmp_path, **SETTINGS | settings)
    own = [(f"{es} <b>Ya</b>" if n % 20 == 0 else es, en) for n, (es, en) in enumerate(pairs[600:])]

    write_corpus(folder / "own.tsv", own[:400])
    first = retrain(folder, pairs[:600])
    assert any(entry.startswith("sample/") for entry in first["cache"])
    assert first["ablation"]["rows"] == first["quality"]["corpora"]["pairs"]["rows"]
    rows = read_table(Path(first["domain_rows"]))
    assert set(rows.corpus) == {"own"}
    assert rows.source.str.endswith(" Ya").any() and not rows.source.str.contains("<b>").any()

    write_corpus(folder / "own.tsv", own)
    ran = statuses(retrain(folder, pairs[:600]))
    assert (ran["ablate"], ran["clean_domain"]) == ("cached", "ran")
