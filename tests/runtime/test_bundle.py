"""Opening, sealing and verifying a bundle."""

import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime import core_ml
from pocketmt.runtime.bundle import Bundle, seal
from pocketmt.runtime.checksums import digest_files
from pocketmt.runtime.manifest import CHECKSUMS_FILE, GOLDEN_FILE, MODEL_FOLDER
from pocketmt.runtime.package import MODEL_FILE, WEIGHT_FILE
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_json, write_json
from pocketmt_cli.releases import verify

MANIFEST = f"{MODEL_FOLDER}/manifest.json"
WEIGHTS = f"{MODEL_FOLDER}/decoder.mlpackage/{WEIGHT_FILE}"
MODEL_FILES = [
    MANIFEST,
    WEIGHTS,
    f"{MODEL_FOLDER}/encoder.mlpackage/{MODEL_FILE}",
    f"{MODEL_FOLDER}/text.json",
]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-30])


def empty(path):
    path.write_bytes(b"")


DAMAGE = [flip_a_bit, cut_short, empty, Path.unlink]


def edit_manifest(root, **changes):
    write_json(root / MANIFEST, read_json(root / MANIFEST) | changes)


def command(*arguments):
    app = typer.Typer()
    app.command()(verify)
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def root(tiny_bundle, tmp_path):
    return shutil.copytree(tiny_bundle, tmp_path / "bundle")


def test_a_bundle_opens_by_its_root_or_its_model_folder(root, tmp_path):
    bundle = Bundle.open(root)
    assert Bundle.open(root / MODEL_FOLDER) == bundle
    assert (bundle.manifest.source_language, bundle.manifest.rows) == ("es", 4)
    alone = shutil.copytree(root / MODEL_FOLDER, tmp_path / "Model")
    assert Bundle.open(alone).package_bytes == bundle.package_bytes
    with pytest.raises(InputError, match="only a model folder"):
        verify_bundle(alone)


def test_the_manifest_joins_the_encoder_to_the_decoder(tiny_bundle):
    manifest = Bundle.open(tiny_bundle).manifest
    inputs = {each.name: (each.shape, each.type) for each in manifest.decoder.inputs}
    expected = {"tokens": ([4], "int32"), "position": ([1], "int32")}
    for each in manifest.encoder.outputs:
        rows = 4 if each.name.startswith("state_") else 1
        expected[each.name] = ([rows, *each.shape[1:]], "float32")
    assert inputs == expected


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", MODEL_FILES)
def test_a_damaged_model_file_is_named_and_not_opened(root, name, damage):
    damage(root / name)
    [problem] = verify_bundle(root)
    assert problem.startswith(name)
    with pytest.raises(CheckFailed, match=name):
        Bundle.open(root)


@pytest.mark.parametrize("damage", [cut_short, empty, Path.unlink])
@pytest.mark.parametrize("name", [CHECKSUMS_FILE, GOLDEN_FILE, "Package.swift"])
def test_any_other_damaged_file_is_named(root, name, damage):
    damage(root / name)
    [problem] = verify_bundle(root)
    assert problem.startswith(name)


@pytest.mark.parametrize("changes", [{"rows": 5}, {"digests": {"text.json": "0" * 64}}])
def test_a_manifest_edited_into_other_valid_json_is_the_one_blamed(root, changes):
    edit_manifest(root, **changes)
    assert verify_bundle(root) == [f"{MANIFEST} was changed or cut short"]
    with pytest.raises(CheckFailed, match=MANIFEST):
        Bundle.open(root)


def test_sealing_again_does_not_bless_a_changed_weight(root):
    flip_a_bit(root / WEIGHTS)
    seal(root)
    assert verify_bundle(root) == [f"{WEIGHTS} was changed or cut short"]


def test_wrong_weights_with_right_digests_fail_the_golden_cases(root):
    content = bytearray((root / WEIGHTS).read_bytes())
    content[129:40_000:2] = bytes(byte ^ 0x80 for byte in content[129:40_000:2])
    (root / WEIGHTS).write_bytes(content)
    edit_manifest(root, digests=digest_files(root / MODEL_FOLDER, but="manifest.json"))
    seal(root)
    assert "logits" in verify_bundle(root)[0]


def test_a_newer_format_is_reported_as_such(root):
    edit_manifest(root, format_version=2, encoder="something new")
    for use in (Bundle.open, verify_bundle):
        with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
            use(root)


def test_an_added_file_is_a_problem_unless_a_tool_left_it(root):
    for name in (".build/x/y.o", ".git/HEAD", ".swiftpm/a", "Sources/.DS_Store", "._README.md"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("left behind")
    assert verify_bundle(root) == []
    (root / "Sources/PocketMT/Extra.swift").write_text("")
    assert verify_bundle(root) == ["Sources/PocketMT/Extra.swift is not listed in SHA256SUMS"]


def test_sealing_numbers_the_release_and_covers_new_files(root):
    (root / "MODEL_CARD.md").write_text("# A card\n")
    seal(root, 7)
    seal(root)
    assert Bundle.open(root).manifest.release == 7
    assert verify_bundle(root) == []
    if not shutil.which("shasum"):
        pytest.skip("shasum is not installed")
    checked = subprocess.check_output(["shasum", "-c", CHECKSUMS_FILE], cwd=root, text=True)
    assert checked.count(": OK") == sum(path.is_file() for path in root.rglob("*")) - 1


@pytest.mark.parametrize("base", [".", "bundle"])
def test_a_zip_is_verified_with_or_without_a_top_folder(root, tmp_path, base):
    def zipped():
        inside = root if base == "." else tmp_path
        return Path(shutil.make_archive(tmp_path / "release", "zip", inside, base))

    assert verify_bundle(zipped()) == []
    flip_a_bit(root / WEIGHTS)
    archive = zipped()
    assert verify_bundle(archive) == [f"{WEIGHTS} was changed or cut short"]
    cut_short(archive)
    assert verify_bundle(archive)[0].startswith("release.zip is damaged")


def test_what_is_not_a_bundle_is_the_callers_mistake(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for path in (tmp_path, tmp_path / "missing", tmp_path / "notes.txt"):
        with pytest.raises(InputError, match=path.name):
            verify_bundle(path)


def test_the_command_reports_its_engine_and_fails_by_name(root, monkeypatch):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("", "", ""))
    assert "NumPy interpreter" in command(root).stdout
    flip_a_bit(root / WEIGHTS)
    asked = [sys.executable, "-m", "pocketmt_cli", "verify", root, "--json"]
    done = subprocess.run(asked, capture_output=True, text=True, check=False)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], len(report["problems"])) == (1, False, 1)
    assert WEIGHTS in report["error"]


@pytest.mark.parametrize(
    ("fault", "children", "problem"),
    [
        ("none", 1, None),
        ("dies once", 2, None),
        ("dies at the end", 1, None),
        ("wrong", 1, "first logits"),
        ("does not compile", 1, "encoder.mlpackage: the model is not valid"),
        ("always dies", 2, "died twice, the last time with status -9 (about to crash)"),
        ("dies at the start", 2, "died twice"),
    ],
)
def test_on_a_mac_a_child_process_predicts(root, tmp_path, monkeypatch, fault, children, problem):
    stand_in, starts = Path(__file__).with_name("core_ml_stand_in.py"), tmp_path / "starts"
    monkeypatch.setattr(platform, "mac_ver", lambda: ("14.5", "", "arm64"))
    monkeypatch.setattr(core_ml, "_CHILD", [sys.executable, "-P", stand_in, fault, starts])
    result = command(root, "--json")
    report = result.exception.record if problem else json.loads(result.stdout)
    assert (report["engine"], report["ok"]) == ("coreml", not problem)
    assert not problem or problem in report["problems"][0]
    Bundle.open(root)  # Raises if a file has changed.
    started = starts.read_text().split()
    assert len(started) == children
    for child in started:
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "darwin", reason="Core ML is here")
def test_the_real_child_reports_that_linux_has_no_core_ml(root, monkeypatch):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("14.5", "", "arm64"))
    [problem] = verify_bundle(root)
    assert "Core ML cannot run" in problem and "died" not in problem


def test_translating_loads_no_heavy_library(tiny_bundle):
    script = """
import pathlib, sys
from pocketmt.runtime.translator import Translator
print(Translator.load(pathlib.Path(sys.argv[1])).translate("Esta película es genial.").text)
print({"tensorflow", "keras", "coremltools", "pandas", "sklearn"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tiny_bundle], text=True)
    assert printed.splitlines() == ["This movie is great.", "set()"]
