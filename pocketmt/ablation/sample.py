"""The sample that stands for a large corpus, so that an experiment's cost does not grow with it."""

from math import ceil
from pathlib import Path

from pocketmt.ablation.results import SampleResult
from pocketmt.config.data import ProxySettings
from pocketmt.corpus.tables import SPLIT
from pocketmt.storage.tables import TableWriter, sample_rows

SURVEY_ROWS = 20_000
# An overestimate for a small vocabulary, so that the text lasts the whole training.
_CHARACTERS_PER_TOKEN = 3.5
# Each seed draws its own rows from the sample, after a filter may have dropped half of it.
_MARGIN = 3


def characters_seen(proxy: ProxySettings) -> float:
    """About how much text one proxy trains on, counting the longer side of each row."""
    return proxy.steps * proxy.batch_tokens * _CHARACTERS_PER_TOKEN


def sample_size(mean_characters: float, proxy: ProxySettings) -> int:
    """The number of rows that is enough for the survey, and for a proxy to see none twice."""
    return max(SURVEY_ROWS, ceil(_MARGIN * characters_seen(proxy) / mean_characters))


def write_sample(train: Path, rows: int, out: Path) -> SampleResult:
    """Write a uniform sample of the rows as train.parquet."""
    with TableWriter(out / "train.parquet", SPLIT) as sample:
        sample.add(sample_rows(train, rows))
    return {"rows": sample.count}
