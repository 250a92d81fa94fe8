import ast
import random
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from pocketmt.config.data import CorpusSettings, ProxySettings
from pocketmt.config.model import AugmentationSettings, ModelSettings, TextSettings
from pocketmt.config.release import DecodingSettings
from pocketmt.errors import InputError
from pocketmt.models.description import write_description
from tasks import ablation, code, data, ingest, model, training, vocabulary
from tasks.caching import Input, Job, Stage
from tests.commands import starter_pairs, write_corpus

ROOT = Path(code.__file__).parents[1]
STAGES = {
    each.name: each
    for module in (ablation, data, ingest, model, training, vocabulary)
    for each in vars(module).values()
    if isinstance(each, Stage)
}
KERAS = {"import_base", "arm", "train", "adapt", "evaluate", "export", "measure"}
CLEANING = {"survey", "cleaned", "clean_domain", "judge", "ablate"}


def keys(architecture="hybrid"):
    settings = {"model": ModelSettings(architecture=architecture)}
    takes_a_model = KERAS - {"arm"}
    return {n: each.key(**settings if n in takes_a_model else {}) for n, each in STAGES.items()}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("code")
    for package in ("pocketmt", "pocketmt_prefect", "tasks"):
        shutil.copytree(ROOT / package, root / package, ignore=lambda *_: ["__pycache__"])
    return root


@pytest.fixture
def after_edit(copy, monkeypatch):
    """Calls `compute` as if one file had been edited."""

    def call(name, edit, compute=keys):
        text = (copy / name).read_text()
        assert edit(text) != text
        (copy / name).write_text(edit(text))
        try:
            with monkeypatch.context() as patch:
                edited = code.codebase.__wrapped__(copy)
                patch.setattr(code, "codebase", lambda: edited)
                return compute()
        finally:
            (copy / name).write_text(text)

    return call


def mutate(text, line=None, rng=None):
    """Changes a constant: of the function that starts on `line`, or else the first number."""
    tree = ast.parse(text)
    scope = tree.body
    if line:
        functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef))
        scope = next(f for f in functions if min(x.lineno for x in [f, *f.decorator_list]) == line)
        scope = scope.body
    nodes = [node for each in scope for node in ast.walk(each)]
    inert = [n.value for n in nodes if isinstance(n, ast.Expr)]
    for node in nodes:
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        inert += ast.walk(annotation) if annotation else ()
    constants = [n for n in nodes if isinstance(n, ast.Constant) and n not in inert]
    if not line:
        constants = [n for n in constants if type(n.value) in (int, float)][:1]
    if not constants:
        return text
    chosen = rng.choice(constants) if rng else constants[0]
    chosen.value = f"{chosen.value}x" if isinstance(chosen.value, str) else 12345
    return ast.unparse(tree)


def add_a_side_effect(text):
    return text + "\nprint()\n"


@pytest.mark.parametrize(
    ("name", "edit", "expected"),
    [
        ("errors.py", lambda text: "# A comment.\n" + text.replace('."""', '!"""'), set()),
        ("training/loss.py", lambda text: ast.unparse(ast.parse(text)), set()),
        ("storage/files.py", lambda text: text + "\ndef unrelated():\n    return 1\n", set()),
        ("models/architectures/transformer.py", mutate, {"import_base"}),
        ("models/architectures/lstm.py", add_a_side_effect, set()),
        ("reports/run/report.html", lambda text: text + "a", set()),
        ("reports/quality/report.html", lambda text: text + "a", {"validate"}),
        ("reports/base.html", lambda text: text + "a", {"validate", "ablate"}),
        ("training/loss.py", mutate, {"arm", "train", "adapt"}),
        ("models/architectures/hybrid.py", mutate, KERAS),
        ("cleaning/stop_words.py", lambda text: text.replace("jamás", "a"), CLEANING),
    ],
)
def test_an_edit_changes_the_keys_of_just_the_stages_that_run_it(after_edit, name, edit, expected):
    before, after = keys(), after_edit(f"pocketmt/{name}", edit)
    assert {stage for stage in before if before[stage] != after[stage]} == expected


def test_logic_in_a_settings_class_is_part_of_the_key(after_edit):
    def edit(text):
        return text.replace("(2 * self.heads)", "(4 * self.heads)")

    assert after_edit("pocketmt/config/model.py", edit)["train"] != keys()["train"]


def test_a_stored_model_tells_its_architecture(tmp_path):
    sizes = {"vocabulary_size": 9, "max_length": 9, "output_size": 9}
    write_description(tmp_path, {"settings": {"architecture": "lstm"}} | sizes)

    def architectures(**arguments):
        return {
            x.rpartition(".")[2] for x in model.export.code(**arguments) if ".architectures." in x
        }

    assert architectures(model=Input.of(tmp_path)) == {"lstm"}
    assert len(architectures()) == 6


def executed(stage, **arguments):
    """The file and first line of each of our functions that the stage calls."""
    codes = set()
    sys.settrace(lambda frame, event, _: codes.add(frame.f_code))
    try:
        stage.function(**arguments)
    finally:
        sys.settrace(None)
    ours = [each for each in codes if each.co_filename.startswith(f"{ROOT}/pocketmt/")]
    # Class bodies have no locals of their own, and run only on import.
    named = [each for each in ours if each.co_name.isidentifier() and each.co_flags & 2]
    return sorted({(Path(x.co_filename).relative_to(ROOT), x.co_firstlineno) for x in named})


def real_arguments(stage, folder):
    pairs = starter_pairs(60)
    if stage == "ingest":
        files = [write_corpus(folder / "pairs.tsv", pairs)]
        return {"files": files, "names": [], "settings": CorpusSettings()}
    rows = pd.DataFrame(pairs, columns=["source", "target"]).assign(id=range(len(pairs)), corpus="")
    rows.to_parquet(folder / "train.parquet")
    rows[:3].to_parquet(folder / "dev.parquet")
    text = TextSettings(vocabulary_size=400, max_length=16)
    shared = {name: folder / f"{name}.parquet" for name in ("train", "dev")}
    shared |= {"rewrites": ["lowercase"], "augmentation": AugmentationSettings()}
    if stage == "vocabulary":
        own = {"settings": text, "keep": None, "held_out": [], "languages": ("es", "en")}
        return shared | own | {"raise_length": True}
    proxy = ProxySettings(steps=2, width=8, batch_tokens=100, vocabulary_size=400)
    return shared | {
        "proxy": proxy,
        "text": text,
        "seed": 1,
        "label_smoothing": 0.1,
        "language": "es",
    }


@pytest.mark.parametrize(
    "stage", ["ingest", "vocabulary", pytest.param("arm", marks=pytest.mark.slow)]
)
def test_changing_any_constant_that_a_stage_executes_changes_its_key(tmp_path, after_edit, stage):
    calls = executed(STAGES[stage], **real_arguments(stage, tmp_path), out=tmp_path)
    key = STAGES[stage].key
    assert len(calls) > 30
    fingerprint, _ = code.trace(STAGES[stage].function, {})
    covered = {
        (code.codebase().paths[each.module.name].relative_to(ROOT), line)
        for each in fingerprint.statements
        for node in [each.node]
        for first in [min(x.lineno for x in [node, *getattr(node, "decorator_list", ())])]
        for line in range(first, node.end_lineno + 1)
    }
    assert not set(calls) - covered

    rng, before, tried = random.Random(1), key(), 0
    for path, line in rng.sample(calls, 25):
        text = (ROOT / path).read_text()
        if (mutant := mutate(text, line, rng)) != text:
            tried += 1
            assert after_edit(path, lambda _, mutant=mutant: mutant, key) != before, (path, line)
    assert tried >= 10


def test_a_key_covers_content_and_settings_but_no_path_or_time(tmp_path):
    def key(name, content, beam=4):
        (tmp_path / name).write_text(content)
        return model.evaluate.key(
            dev=Input.of(tmp_path / name), decoding=DecodingSettings(beam=beam)
        )

    assert key("a", "x") == key("b", "x")
    assert len({key("a", "x"), key("a", "y"), key("a", "x", beam=5)}) == 3
    with pytest.raises(TypeError):
        model.evaluate.key(dev=tmp_path / "a")


def test_a_key_covers_library_versions(monkeypatch):
    before = training.train.key()
    monkeypatch.setattr("pocketmt.storage.fingerprint._version", lambda name: "99")
    assert training.train.key() != before


def test_a_stage_whose_code_was_edited_during_the_run_does_not_start(tmp_path, monkeypatch):
    job = Job(tmp_path, model.score_test_set, "score", {})
    (edited := tmp_path / "metrics.py").write_text("RESAMPLES = 1")
    monkeypatch.setitem(code.codebase().paths, "pocketmt.evaluation.metrics", edited)
    with pytest.raises(InputError, match=r"metrics\.py was edited during the run"):
        job.execute()
    assert not job.folder.exists()
