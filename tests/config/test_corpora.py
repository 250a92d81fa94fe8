"""The settings of several corpora: names, a domain, weights and stages."""

import re

import pytest

from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.template import config_template
from pocketmt.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(*assignments, config="corpus.paths: x.tsv", **overrides):
        (file := tmp_path / "pocketmt.yaml").write_text(config, "utf-8")
        return load_settings(file, parse_assignments(assignments) | overrides, tmp_path)

    return load


def test_a_name_stays_in_front_of_its_location(load, tmp_path):
    given = "news=a.tsv,b=opus:Books@v1,opus:TED,web=https://h/x?a=b,https://h/x?a=b,t=tatoeba"
    corpus = load(f"corpus.paths={given}", "corpus.domain=mine=r").corpus
    assert corpus.paths == (f"news={tmp_path}/a.tsv", *given.split(",")[1:])
    assert corpus.domain == (f"mine={tmp_path}/r",)
    assert load(**{"corpus.paths": corpus.paths}).corpus.paths == corpus.paths


@pytest.mark.parametrize("path", ["year=2025", "year=2025/a=b.tsv", "year=*/*.tsv", "./new=x"])
def test_a_path_may_hold_an_equals_sign(load, tmp_path, path):
    (tmp_path / "year=2025").mkdir()
    (tmp_path / "year=2025/a=b.tsv").touch()
    assert load(f"corpus.paths={path}").corpus.paths == (str(tmp_path / path),)


def test_a_domain_needs_a_general_corpus(load):
    with pytest.raises(InputError, match="general text, and none was given"):
        load("corpus.domain=r.tsv", config="")
    assert load("corpus.domain=r.tsv", "corpus.paths=starter", config="").corpus.domain
    assert not load("corpus.domain=off", config="corpus.domain: r.tsv").corpus.domain


def test_a_named_starter_is_still_the_starter(load):
    assert load("corpus.paths=toy=starter", config="").project_name == "starter"


def test_layers_merge_name_by_name(load):
    config = """
corpus:
  paths: x
  quoting: none
  columns: 1,2
  weights: {a: 1, b: 2, gone: 3}
  named: {v1.2: {columns: "2,1", credit: Us}}
"""
    stages = "corpus.stages=[{start: 0.8, weights: {a: 0.5}}]"
    changes = ("corpus.weights.v1.2=0.3", "corpus.weights.gone=", stages)
    named = {"corpus.named": {"v1.2": {"delimiter": "pipe"}}}
    corpus = load(*changes, config=config, **named).corpus
    assert corpus.weights == {"a": 1, "b": 2, "v1.2": 0.3}
    assert [(stage.start, stage.weights) for stage in corpus.stages] == [(0.8, {"a": 0.5})]
    own, other = corpus.reading("v1.2"), corpus.reading("a")
    assert (own.columns, own.delimiter, own.quoting) == ("2,1", "|", "none")
    assert other == load("corpus.quoting=none", "corpus.columns=1,2").corpus.reading()


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        ("corpus.weights.a=-1", "corpus.weights.a cannot be -1"),
        ("corpus.weights=1", "write corpus.weights.NAME"),
        ("corpus.named.a.license=MIT", "Did you mean licence?"),
        ("corpus.named.a=x", "corpus.named.NAME.OPTION"),
        ("corpus.named.a.columns=1", "corpus.named.a.columns cannot be 1: give two"),
        ("corpus.stages=[{", "corpus.stages cannot be"),
        ("corpus.stages=[{start: 80, weights: {}}]", "corpus.stages.start cannot be 80"),
        ("corpus.stages=[{start: .8, weights: {}}, {start: .5, weights: {}}]", "start after"),
        ("corpus.dev=a;corpus.general_dev=b", "both name the general dev set"),
        ("corpus.paths=news=", "corpus.paths cannot be empty"),
    ],
)
def test_a_mistake_is_explained(load, assignments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(*assignments.split(";"))


def test_init_writes_names_that_read_back(load, tmp_path):
    given = {"corpus.paths": ["news=data/a", "./a=b"], "corpus.domain": ["r"]}
    settings = load(**given)
    template = config_template(settings, given, tmp_path)
    assert '["news=data/a", "./a=b"]' in template
    assert load(config=template) == settings
