"""The release stage. It is never cached, since it depends on what has been released."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from pocketmt.config.release import ReleaseSettings
from pocketmt.release import stage
from pocketmt.release.gate import Candidate, MustKeep
from pocketmt.release.publishing import publish_current
from pocketmt.release.registry import Registry
from pocketmt.release.results import PublishResult, ReleaseResult
from pocketmt.reports.model_card.card import model_card
from tasks.caching import RETRIES


@task(cache_policy=NO_CACHE, task_run_name="release", persist_result=False, **RETRIES)
def release(
    registry: Registry, candidate: Candidate, settings: ReleaseSettings, must_keep: MustKeep
) -> ReleaseResult:
    """Judge the candidate, keep it under a number, and promote it if it passed."""
    return stage.release(registry, candidate, settings, must_keep, model_card)


@task(cache_policy=NO_CACHE, task_run_name="publish", persist_result=False, **RETRIES)
def publish(registry: Registry, settings: ReleaseSettings) -> PublishResult:
    """Hand the current release to the configured folder, bucket or git repository."""
    return publish_current(registry, settings)
