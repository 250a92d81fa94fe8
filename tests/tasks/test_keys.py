import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pocketmt
from pocketmt.config.release import DecodingSettings
from tasks import model, training
from tasks.caching import Input

PRINT_KEYS = """
import json
from tasks import ablation, data, model, training, vocabulary
stages = (data.ingest, data.validate, ablation.arm, vocabulary.vocabulary, training.train,
          model.export, model.score)
print(json.dumps({stage.name: stage.key() for stage in stages}))
"""


def keys_in(tree):
    command = [sys.executable, "-c", PRINT_KEYS]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return json.loads(subprocess.check_output(command, cwd=tree, env=environment))


def test_editing_code_changes_the_keys_of_just_the_stages_that_run_it(tmp_path):
    for package in ("pocketmt", "pocketmt_prefect", "tasks"):
        shutil.copytree(Path(pocketmt.__file__).parent.parent / package, tmp_path / package)
    before = keys_in(tmp_path)
    assert before["train"] == training.train.key(), "keys depend on where the code is"

    def changed_by_editing(*names):
        nonlocal before
        for name in names:
            with (tmp_path / "pocketmt" / name).open("a") as file:
                file.write("\nEDITED = True\n")
        old, before = before, keys_in(tmp_path)
        return {name for name in old if old[name] != before[name]}

    assert changed_by_editing("models/layers.py") == {"arm", "train", "export"}
    assert changed_by_editing("decoding/beam.py") == {"arm", "export", "score"}
    edited = ("reports/base.html", "release/gate.py", "config/model.py")
    assert changed_by_editing(*edited) == {"validate"}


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
