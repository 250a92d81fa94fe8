"""Running jobs that do not depend on each other."""

from collections.abc import Sequence

from pocketmt.config.operations import ClusterSettings
from tasks.caching import Job, Result


def run_independent(jobs: Sequence[Job], cluster: ClusterSettings) -> list[Result]:
    return [job.run() for job in jobs]
