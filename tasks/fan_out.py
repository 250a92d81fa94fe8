"""Running jobs that do not depend on each other: here in turn, or on a Dask cluster."""

from collections.abc import Sequence

from pocketmt.cache import read_stage
from pocketmt.config.operations import ClusterSettings
from pocketmt.errors import InputError
from tasks.caching import Job, Result


def run_independent(jobs: Sequence[Job], cluster: ClusterSettings) -> list[Result]:
    """Cached jobs never travel, so a cached run needs no cluster."""
    remote: dict[Job, Result] = {}
    if cluster.scheduler and (new := [job for job in jobs if read_stage(job.folder) is None]):
        try:
            from tasks.cluster import run_on_cluster
        except ModuleNotFoundError as error:
            raise InputError(
                f"cluster.scheduler needs {error.name}. Install pocketmt's extra for it with "
                "`pip install 'pocketmt[dask]'`, or leave the setting out."
            ) from error
        remote = dict(zip(new, run_on_cluster(new, cluster.scheduler), strict=True))
    return [remote.get(job) or job.run() for job in jobs]
