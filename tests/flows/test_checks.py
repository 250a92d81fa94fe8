"""What `pocketmt check` does again when one file of several changes."""

import pytest

from tests.commands import pocketmt_json, write_corpus
from tests.quality.helpers import sentences


@pytest.mark.slow
def test_only_the_file_that_changed_is_checked_again(tmp_path):
    pairs = sentences(2400)
    write_corpus(tmp_path / "news.tsv", pairs[:1000])
    write_corpus(tmp_path / "books.tsv", pairs[1000:2000])

    def check(domain_rows):
        write_corpus(tmp_path / "app.tsv", pairs[2000 : 2000 + domain_rows])
        flags = ("--domain=app.tsv", "--accept", "--set=arrival.quiet_seconds=0")
        record = pocketmt_json(tmp_path, "check", "news.tsv", "books.tsv", *flags)
        (validated,) = (each for each in record["cache"] if each.startswith("validate/"))
        jobs = {each for each in record["cache"] if each.startswith("check/")}
        return record["quality"], jobs, tmp_path / "artifacts/cache" / validated

    _, first_jobs, before = check(300)
    quality, jobs, after = check(400)
    assert (len(jobs), len(jobs - first_jobs)) == (3, 1)
    assert (quality["warnings"], quality["accepted"]) == ([], [])
    assert quality["corpora"]["app"]["drift"]["measures"]["rows_added"] == 100
    for name in ("train", "general_dev", "general_test"):
        assert (after / f"{name}.parquet").read_bytes() == (before / f"{name}.parquet").read_bytes()
