import json
import sys

import pytest

from flows.settings import load_checked_settings
from pocketmt import plugins
from pocketmt.ablation.design import Arm
from pocketmt.cleaning.registry import STEPS, check_steps, clean_texts
from pocketmt.cleaning.rewrite_tables import rewrite_table
from pocketmt.config.data import CorpusSettings
from pocketmt.config.model import ModelSettings
from pocketmt.corpus.readers.registry import READERS
from pocketmt.errors import InputError
from pocketmt.models.registry import ARCHITECTURES, build_model
from pocketmt.models.storage import load_model, save_model
from pocketmt.project.workspace import Workspace
from pocketmt.text.normalise import Replacer
from tasks import ablation, code, ingest, training
from tests.commands import pocketmt
from tests.plugins.package import link, write_project

BROKEN = {
    "cleaning_steps": {
        "missing": "my_plugin.absent:STEP",
        "function": "my_plugin:strip_cues",
        "misnamed": "my_plugin:STRIP_CUES",
        "lowercase": "my_plugin:STRIP_CUES",
    },
    "readers": {"short": "my_plugin:strip_cues", "tmx": "my_plugin.reader:read_arrows"},
    "architectures": {"bare": "pocketmt.extend.models:Seq2Seq", "lstm": "my_plugin.model:PlainGru"},
}


def forget():
    for cached in (plugins.installed_plugins, plugins._entry_points, code.codebase):
        cached.cache_clear()
    for registry in (STEPS, READERS, ARCHITECTURES):
        for known in (registry._loaded, registry._errors, registry._warned):
            known.clear()
    for name in [name for name in sys.modules if name.startswith("my_plugin")]:
        del sys.modules[name]


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = write_project(tmp_path)
    (project / "my_plugin/digits.py").write_text(
        "from pocketmt.extend.cleaning import CharacterRewrite\n"
        "STEP = CharacterRewrite('zero', '', lambda each: '0' if each in '123' else each)\n"
    )
    link(
        project,
        **BROKEN | {"cleaning_steps": BROKEN["cleaning_steps"] | {"zero": "my_plugin.digits:STEP"}},
    )
    monkeypatch.syspath_prepend(project)
    monkeypatch.syspath_prepend(tmp_path / "site")
    forget()
    yield project
    forget()


def check(folder, name, value):
    return load_checked_settings(Workspace(folder), None, {name: value})


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ablation.steps", ["missing"], "missing, from my-plugin, failed to import .*absent"),
        ("ablation.force", ["function"], "my_plugin:strip_cues must be an instance of Repair or"),
        ("ablation.arms", ["stem+misnamed"], "must be a step named misnamed"),
        ("ablation.steps", ["lowercase"], "has the name of a built-in"),
        ("ablation.steps", ["strip_cuse"], "Did you mean strip_cues"),
        ("corpus.format", "short", r"must be a function of \(document, settings, notes\)"),
        ("corpus.format", "tmx", "has the name of a built-in"),
        ("model.architecture", "bare", "must be a Seq2Seq that defines features and encode and"),
        ("model.architecture", "lstm", "has the name of a built-in"),
    ],
)
def test_a_broken_plugin_gets_one_message_when_it_is_named(project, name, value, message):
    with pytest.raises(InputError, match=message):
        check(project, name, value)


def test_working_plugins_and_built_ins_pass_beside_broken_ones(project):
    assert check(project, "corpus.format", "arrows").corpus.format == "arrows"
    assert check(project, "model.architecture", "gru").model.architecture == "gru"
    check_steps(["strip_cues", "stem"], "es")
    assert clean_texts(["A"], ["lowercase"], "es") == ["a"]
    assert Replacer(rewrite_table("zero"))("a 19") == "a 09"


def test_a_stored_model_needs_its_plugin(project, tmp_path):
    save_model(build_model(ModelSettings(architecture="gru", width=8), 20, 8), tmp_path)
    assert type(load_model(tmp_path)).__name__ == "PlainGru"
    (tmp_path / "site").rename(tmp_path / "uninstalled")
    forget()
    with pytest.raises(InputError, match=r"architecture gru is not installed.*install that"):
        load_model(tmp_path)


def keys():
    code.codebase.cache_clear()
    arm = Arm(name="a", steps=("strip_cues",), against=())
    using = [
        ablation.cleaned.key(steps=["strip_cues"]),
        ablation.survey.key(arms=[arm]),
        ingest.ingest.key(settings=CorpusSettings(format="arrows")),
        training.train.key(model=ModelSettings(architecture="gru")),
    ]
    others = [
        ablation.cleaned.key(steps=["stem"]),
        ablation.arm.key(rewrites=[]),
        ingest.ingest.key(settings=CorpusSettings()),
        training.train.key(model=ModelSettings()),
    ]
    return using, others


def test_a_plugin_is_in_the_keys_of_the_jobs_that_use_it(project):
    def after(name, text):
        with (project / name).open("a") as file:
            file.write(text)
        return keys()

    seen, others = keys()
    assert after("my_plugin/__init__.py", "# A comment.\n") == (seen, others)
    assert after("unrelated.py", "N = 1\n") == (seen, others)
    for edit in [
        ("my_plugin/helper.py", "from beside import N\nM = N\n"),
        ("beside.py", "N = 1\n"),
        ("beside.py", "N = 2\n"),
        ("my_plugin/words.txt", "a"),
    ]:
        using, unchanged = after(*edit)
        assert unchanged == others
        assert not set(using) & set(seen), edit
        seen = using


def test_text_and_preview_use_plugins(project):
    environment = link(project, **BROKEN)
    result = pocketmt(project, "text", "[música] No me gusta.", "--json", env=environment)
    assert json.loads(result.stdout)["steps"]["strip_cues"] == "No me gusta."
    assert result.stderr.count("absent") == 1
    (project / "pairs.txt").write_text("Hola, amigo. => Hello, friend.\nnada\n")
    found = pocketmt(project, "preview", "pairs.txt", "--format", "arrows", env=environment)
    assert "Hello, friend." in found.stdout
    assert "no arrow" in found.stderr
