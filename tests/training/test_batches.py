from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.errors import InputError
from pocketmt.tokenizers.special import STOP
from pocketmt.training import token_store
from pocketmt.training.batches import Batcher
from pocketmt.training.mix import corpus_shares, mix_stages


def write(path, **columns):
    pq.write_table(pa.table(columns), path, row_group_size=300)
    return path


def numbered(path, sizes, seed=0):
    """Corpora of {name: (rows, longest)}. A source is its row's number, from 10, repeated."""
    random = np.random.default_rng(seed)
    corpus = [name for name, (rows, _) in sizes.items() for _ in range(rows)]
    lengths = [random.integers(1, sizes[name][1] + 1, 2) for name in corpus]
    sources = [[10 + row] * each[0] for row, each in enumerate(lengths)]
    targets = [random.integers(4, 70_000, each[1]).tolist() for each in lengths]
    write(path, id=range(len(corpus)), source=sources, target=targets, corpus=corpus)
    return corpus, sources, targets


def rows_in(batches, rows):
    return batches.arrays(rows)[0][:, 0] - 10


@pytest.mark.parametrize("seed", range(3))
def test_an_epoch_has_every_row_once_in_batches_of_like_length(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(token_store, "_READ_ROWS", 170)
    _, sources, targets = numbered(tmp_path / "ids", {"a": (1000, 8)}, seed)
    batches = Batcher.read(tmp_path / "ids", 100)
    stream = batches.stream(seed)
    first, second = (list(islice(stream, len(batches))) for _ in range(2))
    for epoch in (first, second, batches.single_pass()):
        assert sorted(np.concatenate(epoch)) == list(range(1000))
    assert not np.array_equal(np.concatenate(first), np.concatenate(second))
    for rows in first:
        source, target = batches.arrays(rows)
        assert max(source.size, target.size) <= 100
        assert np.ptp([max(len(sources[row]), len(targets[row])) for row in rows]) <= 1
        for found, side in ((source, sources), (target, targets)):
            assert [np.trim_zeros(x).tolist() for x in found] == [[*side[r], STOP] for r in rows]


def test_epochs_take_the_rounds_of_variants_in_turn(tmp_path):
    ids = write(tmp_path / "ids", id=[7, 3, 5], source=[[4], [5], [6]], target=[[4]] * 3)
    others = {"id": [3, 5, 3], "source": [[15], [16], [25]], "target": [[4]] * 3}
    batches = Batcher.read(ids, 6, write(tmp_path / "variants", **others, round=[0, 1, 1]))
    firsts = [sorted(batches.arrays(rows)[0][:, 0]) for rows in islice(batches.stream(1), 3)]
    assert firsts == [[4, 6, 15], [4, 16, 25], [4, 6, 15]]


def test_batches_follow_the_shares_and_use_a_corpus_evenly(tmp_path):
    sizes = {"news": (3000, 30), "words": (3000, 2), "chat": (100, 10), "off": (50, 5)}
    corpus, sources, targets = numbered(tmp_path / "ids", sizes)
    batches = Batcher.read(tmp_path / "ids", 400)
    shares = {"news": 0.6, "words": 0.1, "chat": 0.3, "off": 0}
    seen = np.concatenate([rows_in(batches, x) for x in islice(batches.stream(1, shares), 400)])
    tokens = Counter()
    for row in seen:
        tokens[corpus[row]] += max(len(sources[row]), len(targets[row])) + 1
    assert {name: tokens[name] / tokens.total() for name in shares} == pytest.approx(
        shares, abs=0.02
    )
    assert np.ptp(np.bincount(seen, minlength=6000)[:3000]) <= 1


def test_by_default_small_corpora_get_more_than_their_size_but_are_not_learned_by_heart():
    sizes = {"large": 9_000_000, "small": 1_000_000, "tiny": 100}
    shares = corpus_shares(sizes, {})
    assert sum(shares.values()) == pytest.approx(1)
    assert 0.12 < shares["small"] < 0.3
    assert shares["tiny"] < 4 * 100 / sum(sizes.values())


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ({"a": 0.5}, [0.5, 0.25, 0.25]),
        ({"a": 0}, [0, 0.5, 0.5]),
        ({"a": 0.7, "b": 0.3}, [0.7, 0.3, 0]),
        ({"a": 2, "b": 1, "c": 1}, [0.5, 0.25, 0.25]),
    ],
)
def test_a_weight_is_a_share_and_the_others_divide_the_rest(weights, expected):
    shares = corpus_shares(dict.fromkeys("abc", 100), weights)
    assert list(shares.values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": {"a": 3}}, "weights of a add up to 3, which leaves no share for b"),
        ({"stages": [{"start": 0.5, "weights": {"a": 0, "b": 0}}]}, "nothing is left"),
    ],
)
def test_an_impossible_mix_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        mix_stages(CorpusSettings(**settings), ["a", "b"])


def test_the_domains_weights_leave_the_general_mix_alone():
    stages = [{"start": 0.5, "weights": {"reviews": 0.1}}]
    settings = CorpusSettings(weights={"reviews": 0.5}, stages=stages)
    assert mix_stages(settings, ["a", "b"]) == mix_stages(CorpusSettings(), ["a", "b"])
