import gzip
import re
from collections import Counter

import pytest

from data.starter.generate import CORPUS, as_tsv, generate


@pytest.fixture(scope="module")
def generated():
    return generate()


def test_the_committed_file_equals_a_fresh_generation(generated):
    assert gzip.decompress(CORPUS.read_bytes()) == as_tsv(*generated)


def test_the_file_is_small_and_holds_no_name_or_time():
    packed = CORPUS.read_bytes()
    assert len(packed) < 400_000
    assert packed[3:8] == bytes(5)


def test_each_clean_source_has_one_target(generated):
    clean, _ = generated
    assert [es for es, count in Counter(pair.es for pair in clean).items() if count > 1] == []


def test_only_duplicates_share_a_source_with_a_clean_pair(generated):
    clean, faulty = generated
    sources = {pair.es for pair in clean}
    sharing = {kind for kind, rows in faulty.items() if any(row.es in sources for row in rows)}
    assert sharing == {"exact duplicate"}


def test_the_readme_counts_the_defects(generated):
    _, faulty = generated
    readme = CORPUS.with_name("README.md").read_text(encoding="utf-8")
    listed = {kind: int(n) for kind, n in re.findall(r"^\| ([\w ]+) \| (\d+) \|", readme, re.M)}
    assert listed == {kind: len(rows) for kind, rows in faulty.items()}


def test_questions_and_exclamations_open_and_close(generated):
    for pair in generated[0]:
        assert pair.es.count("¿") == pair.es.count("?") == pair.en.count("?")
        assert pair.es.count("¡") == pair.es.count("!") == pair.en.count("!")
