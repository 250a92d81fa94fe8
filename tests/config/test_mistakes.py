"""Names that stand twice, and switches given where a path belongs."""

import json
from functools import reduce

import pytest
import yaml

from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.template import config_template
from pocketmt.config.yaml_files import read_yaml
from pocketmt.errors import InputError
from pocketmt.system.resources import resource
from tests.commands import pocketmt

PATHS = [
    *("corpus.dev", "corpus.test", "validation.suites", "text.tagger", "embeddings.vectors"),
    *("embeddings.target_vectors", "release.must_keep", "release.publish", "release.git"),
    *("evaluation.test_sets.no", "cluster.scheduler"),
]


@pytest.fixture
def load(tmp_path):
    def load(config="", overrides=None):
        (tmp_path / "pocketmt.yaml").write_text(config, "utf-8")
        return load_settings(tmp_path / "pocketmt.yaml", overrides or {}, tmp_path)

    return load


@pytest.fixture(params=["file", "--set", "flow parameter"])
def value_of(request, load):
    """What a setting becomes when it is given `text` by each route."""

    def value_of(name, text):
        config = "" if name == "corpus.paths" else "corpus.paths: x.tsv\n"
        if request.param == "file":
            settings = load(f"{config}{name}: {text}")
        elif request.param == "--set":
            settings = load(config, parse_assignments([f"{name}={text}"]))
        else:
            settings = load(config, {name: yaml.safe_load(text)})
        return reduce(dict.get, name.split("."), settings.model_dump())

    return value_of


@pytest.mark.parametrize(
    ("config", "name", "lines"),
    [
        ("release:\n  margin: 0\nmodel: {}\nrelease:\n  min_chrf: 9", "release", (1, 4)),
        ("release:\n  margin: 0\n  'margin': 0", "release.margin", (2, 3)),
        ("release.margin: 1\nrelease:\n  margin:", "release.margin", (1, 3)),
        ("ablation:\n  proxy.steps: 1\n  proxy: {steps: 2}", "ablation.proxy.steps", (2, 3)),
        ("evaluation.test_sets: {a: x, a: y}", "evaluation.test_sets.a", (1, 1)),
    ],
)
def test_a_name_that_stands_twice_is_refused_with_both_lines(load, config, name, lines):
    with pytest.raises(InputError, match=f"{name} twice, on line {lines[0]} and line {lines[1]}"):
        load(config)


def test_the_command_exits_with_2(tmp_path):
    (tmp_path / "pocketmt.yaml").write_text("release: {margin: 0}\nrelease: {}\n")
    assert "line 1 and line 2" in pocketmt(tmp_path, "run", status=2).stderr


def test_dotted_and_nested_names_may_share_a_section(load):
    release = load("release.margin: 1\nrelease:\n  min_chrf: 9").release
    assert (release.margin, release.min_chrf) == (1, 9)


def test_lists_and_aliases(tmp_path):
    deployments = resource("prefect.yaml")
    assert read_yaml(deployments, yaml.SafeLoader) == yaml.safe_load(deployments.read_bytes())
    (file := tmp_path / "x.yaml").write_text("all:\n- a: 1\n- a: 1\n  a: 2")
    with pytest.raises(InputError, match=r"all\[1\].a twice, on line 3 and line 4"):
        read_yaml(file)
    file.write_text("a: &a {b: *a}")
    with pytest.raises(InputError, match="not valid YAML"):
        read_yaml(file)


@pytest.mark.parametrize("name", PATHS)
def test_a_switch_never_becomes_a_path(value_of, name):
    for text in ("false", "No", "OFF", "none", "NULL", "~", '""', '"false"', "0", "[]"):
        assert value_of(name, text) is None
    for text in ("true", "Yes", "on", "1", "[a, b]", "[a]", "{a: b}"):
        # In a file, that mapping names the test set `no.a`.
        if (name, text) != ("evaluation.test_sets.no", "{a: b}"):
            with pytest.raises(InputError, match=name):
                value_of(name, text)


@pytest.mark.parametrize("text", ["false", "true", "none", "[x.tsv, off]"])
def test_a_corpus_cannot_be_switched_off(value_of, text):
    with pytest.raises(InputError, match=r"corpus\.paths cannot be"):
        value_of("corpus.paths", text)


def test_such_a_folder_is_named_with_a_dot(value_of, tmp_path):
    assert value_of("release.publish", "./false") == str(tmp_path / "false")


def test_an_override_switches_off_what_the_file_sets(load):
    config = "corpus.paths: x.tsv\nrelease.publish: out\nevaluation.test_sets.a: a.tsv"
    settings = load(config, {"release.publish": False, "evaluation.test_sets": {"a": "off"}})
    assert (settings.release.publish, settings.evaluation.test_sets) == (None, {})


def test_norwegian(load, tmp_path):
    corpus = load("corpus: {source: no, paths: [no, en]}").corpus
    assert (corpus.source, corpus.paths) == ("no", (str(tmp_path / "no"), str(tmp_path / "en")))


def test_init_writes_such_paths_so_that_they_read_back(load, tmp_path):
    given = {"corpus.paths": ["./on", "./starter", "data"], "release.publish": "./false"}
    settings = load("", given)
    template = config_template(settings, given, tmp_path)
    assert json.dumps(given["corpus.paths"]) in template
    assert load(template) == settings
