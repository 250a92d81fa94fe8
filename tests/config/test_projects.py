"""A config file that lists several projects."""

import pytest

from flows.settings import load_checked_settings
from pocketmt.config.adding import add_project
from pocketmt.config.defaults import is_set
from pocketmt.config.loading import parse_assignments
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.release.registry import Registry
from tests.commands import pocketmt, pocketmt_json

TWO = """\
training: {steps: 7}
model.width: 64
corpus: {dev: dev.tsv, weights: {a: 2}}
projects:
  shop.v2:
    corpus.paths: shop
    release: {publish: out/shop}
  help:
    corpus: {paths: help, source: en, target: es, dev: null, weights: null}
    training.epochs: 2
"""


@pytest.fixture
def load(tmp_path):
    def load(*assignments, text=None, config=None):
        if text is not None:
            (tmp_path / "pocketmt.yaml").write_text(text, "utf-8")
        return load_checked_settings(Workspace(tmp_path), config, parse_assignments(assignments))

    return load


def test_a_project_lies_between_the_shared_settings_and_the_flags(load, tmp_path):
    shop, other = load("project=shop.v2", text=TWO), load("project=help", "model.width=32")
    assert (shop.project_name, shop.corpus.paths) == ("shop.v2", (str(tmp_path / "shop"),))
    assert (shop.model.width, shop.training.steps, shop.corpus.weights) == (64, 7, {"a": 2})
    assert (other.model.width, other.training.epochs) == (32, 2)
    assert not is_set(other, "training.steps")
    assert (other.corpus.dev, other.corpus.weights, other.release.publish) == (None, {}, None)


def test_no_name_is_needed_for_the_default_or_the_only_project(load):
    assert load(text=f"project: help\n{TWO}").corpus.source == "en"
    assert load(text="projects: {a: {corpus.paths: x}}").project_name == "a"
    assert load(text="corpus.paths: x\nprojects:\n").project_name == "es-en"


def test_trying_the_starter_leaves_every_project_alone(load):
    settings = load("corpus.paths=starter", text=f"project: help\nrelease.git: repo\n{TWO}")
    assert (settings.project_name, settings.model.width) == ("starter", 64)
    assert (settings.corpus.dev, settings.release.git) == (None, None)


def test_another_config_is_laid_over_a_named_project_and_else_stands_alone(load, tmp_path):
    (tmp_path / "wide.yaml").write_text("model.width: 256")
    over = load("project=help", text=TWO, config="wide.yaml")
    assert (over.corpus.source, over.model.width, over.training.epochs) == ("en", 256, 2)
    assert load(config="wide.yaml").project_name == "starter"


@pytest.mark.parametrize(
    ("assignments", "text", "message"),
    [
        ("", TWO, "Choose one with --project: shop.v2, help"),
        ("project=hlep corpus.paths=x", TWO, "no project hlep .* Did you mean help"),
        ("project=a", "projects: {a: }", "names no corpus"),
        ("project=a", "projects: {a: x}", r"projects\.a in .* must hold"),
        ("project=a", "projects: {a: {project: b}}", "Delete its `project` line"),
        ("project=A", "projects: {a: , A: }", "share a folder with a"),
        ("project=a", "projects: [a, b]", "on a line of its own"),
        ("project=a", "projects.a.corpus.paths: x", "on a line of its own"),
        ("project=a", "projects: {a: {release.signing_keys: ~no-such-user/a}}", "Write ~/ for"),
        ("project=a", r'projects: {a: {release.publish: "D:\0ut"}}', "null character"),
        ("", "schedule.retrain: often", "schedule.retrain cannot be often: give a cron line"),
    ],
)
def test_a_mistake_is_explained(load, assignments, text, message):
    with pytest.raises(InputError, match=message):
        load(*assignments.split(), text=text)


def test_one_projects_mistake_is_its_own(load):
    assert load("project=shop.v2", text=TWO + "    modle.width: 8\n").model.width == 64
    with pytest.raises(InputError, match=r"Did you mean model\.width"):
        load("project=help")


@pytest.mark.parametrize(
    ("setting", "first", "second"),
    [
        ("publish", "out", "./x/../out/"),
        ("publish", "s3://bucket/a", "s3://bucket/a/"),
        ("git", "git@example.org:a.git", "git@example.org:a"),
    ],
)
def test_of_two_projects_with_one_destination_the_newcomer_is_refused(
    load, tmp_path, setting, first, second
):
    text = f"corpus.paths: x\nprojects:\n a:\n  release.{setting}: {first}\n"
    place = getattr(load("project=a", text=text).release, setting)
    with pytest.raises(InputError, match=f"a and b would both publish .* own release.{setting}"):
        load("project=b", text=f"{text} b:\n  release.{setting}: {second}\n")
    assert load("project=a").project_name == "a"

    with Registry(Workspace(tmp_path).project("b")).changing() as pointers:
        setattr(pointers, setting, place)
    assert load("project=b").project_name == "b"
    with pytest.raises(InputError, match="b and a would both publish"):
        load("project=a")


def test_commands_on_releases_never_guess_among_listed_projects(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.project("help").folder.mkdir(parents=True)
    workspace.note_last_project(workspace.project("help"))
    (config := tmp_path / "pocketmt.yaml").write_text("model: [")
    assert workspace.existing_project(None).name == "help"
    config.write_text(f"project: help\n{TWO}")
    assert workspace.existing_project(None).name == "help"
    for text, name, message in [
        (TWO, None, "Choose one with --project"),
        (TWO, "shop.v3", "Did you mean shop.v2"),
        (TWO, "shop.v2", "has not been trained yet"),
        (f"{TWO}model: [", None, "not valid YAML"),
    ]:
        config.write_text(text)
        with pytest.raises(InputError, match=message):
            workspace.existing_project(name)
        assert workspace.existing_project("help").name == "help"


def test_init_adds_a_project_and_leaves_the_first_as_it_was(load, tmp_path):
    pocketmt(tmp_path, "init", "--corpus", "data/es", "--domain", "reviews.tsv")
    config = tmp_path / "pocketmt.yaml"
    first = load(text=(text := config.read_text().replace("# publish: null", "publish: out")))
    added = ("init", "--project", "back", "--corpus", "data/en", "--source", "en", "--target", "es")
    assert pocketmt_json(tmp_path, *added)["projects"] == ["es-en", "back"]

    assert config.read_text().startswith(text)
    assert str(tmp_path) not in config.read_text()
    assert load("project=es-en").model_dump() == first.model_dump() | {"project": "es-en"}
    back = load("project=back")
    assert (back.corpus.paths, back.corpus.source) == ((str(tmp_path / "data/en"),), "en")
    assert (back.corpus.domain, back.release.publish) == ((), None)
    assert "already has the project back" in pocketmt(tmp_path, *added, status=2).stderr


def test_init_starts_a_workspace_with_a_listed_project(load, tmp_path):
    pocketmt(tmp_path, "init", "--project", "a/b", "--corpus", "x", status=2)
    assert list(tmp_path.iterdir()) == []
    assert pocketmt_json(tmp_path, "init", "--project", "a", "--corpus", "x")["projects"] == ["a"]
    assert load().corpus.paths == (str(tmp_path / "x"),)


@pytest.mark.parametrize(
    "text",
    [
        "corpus.paths: x",
        "corpus.paths: x\nprojects:\npreset: full\n",
        "projects:\r\n    es-en:\r\n        corpus.paths: x\r\n\r\n# Size\r\npreset: full\r\n",
    ],
)
def test_a_project_is_added_however_the_file_is_laid_out(load, tmp_path, text):
    (config := tmp_path / "pocketmt.yaml").write_bytes(text.encode())
    config.chmod(0o640)
    assert add_project(config, "b", {"corpus.paths": [str(tmp_path / "y")]}) == ["es-en", "b"]
    paths = [load(f"project={name}").corpus.paths for name in ("es-en", "b")]
    assert paths == [(str(tmp_path / "x"),), (str(tmp_path / "y"),)]
    assert config.stat().st_mode & 0o777 == 0o640
    assert config.read_bytes().endswith(b'"]\r\n\r\n# Size\r\npreset: full\r\n') == ("#" in text)


def test_a_file_that_cannot_be_added_to_is_left_alone(tmp_path):
    (config := tmp_path / "pocketmt.yaml").write_text(text := "projects: {a: {corpus.paths: x}}\n")
    with pytest.raises(InputError, match=r"(?s)Add these lines.*  b:\n    corpus\.paths"):
        add_project(config, "b", {"corpus.paths": ["y"]})
    assert (list(tmp_path.iterdir()), config.read_text()) == ([config], text)
