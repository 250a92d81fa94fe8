"""The tasks that find a corpus's files and read them."""

from collections.abc import Sequence
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from pocketmt.config.data import CorpusSettings
from pocketmt.config.settings import ArrivalSettings
from pocketmt.corpus.arrival import wait_until_whole
from pocketmt.corpus.results import PartResult
from pocketmt.corpus.sources import Part, resolve
from pocketmt.system.resources import resource
from tasks.caching import cached_stage


class Fetched:
    """The corpus's files.

    Not a list or a dataclass: Prefect would note the list's id(), and draw an edge from `fetch` to
    any task whose argument later gets the same address.
    """

    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts


@task(cache_policy=NO_CACHE, task_run_name="fetch", persist_result=False)
def fetch(corpus: CorpusSettings, arrival: ArrivalSettings, raw_data: Path) -> Fetched:
    """Find or download the corpus's files, and wait for any that are still being copied."""
    starter = resource("data/starter")
    while True:
        parts = resolve(corpus, raw_data)
        user_files = [x for part in parts for x in part.files if not x.is_relative_to(starter)]
        # After any wait, look again: more files may have arrived meanwhile.
        if not wait_until_whole(user_files, arrival) or resolve(corpus, raw_data) == parts:
            return Fetched(parts)


@cached_stage(
    "babel", "beautifulsoup4", "javaproperties", "lxml", "openpyxl", "py3langid", "pyyaml"
)
def ingest(
    files: Sequence[Path], names: Sequence[str], settings: CorpusSettings, out: Path
) -> PartResult:
    """Read a file, a pair of files or an archive into shards of pairs, and unreadable rows."""
    from pocketmt.corpus.ingest import ingest_part

    # `names` is only for the key: each row names its file, so a moved file is read again.
    return ingest_part(files, settings, out)
