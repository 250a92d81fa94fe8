"""Entry points of the worker process, and of the process that it starts for each flow run."""

import asyncio
import shlex
import socket

from pocketmt_prefect.internals import create_worker, run_engine
from pocketmt_prefect.liveness import exit_if_server_lost
from pocketmt_prefect.processes import SERVICE_COMMAND


def work(pool: str) -> None:
    """Poll the work pool and start its flow runs, until the process is stopped."""
    # Runs start through `pocketmt`, so that a user's `flows` or `tasks` cannot shadow ours.
    command = shlex.join([*SERVICE_COMMAND, "flow-run"])
    asyncio.run(create_worker(pool, f"pocketmt on {socket.gethostname()}", command).start())


def execute_flow_run() -> None:
    """Execute the flow run that the worker named in the environment."""
    with exit_if_server_lost():
        run_engine()
