"""Every stored file, under each kind of damage, gives a recovery or one clear message."""

import json
import shutil
from pathlib import Path

import h5py
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pocketmt.ablation.last_findings import LastFindings
from pocketmt.config.release import ReleaseSettings
from pocketmt.errors import PocketMTError
from pocketmt.project.cleanup import clean
from pocketmt.project.snapshots import SnapshotStore, copy_snapshot
from pocketmt.project.workspace import Workspace
from pocketmt.quality.snapshot import Snapshot
from pocketmt.release.comparison import System
from pocketmt.release.history import history
from pocketmt.release.publishing import publish_current
from pocketmt.release.registry import Registry
from pocketmt.release.vectors import release_vectors
from pocketmt.training.handover import read_outcome
from pocketmt_cli.server.health import health
from tests.stored.archives import ARCHIVES, unpack

PROJECT = "artifacts/projects/es-en"
RELEASE = f"{PROJECT}/releases/0001"
MODEL = f"{RELEASE}/bundle/Sources/PocketMT/Model"
SNAPSHOT = ("memory.json", "placements.parquet", "pairs.parquet", "*_words.parquet")

# What must go on as if nothing had happened, without the user's help.
RECOVERED = [
    "artifacts/workspace.json",
    f"{PROJECT}/registry.json",
    f"{PROJECT}/releases/.registry.json",
    f"{PROJECT}/current",
    f"{PROJECT}/.history.json",
    f"{PROJECT}/memory",
    f"{PROJECT}/memory/memory.json",
    f"{PROJECT}/memory/*/",
    *(f"{PROJECT}/memory/*/{name}" for name in SNAPSHOT),
    f"{RELEASE}/memory",
    f"{RELEASE}/*.sha256",
    f"{PROJECT}/cleaning/**/*.*",
]
EXPLAINED = [
    "artifacts/runs/*/run.json",
    f"{PROJECT}/releases",
    RELEASE,
    f"{RELEASE}/release.json",
    f"{RELEASE}/*.parquet",
    f"{RELEASE}/*.zip",
    f"{RELEASE}/model/*",
    f"{RELEASE}/bundle",
    f"{RELEASE}/bundle/SHA256SUMS",
    f"{MODEL}/*.json",
    f"{MODEL}/encoder.mlpackage/**/*.*",
    "job/trained/**/*.*",
]


def remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def replace(path, content):
    """A folder is emptied, or becomes a file."""
    was_folder = path.is_dir()
    remove(path)
    path.mkdir() if was_folder and not content else path.write_bytes(content)


def cut_short(path):
    content = b"0001" if path.is_dir() else path.read_bytes()
    replace(path, content[: len(content) // 2])


def wrong_shape(path):
    """A sound file of its format that holds something else."""
    remove(path)
    if path.suffix == ".parquet":
        pq.write_table(pa.table({"other": ["text"]}), path)
    elif path.suffix == ".h5":
        h5py.File(path, "w").close()
    else:
        path.write_text('{"format_version": 1}')


def wrong_types(path):
    content = json.loads(path.read_bytes()) if path.suffix == ".json" else {}
    replace(path, json.dumps({key: [[7]] for key in content} | {"format_version": 1}).encode())


DAMAGE = {
    "missing": remove,
    "empty": lambda path: replace(path, b""),
    "cut short": cut_short,
    "wrong shape": wrong_shape,
    "wrong types": wrong_types,
    "not a record": lambda path: replace(path, b"[1]"),
}


def use(folder):
    """What the commands and a run read of a workspace, or the message that stops each."""
    workspace = Workspace(folder)
    project = workspace.project("es-en")
    registry = Registry(project)

    def held_out():
        snapshot = SnapshotStore(project).snapshot_for("a new corpus")
        return Snapshot.read(snapshot).placements.digests.tolist() if snapshot else []

    def findings():
        LastFindings(project).origin()  # Damaged ones are made again.

    def publish():
        publish_current(registry, ReleaseSettings(publish=str(folder / "drop")))
        return json.loads((folder / "drop/latest.json").read_bytes())

    uses = {
        "last project": workspace.last_project,
        "pointers": lambda: registry.pointers().model_dump(exclude={"published"}),
        "held out": held_out,
        "findings": findings,
        "compare": lambda: System.of(registry.require_current()).translate(["Ayer nevó."]),
        "list": lambda: history(registry),
        "weights": lambda: len(release_vectors(registry.require_current()).words),
        "publish": publish,
        "clean": lambda: clean(workspace, everything=False, dry_run=True),
        "prepared": lambda: read_outcome(folder / "job/trained"),
    }
    results = {}
    for name, action in uses.items():
        try:
            results[name] = action()
        except PocketMTError as error:
            results[name] = error
    return results


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A workspace with one project, as today's runs leave it, and what using it gives."""
    folder, _ = unpack(ARCHIVES[0], tmp_path_factory.mktemp("sound"))
    workspace = Workspace(folder)
    shutil.rmtree(workspace.project("words").folder)
    workspace.note_last_project(project := workspace.project("es-en"))
    for run in sorted(workspace.runs.iterdir())[1:]:
        shutil.rmtree(run)
    copy_snapshot(SnapshotStore(project).snapshot_for(""), folder / RELEASE)
    expected = use(folder)
    assert not any(isinstance(each, Exception) for each in expected.values())
    assert health(workspace, None)["ok"]
    shutil.rmtree(folder / "drop")
    shutil.rmtree(project.folder / ".translations")  # Or a damaged bundle would not be loaded.
    return folder, expected


def damaged_copies(sound, pattern, damage, scratch):
    names = [path.relative_to(sound) for path in sound.glob(pattern)]
    names = [name for name in names if "*.*" not in pattern or (sound / name).is_file()]
    assert names
    for number, name in enumerate(names):
        folder = shutil.copytree(sound, scratch / str(number), symlinks=True)
        DAMAGE[damage](folder / name)
        yield folder, name
        shutil.rmtree(folder)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", RECOVERED)
def test_what_can_be_rebuilt_is(sound, pattern, damage, tmp_path):
    for folder, name in damaged_copies(sound[0], pattern, damage, tmp_path):
        status = health(Workspace(folder), None)
        assert use(folder) == sound[1]
        if name.name == "registry.json" or name.is_relative_to(f"{PROJECT}/memory"):
            assert not status["ok"]


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", EXPLAINED)
def test_the_rest_is_named_in_a_message(sound, pattern, damage, tmp_path):
    for folder, name in damaged_copies(sound[0], pattern, damage, tmp_path):
        if (name.name, damage) == ("run.json", "missing"):
            continue  # Deleting past runs is allowed.
        status = health(Workspace(folder), None)
        changed = {use: each for use, each in use(folder).items() if each != sound[1][use]}
        messages = [str(each) for each in changed.values() if isinstance(each, PocketMTError)]
        messages += [problem["message"] for problem in status["problems"]]
        assert messages and all(str(folder / Path(*name.parts[:2])) in each for each in messages)
        assert status["ok"] == name.is_relative_to("job")
        # A damaged release is listed without a score; all else is right or refused.
        silent = {use for use, each in changed.items() if not isinstance(each, PocketMTError)}
        assert silent <= {"list"}


def test_held_out_sentences_that_no_release_has_a_copy_of_must_be_restored(tmp_path):
    folder, _ = unpack(ARCHIVES[0], tmp_path)
    shutil.rmtree(folder / PROJECT / "memory")
    assert f"Restore {folder / PROJECT / 'memory'} from a backup" in str(use(folder)["held out"])


def test_a_backup_that_is_older_than_the_newest_release_is_not_trusted(sound, tmp_path):
    folder = shutil.copytree(sound[0], tmp_path / "workspace", symlinks=True)
    Snapshot().write(older := tmp_path / "older")
    SnapshotStore(Workspace(folder).project("es-en")).remember("then", None, older)
    assert (
        "older than the newest release" in health(Workspace(folder), None)["problems"][0]["message"]
    )
    assert use(folder) == sound[1]
