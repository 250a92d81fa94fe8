"""Limiting how many of a workspace's runs train at once, so that they do not run out of memory."""

import socket
from contextlib import AbstractContextManager

from pocketmt.project.workspace import Workspace
from pocketmt.storage.locks import one_of_locked
from pocketmt.system.process import total_memory

_BYTES_PER_TRAINING = 6_000_000_000


def training_turn(workspace: Workspace, trainings: int | None) -> AbstractContextManager[None]:
    """Hold one of this machine's places. By default there are as many as its memory allows."""
    places = trainings or max(1, total_memory() // _BYTES_PER_TRAINING)
    host = socket.gethostname()  # Machines that share a workspace do not share memory.
    paths = [workspace.artifacts / f".training-{host}-{place}.lock" for place in range(places)]
    return one_of_locked(paths, f"another run to finish training (cluster.trainings is {places})")
