import base64
import hashlib
import json
import logging
import shutil
import time
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from typer.testing import CliRunner

from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.release import ReleaseSettings
from pocketmt.errors import CheckFailed, InputError, NewerFormat, Unreachable
from pocketmt.release.publishing import check_destinations, publish_current
from pocketmt.release.signing import SigningKey
from pocketmt.release.upload import Upload
from pocketmt.runtime.manifest import GOLDEN_FILE, MODEL_FOLDER
from pocketmt.storage.files import folder_digests
from pocketmt_cli import releases
from tests.commands import pocketmt, pocketmt_json, tiny_workspace
from tests.release.signed import add_release, announced, edit_json, publish, read, stored_registries


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    registry, other = stored_registries(tmp_path_factory.mktemp("stored"))
    shutil.rmtree(other.project.folder)
    return registry


@pytest.fixture
def project(stored, registry):
    """A project with one release, which an earlier pocketmt made."""
    shutil.copytree(stored.project.folder, registry.project.folder, symlinks=True)
    return registry


@pytest.fixture
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in "ab":
        SigningKey.create(folder / name)
    return folder / "a", folder / "b"


def signers(location):
    """The keys that signed, after checking each signature and each file as an app would."""
    envelope = json.loads(read(location, "update.json"))
    for each in envelope["signatures"]:
        Ed25519PublicKey.from_public_bytes(base64.b64decode(each["public_key"])).verify(
            base64.b64decode(each["signature"]),
            b"pocketmt update\n" + envelope["announcement"].encode(),
        )
    for file in announced(location)["files"]:
        content = read(location, f"files/{file['digest']}")
        assert (len(content), hashlib.sha256(content).hexdigest()) == (
            file["bytes"],
            file["digest"],
        )
    return {each["public_key"] for each in envelope["signatures"]}


def public(*paths):
    return {SigningKey.read(path).public for path in paths}


def command(*arguments):
    return CliRunner().invoke(releases.app, list(map(str, arguments)), catch_exceptions=False)


def test_keygen_makes_a_private_file_once_and_prints_only_the_public_key(tmp_path):
    made = pocketmt(tmp_path, "releases", "keygen", "keys/app.pem")
    path = tmp_path / "keys/app.pem"
    pem = path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600
    assert {made.stdout.strip()} == public(path) and pem.split("\n")[1] not in made.stderr
    assert {json.loads(command("public-key", path, "--json").stdout)["public_key"]} == public(path)
    with pytest.raises(InputError, match="never replaced"):
        command("keygen", path)
    assert path.read_text() == pem


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_each_change_of_release_is_announced_with_a_higher_number(project, keys, kind, request):
    location, seen = request.getfixturevalue(kind), []

    def announce():
        publish_current(project)
        assert signers(location) == public(keys[0])
        seen.append(announced(location))
        assert json.loads(read(location, "latest.json"))["version"] == seen[-1]["release"]

    assert publish(project, location, keys[0])["update"] == f"{location}/update.json"
    for change in (project.current, lambda: add_release(project), project.rollback):
        change()
        announce()
    project.promote(2)
    announce()
    assert [(x["release"], x["replaces"]) for x in seen] == [(1, []), (2, []), (1, [2]), (2, [])]
    sequences = [each["sequence"] for each in seen]
    assert sequences == sorted(set(sequences))
    announce()
    assert seen[-1] == seen[-2]
    model = folder_digests(project.get(2).bundle / MODEL_FOLDER)
    assert {file["path"] for file in seen[-1]["files"]} == {*model, "golden.json"}


def test_an_unsigned_destination_is_signed_by_the_command_and_stays_signed(project, keys, folder):
    where = f"--workspace={project.project.folder.parents[2]}", "--project=es-en"
    publish(project, folder)
    before = folder_digests(Path(folder))
    command("publish", f"--signing-key={keys[0]}", *where)
    assert signers(folder) == public(keys[0])
    assert folder_digests(Path(folder)).items() > before.items()

    add_release(project)
    publish_current(project, ReleaseSettings(publish=folder))  # A run that mentions no key.
    assert announced(folder)["release"] == 2
    command("rollback", *where)
    assert announced(folder)["release"] == 1 and signers(folder) == public(keys[0])


def test_a_run_leaves_its_keys_for_later_commands_though_the_registry_is_lost(
    offer, registry, keys, folder
):
    offer(publish=folder, signing_keys=(str(keys[0]),))
    assert registry.pointers().signing_keys == (str(keys[0]),)
    for name in ("registry.json", "releases/.registry.json"):
        (registry.project.folder / name).unlink()
    publish_current(registry)
    assert signers(folder) == public(keys[0])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("off", "no signing key was given"),
        ("missing", "cannot be read: No such file"),
        ("damaged", "not an unencrypted Ed25519"),
        ("another", "signed with other keys"),
        ("public", "anyone could download it"),
    ],
)
def test_without_its_key_a_signed_destination_is_refused_whole(project, keys, folder, fault, cause):
    publish(project, folder, keys[0])
    add_release(project)
    (damaged := keys[0].with_name("damaged")).write_bytes(keys[0].read_bytes()[:60])
    given = {
        "off": [],
        "missing": [keys[0].with_name("gone")],
        "damaged": [damaged],
        "another": [keys[1]],
        "public": [Path(folder, "key.pem")],
    }[fault]
    before = folder_digests(Path(folder))
    settings = ReleaseSettings(publish=folder, signing_keys=tuple(map(str, given)))
    for attempt in (check_destinations, publish_current):
        with pytest.raises(InputError, match=cause):
            attempt(project, settings)
    assert folder_digests(Path(folder)) == before
    publish_current(project)
    assert announced(folder)["release"] == 2


def test_a_key_is_replaced_by_signing_with_both_for_a_while(project, keys, folder, caplog):
    for step in (keys[:1], keys, keys[1:]):
        assert not caplog.records
        with caplog.at_level(logging.WARNING):
            publish(project, folder, *step)
        assert signers(folder) == public(*step)
    assert f"only the key {public(keys[0]).pop()}" in caplog.text


def test_nothing_that_was_changed_at_the_destination_is_signed(project, keys, folder):
    publish(project, folder, keys[0])
    honest = announced(folder)
    forged = honest | {"sequence": 2**62, "release": 9, "files": honest["files"][:1]}
    edit_json(Path(folder, "update.json"), announcement=json.dumps(forged))
    file = Path(folder, "files", honest["files"][0]["digest"])
    file.write_bytes(file.read_bytes()[::-1])
    publish_current(project)
    mended = announced(folder)
    assert signers(folder) and honest["sequence"] < mended["sequence"] < 2**40
    assert mended | {"sequence": 0} == honest | {"sequence": 0}


@pytest.mark.parametrize("lost", ["registry", "destination", "both"])
def test_the_sequence_rises_after_a_loss(project, keys, folder, lost, monkeypatch):
    publish(project, folder, keys[0])
    before = announced(folder)["sequence"]
    if lost != "destination":
        with project.changing() as pointers:
            pointers.sequence = 0
    if lost != "registry":
        shutil.rmtree(folder)
    # Only when both are lost does it need a clock that is right.
    now = before + 5 if lost == "both" else before - 3600
    monkeypatch.setattr(time, "time", lambda: now)
    publish_current(project)
    assert announced(folder)["sequence"] > before


def test_an_upload_that_breaks_off_anywhere_leaves_a_whole_signed_release(
    project, keys, folder, monkeypatch
):
    publish(project, folder, keys[0])
    add_release(project)
    put, written = Upload._put, []

    def one_file_an_attempt(upload, name, *content):
        if written and written[-1]:
            written.append(None)
            raise ConnectionResetError
        written.append(name)
        put(upload, name, *content)

    monkeypatch.setattr(Upload, "_put", one_file_an_attempt)
    for _ in range(4):  # The zip, its checksum, the manifest and latest.json.
        with pytest.raises(Unreachable):
            publish_current(project)
        assert signers(folder) and announced(folder)["release"] == 1
    publish_current(project)
    assert written[-1] == "update.json" and announced(folder)["release"] == 2


def test_a_damaged_bundle_and_a_newer_announcement_are_refused(project, keys, folder):
    publish(project, folder, keys[0])
    edit_json(Path(folder, "update.json"), format_version=2)
    with pytest.raises(NewerFormat):
        publish_current(project)
    shutil.rmtree(folder)
    edit_json(project.get(1).bundle / GOLDEN_FILE, logit_tolerance=99)
    with pytest.raises(CheckFailed, match=r"golden\.json is not as released"):
        publish_current(project)
    assert not Path(folder).exists()


def test_the_setting_takes_paths_and_never_repeats_a_pasted_key(tmp_path, keys):
    def load(value):
        given = parse_assignments(["corpus.paths=x.tsv", f"release.signing_keys={value}"])
        return load_settings(None, given, tmp_path).release.signing_keys

    assert load("a.pem, /keys/b.pem") == (str(tmp_path / "a.pem"), "/keys/b.pem")
    assert load("off") == load("") == ()
    with pytest.raises(InputError, match="not the key") as refusal:
        load(keys[0].read_text())
    assert not any(secret.decode("latin-1") in str(refusal.value) for secret in spellings(keys[0]))


def spellings(key):
    raw = load_pem_private_key(key.read_bytes(), None).private_bytes_raw()
    return [key.read_bytes().split(b"\n")[1], raw, raw.hex().encode(), base64.b64encode(raw)[:40]]


def files_holding(key, folder):
    secrets, paths = spellings(key), filter(Path.is_file, folder.rglob("*"))
    return [path for path in paths if any(map(path.read_bytes().__contains__, secrets))]


def test_the_private_key_is_in_no_release_destination_or_log(
    offer, registry, keys, folder, tmp_path, caplog
):
    with caplog.at_level(logging.DEBUG):
        offer(publish=folder, signing_keys=(str(keys[0]),))
        result = publish_current(registry)
    assert "Signed release 1" in caplog.text
    (tmp_path / "log").write_text(f"{caplog.text}{result}")
    assert files_holding(keys[0], tmp_path) == []
    assert files_holding(keys[0], keys[0].parent) == [keys[0]]


@pytest.mark.slow
def test_a_real_run_signs_and_keeps_the_key_out_of_prefect_and_the_cache(keys, tmp_path):
    drop = tmp_path / "drop"
    settings = {"release.publish": str(drop), "release.signing_keys": str(keys[0])}
    workspace = tiny_workspace(tmp_path / "workspace", **settings)
    first = pocketmt(workspace, "run", "--json")
    (tmp_path / "log").write_text(first.stdout + first.stderr)
    assert signers(drop) == public(keys[0])
    assert list(workspace.glob(".prefect/*.db")) and files_holding(keys[0], tmp_path) == []

    again = pocketmt_json(workspace, "run", f"--set=release.signing_keys={keys[0]},{keys[1]}")
    assert signers(drop) == public(*keys) and not again["release"]["new"]
    assert again["stages"]["train"]["status"] == again["stages"]["export"]["status"] == "cached"
    keys[0].unlink()
    refused = pocketmt(workspace, "run", status=2).stderr
    assert "cannot be read" in refused and "Training" not in refused
