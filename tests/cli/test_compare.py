from types import SimpleNamespace

import pandas as pd
import pytest

from flows.compare import check_mixes, load_configs
from flows.steps.training import check_mix
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.evaluation.metrics import chrf
from pocketmt.evaluation.ranking import RANKING, RANKING_FILE, rank
from pocketmt.project.workspace import Workspace
from pocketmt.reports.comparison import ranking_sentence, ranking_tables
from pocketmt.storage.files import read_table
from tests.commands import pocketmt, pocketmt_json, statuses, tiny_workspace


def named(folder, files, **overrides):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return load_configs(Workspace(folder), list(files), overrides)


def test_flags_apply_to_every_config_and_like_names_are_told_apart(tmp_path):
    files = {"a/m.yaml": "corpus: {paths: x.tsv}", "b/m.yaml": "model: {architecture: lstm}"}
    found = named(tmp_path, files, **{"corpus.paths": ["tatoeba"], "training.steps": 7})
    assert list(found) == list(files)
    assert [each.model.architecture for each in found.values()] == ["hybrid", "lstm"]
    assert [each.training.steps for each in found.values()] == [7, 7]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("corpus: {paths: tatoeba}", "one and two differ in corpus.paths"),
        ("validation: {dev_size: 99}", "one and two differ in validation.dev_size"),
        ("model: {architecture: lsmt}", r"two\.yaml: .*Did you mean lstm"),
    ],
)
def test_configs_that_cannot_be_compared_are_named(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        named(tmp_path, {"one.yaml": "", "two.yaml": second})


@pytest.mark.parametrize(
    ("weights", "message"),
    [("{nwes: 0.5}", "two: corpus.weights names nwes"), ("{news: 2}", "two: .* no share for chat")],
)
def test_every_configs_mix_is_checked(tmp_path, weights, message):
    corpora = {name: {"name": name, "role": "corpus"} for name in ("news", "chat")}
    record = {"ingest": {"corpora": list(corpora.values())}, "quality": {"corpora": corpora}}
    configs = named(tmp_path, {"one.yaml": "", "two.yaml": f"corpus: {{weights: {weights}}}"})
    with pytest.raises(InputError, match=message):
        check_mixes(SimpleNamespace(record=record), configs)


def test_a_config_may_be_named_only_once(tmp_path):
    with pytest.raises(InputError, match="each only once"):
        load_configs(Workspace(tmp_path), ["a.yaml", "a.yaml"], {})


def test_dev_decides_the_order_and_a_near_tie_is_said_to_be_one(tmp_path):
    targets = [f"sentence number {number}" for number in range(40)]
    outputs = {"poor": ["sentence"] * 40, "close": ["no", *targets[1:]], "good": targets}
    configs, dev = [], {}
    for name, translations in outputs.items():
        dev[name], score = tmp_path / name, chrf(translations, targets)
        pd.DataFrame({"target": targets, "translation": translations}).to_parquet(dev[name])
        metrics = {"dev": {"bleu": 1, "chrf": score}, "test": {"bleu": 1, "chrf": 100 - score}}
        facts = dict.fromkeys(RANKING.names, 1) | dict.fromkeys(RANKING.names[:4], name)
        configs.append(facts | {"metrics": metrics})

    rows = rank(configs, dev, tmp_path)["comparison"]
    assert [row["config"] for row in rows] == ["good", "close", "poor"]
    assert read_table(tmp_path / RANKING_FILE).to_dict("records") == rows
    assert rows[2]["gap"] == pytest.approx(rows[2]["dev_chrf"] - 100, abs=0.01)
    assert (
        "good has the best dev chrF, but is not significantly ahead of close."
        in ranking_sentence(rows)
    )
    assert ranking_tables(rows)[0].rows[0] == ("good", "1.0", "100.0", "best", "1.0", "0.0")


@pytest.mark.slow
def test_the_command_trains_side_by_side_caches_and_releases_nothing(tmp_path):
    base = (tiny_workspace(tmp_path, **{"cluster.processes": 2}) / "pocketmt.yaml").read_text()
    (tmp_path / "brief.yaml").write_text(
        base.replace("training.steps: 150", "training.steps: 3") + "model.architecture: lstm\n"
    )
    record = pocketmt_json(tmp_path, "compare", "brief.yaml", "pocketmt.yaml")
    best, worst = rows = record["comparison"]
    assert [(row["config"], row["architecture"], row["steps"]) for row in rows] == [
        ("pocketmt", "hybrid", 150),
        ("brief", "lstm", 3),
    ]
    assert best["dev_chrf"] > 30 and worst["gap_high"] < 0
    assert all(row["package_bytes"] > 2 * row["parameters"] for row in rows)
    assert pd.read_parquet(record["table"]).to_dict("records") == rows
    assert statuses(record)["vocabulary brief"] == "ran"
    assert statuses(record)["vocabulary pocketmt"] == "cached"
    assert not list(tmp_path.glob("artifacts/projects/*/releases/*"))

    again = pocketmt(tmp_path, "compare", "brief.yaml", "pocketmt.yaml")
    assert " took " not in again.stderr
    assert "pocketmt has the best dev chrF." in again.stdout


def test_a_weight_on_the_only_domain_corpus_is_refused():
    corpora = {"news": {"role": "corpus"}, "shop": {"role": "domain"}}
    settings = Settings(corpus={"weights": {"shop": 0.2}})
    run = SimpleNamespace(record={"quality": {"corpora": corpora}}, settings=settings)
    with pytest.raises(InputError, match=r"adaptation\.general_share"):
        check_mix(run)
