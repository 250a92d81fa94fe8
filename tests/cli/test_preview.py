import json
import subprocess
import sys

import pytest

from tests.corpus.helpers import FLIPPED, PAIRS, save, tsv


def preview(*arguments):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "pocketmt_cli",
        "preview",
        *map(str, arguments),
    ]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@pytest.mark.parametrize(("flags", "count"), [((), 20), (("--limit", "0"), 30)])
def test_pairs_go_to_standard_output_and_decisions_to_standard_error(tmp_path, flags, count):
    done = preview(save(tmp_path / "x.tsv", tsv([*FLIPPED * 5, ("Alone.",)])), *flags)
    expected = [{"source": es, "target": en} for es, en in PAIRS * 5]
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected[:count]
    assert "Column 2 is Spanish" in done.stderr
    assert ("line 31 (too few fields)" in done.stderr) == (count == 30)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"tensorflow", "keras", "prefect", "great_expectations", "pandas"}


@pytest.mark.parametrize(
    ("flags", "message"), [((), "is empty"), (("--encoding", "klingon"), "--encoding klingon")]
)
def test_a_mistake_gets_one_message(tmp_path, flags, message):
    done = preview(save(tmp_path / "x.tsv", ""), *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
