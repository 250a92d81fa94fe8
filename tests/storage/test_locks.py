import fcntl
import logging
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from pocketmt.storage.locks import is_locked, locked

HOLD = """
import pathlib, sys, time
from pocketmt.storage.locks import locked
if sys.argv[2] == "without filelock":
    sys.modules["filelock"] = None
with locked(pathlib.Path(sys.argv[1]), "it"):
    print(flush=True)
    time.sleep(60)
"""


def assert_waits(path, holder, caplog, shared=False):
    entered = threading.Event()

    def take():
        with locked(path, "the holder", shared):
            entered.set()

    caplog.set_level(logging.INFO, "pocketmt.storage.locks")
    with ThreadPoolExecutor() as pool:
        with holder:
            taken = pool.submit(take)
            assert not entered.wait(0.2)
        taken.result(10)
    assert caplog.messages == ["Waiting for the holder."]


@pytest.mark.parametrize(("first", "second"), [(False, False), (True, False), (False, True)])
def test_an_exclusive_lock_excludes_every_other_holder(tmp_path, caplog, first, second):
    assert_waits(tmp_path / "lock", locked(tmp_path / "lock", "", first), caplog, second)


def test_an_earlier_version_and_its_lock_file_are_respected(tmp_path, caplog):
    file = (tmp_path / "lock").open("a+")
    fcntl.flock(file, fcntl.LOCK_EX)
    assert_waits(tmp_path / "lock", file, caplog)
    assert (tmp_path / "lock").exists()


def test_shared_holders_do_not_wait_and_a_probe_makes_no_file(tmp_path):
    assert not is_locked(tmp_path / "lock")
    assert not list(tmp_path.iterdir())
    with locked(tmp_path / "lock", "", shared=True), locked(tmp_path / "lock", "", shared=True):
        assert not is_locked(tmp_path / "lock")


def test_threads_take_turns(tmp_path):
    total = [0]

    def add(_):
        with locked(tmp_path / "lock", ""):
            before = total[0]
            time.sleep(0.005)
            total[0] = before + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert total == [12]


@pytest.mark.parametrize("how", ["with filelock", "without filelock"])
def test_killing_the_holder_frees_the_lock(tmp_path, how):
    path = tmp_path / "new/lock"
    with subprocess.Popen([sys.executable, "-c", HOLD, path, how], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        held = is_locked(path)
        child.kill()
    assert held
    assert not is_locked(path)
