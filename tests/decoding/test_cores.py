import threading

import pytest

from pocketmt.decoding.threads import map_in_threads


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_batches_run_side_by_side_and_keep_their_order():
    both = threading.Barrier(2, timeout=60)

    def work(batch, unwanted):
        both.wait()
        return -batch

    assert map_in_threads(work, [1, 2, 3, 4]) == [-1, -2, -3, -4]


def test_a_failure_calls_off_the_other_batches():
    started, called_off = threading.Event(), []

    def work(batch, unwanted):
        if batch == "fails":
            started.wait(60)
            raise ValueError(batch)
        started.set()
        called_off.append(unwanted.wait(60))

    with pytest.raises(ValueError, match="fails"):
        map_in_threads(work, ["fails", "waits"])
    assert called_off == [True]
