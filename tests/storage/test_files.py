import errno
import sys
import threading
import time

import pytest

from pocketmt.config.settings import ArrivalSettings
from pocketmt.corpus.arrival import wait_until_whole
from pocketmt.errors import DiskFull, InputError
from pocketmt.project.cleanup import clean
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.project.workspace import Project, Workspace
from pocketmt.storage.cache import MANIFEST, read_stage, write_stage


def compute(out):
    (out / "inner").mkdir()
    (out / "inner/a.txt").write_text("one")
    return {"bleu": 10}


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "inner/a.txt").unlink(),
        lambda folder: (folder / "inner/a.txt").write_text("two"),
        lambda folder: (folder / MANIFEST).write_text("{"),
        lambda folder: (folder / MANIFEST).write_text(
            (folder / MANIFEST).read_text().replace('"bleu": 10', '"bleu": 99')
        ),
    ],
)
def test_a_damaged_stage_is_no_hit(tmp_path, damage):
    write_stage(tmp_path / "key", compute)
    assert read_stage(tmp_path / "key").summary == {"bleu": 10}
    damage(tmp_path / "key")
    assert read_stage(tmp_path / "key") is None


def test_a_stage_that_fails_leaves_nothing(tmp_path):
    def run_out_of_room(out):
        compute(out)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(DiskFull, match="pocketmt clean"):
        write_stage(tmp_path / "key", run_out_of_room)
    assert list(tmp_path.iterdir()) == []


def test_clean_removes_only_the_caches_own_files(tmp_path):
    workspace, key = Workspace(tmp_path), "a" * 24
    write_stage(workspace.cache / "train" / key, compute)
    for name in (f".{key}.checkpoint", f".1234abcd..{key}.checkpoint", "notes.txt"):
        (workspace.cache / "train" / name).write_text("")
    assert clean(workspace, everything=False, dry_run=True).stages == 1
    assert clean(workspace, everything=False, dry_run=False).stages == 1
    assert [path.name for path in workspace.cache.glob("*/*")] == ["notes.txt"]


def test_a_repeated_validation_gets_the_memory_that_it_had(tmp_path):
    memory = SnapshotStore(Project(tmp_path / "project"))
    (made := tmp_path / "made").mkdir()
    (made / "held-out").write_text("first")
    memory.remember("first corpus", None, made)
    assert memory.snapshot_for("first corpus") is None
    snapshot = memory.snapshot_for("second corpus")
    assert (snapshot / "held-out").read_text() == "first"

    (snapshot / "held-out").write_text("altered")
    with pytest.raises(InputError, match="held-out sentences"):
        memory.snapshot_for("second corpus")


def test_a_growing_file_is_waited_for(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("")

    def copy():
        for _ in range(8):
            with path.open("a") as file:
                file.write("x")
            time.sleep(0.1)

    (copier := threading.Thread(target=copy)).start()
    wait_until_whole([path], ArrivalSettings(quiet_seconds=1.5))
    assert path.read_text() == "x" * 8
    copier.join()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing a file")
def test_a_stalled_copy_is_not_taken_for_a_finished_one(tmp_path):
    impatient = ArrivalSettings(quiet_seconds=0, patience_minutes=0)
    with (tmp_path / "pairs.tsv").open("w"), pytest.raises(InputError, match="still being written"):
        wait_until_whole([tmp_path / "pairs.tsv"], impatient)
    assert not wait_until_whole([tmp_path / "pairs.tsv"], impatient)
