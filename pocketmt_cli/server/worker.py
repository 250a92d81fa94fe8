"""What runs in the worker's process, and in each process that it starts for a run."""

import asyncio
import runpy
import shlex
import socket
import sys
from typing import Any

import prefect.engine
from prefect.workers.process import ProcessJobConfiguration, ProcessWorker

from pocketmt_prefect.processes import SERVICE_COMMAND
from pocketmt_prefect.watch import watching_deployed_run


class _OwnCommand(ProcessJobConfiguration):
    """Runs start through `pocketmt`, so that a user's `flows` or `tasks` cannot shadow ours."""

    def prepare_for_flow_run(self, *arguments: Any, **options: Any) -> None:
        self.command = self.command or shlex.join([*SERVICE_COMMAND, "flow-run"])
        super().prepare_for_flow_run(*arguments, **options)


def work(pool: str) -> None:
    worker = ProcessWorker(pool, name=f"pocketmt on {socket.gethostname()}")
    worker.job_configuration = _OwnCommand
    asyncio.run(worker.start())


def execute_flow_run() -> None:
    """Prefect's engine finds its run in the environment."""
    del sys.argv[1:]
    with watching_deployed_run():
        runpy.run_path(prefect.engine.__file__, run_name="__main__")
