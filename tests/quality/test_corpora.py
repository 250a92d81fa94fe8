"""Several corpora and a domain: what each is judged by, and what each can change."""

import itertools
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.placements import Split
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.project.workspace import Workspace
from pocketmt.quality.batches import Shard, plan_batches
from pocketmt.quality.drift import SIDES, Profile, beyond_chance, measure_drift
from pocketmt.quality.snapshot import Snapshot
from pocketmt.quality.verdict import compare
from pocketmt.storage.files import read_table
from tests.quality.helpers import check_corpora, check_files, sentences
from tests.stored.archives import ARCHIVES, unpack

PAIRS = sentences(1200)
NEWS, BOOKS = PAIRS[:300], PAIRS[300:600]
SYLLABLES = ["".join(letters) for letters in itertools.product("bdlmst", "aeo")]
_draw = random.Random(0).choices
WORDS = [tuple("".join(_draw(SYLLABLES, k=3)) + end for end in ("ña", "th")) for _ in range(900)]


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    return check_corpora(tmp_path_factory.mktemp("corpora"), {"news": NEWS, "books": BOOKS})


def test_a_new_word_list_and_a_domain_pass_in_silence(accepted, tmp_path):
    general = {"news": NEWS, "books": BOOKS, "words": WORDS}
    result = check_corpora(tmp_path, general, {"app": PAIRS[600:900]}, accepted.memory)
    summary = result.summary
    assert (summary["blocking"], summary["warnings"], summary["split_problem"]) == ([], [], None)
    words, app = summary["corpora"]["words"], summary["corpora"]["app"]
    assert (words["flagged"], words["held_out"]) == (0, 0)
    assert "word list" in words["limits"]["misaligned"] and not summary["limits"]
    assert (app["role"], app["rows"], app["held_out"]) == ("domain", 210, 90)
    assert app["source_characters"] == sum(len(row["source"]) for row in result.rows("domain"))
    assert {row["corpus"] for row in result.rows("train")} == set(general)
    assert {row["corpus"] for row in result.rows("dev") + result.rows("test")} == {"app"}
    assert result.pairs("general_test") == accepted.pairs("test")


def test_a_bad_corpus_is_named_however_small_a_part_it_is(tmp_path):
    sources, targets = zip(*PAIRS[600:660], strict=True)
    corpora = {
        "news": NEWS + BOOKS,
        "shifted": list(zip(sources, targets[30:] + targets[:30], strict=True)),
        "copied": [(a, a if at % 3 else b) for at, (a, b) in enumerate(PAIRS[700:760])],
    }
    misaligned, copied = check_corpora(tmp_path, corpora).summary["blocking"]
    assert misaligned.startswith("Misaligned") and "% in shifted (expected" in misaligned
    assert copied.startswith("Untranslated") and "% in copied (expected" in copied


def test_a_corpus_that_vanished_blocks_until_it_is_accepted(accepted, tmp_path):
    grown = {"news": NEWS + PAIRS[600:900]}
    (message,) = check_corpora(tmp_path / "a", grown, memory=accepted.memory).summary["blocking"]
    assert "0% in books, which is gone" in message and "--accept" in message
    meant = check_corpora(tmp_path / "b", grown, memory=accepted.memory, accept=True)
    assert meant.summary["passed"]
    assert list(Snapshot.read(meant.memory).profiles) == [("corpus", "news")]


def profile(start, stop, words=None, markup=0.0):
    stats = {
        "rows": stop - start,
        "lengths": dict.fromkeys(SIDES, 30),
        "flag_rates": {"markup": markup},
    }
    counts = pd.Series([1] if words is None else words).astype(np.uint64).value_counts()
    return Profile(stats, np.arange(start, stop, dtype=np.uint64), dict.fromkeys(SIDES, counts))


@pytest.mark.parametrize(
    ("now", "sizes"),
    [
        ({"a": (0, 100), "b": (100, 200), "c": (200, 900)}, {"a": 1, "b": 1}),
        ({"a": (0, 300), "b": (300, 340)}, {"a": 3, "b": 0.4}),
        ({"a": (0, 100), "c": (500, 550)}, {"a": 1, "c, in place of b": 0.5}),
        ({"a": (0, 200)}, {"a": 2}),
        ({"a": (0, 100)}, {"a": 1, "b, which is gone": 0}),
    ],
    ids=["added", "shrunk", "renamed", "merged", "gone"],
)
def test_corpora_are_compared_with_what_stands_for_them(now, sizes):
    before = {("corpus", "a"): profile(0, 100), ("corpus", "b"): profile(100, 200)}
    drift = compare(before, {("corpus", name): profile(*span) for name, span in now.items()})
    assert {name: each["size_ratio"] for name, each in drift.judged.items()} == sizes


def test_a_new_corpus_does_not_stand_for_a_lost_domain():
    before = {("corpus", "a"): profile(0, 100), ("domain", "app"): profile(100, 200)}
    drift = compare(before, {("corpus", "a"): profile(0, 100), ("corpus", "b"): profile(200, 300)})
    assert drift.judged["app, which is gone"]["size_ratio"] == 0


@pytest.mark.parametrize(
    ("domain", "label"),
    [
        ({"app": (0, 100)}, "app"),
        ({"mine": (0, 300)}, "mine, in place of app"),
        ({"a": (0, 50), "b": (50, 100)}, "a, b, in place of app"),
    ],
)
def test_a_corpus_that_becomes_the_domain_is_compared_with_itself(domain, label):
    now = {("domain", name): profile(*span) for name, span in domain.items()}
    drift = compare(
        {("corpus", "app"): profile(0, 100)}, now | {("corpus", "x"): profile(500, 900)}
    )
    assert {name: each["removed_share"] for name, each in drift.judged.items()} == {label: 0}
    assert drift.judged_together["removed_share"] == 0


def test_a_general_file_that_takes_the_domains_name_does_not_stand_for_it():
    general = {("corpus", "a"): profile(0, 100)}
    now = {("corpus", "app"): profile(900, 930), ("domain", "domain-app"): profile(100, 600)}
    drift = compare(general | {("domain", "app"): profile(100, 600)}, general | now)
    assert [each["size_ratio"] for each in drift.judged.values()] == [1, 1]


def test_a_domain_that_becomes_general_text_keeps_its_sets(tmp_path):
    first = check_corpora(tmp_path / "first", {"news": NEWS[:100]}, {"app": BOOKS})
    moved = check_corpora(
        tmp_path / "moved", {"news": NEWS[:100], "mine": BOOKS}, None, first.memory
    )
    assert (moved.summary["blocking"], moved.summary["warnings"]) == ([], [])
    for name in ("dev", "test"):
        assert moved.pairs(name) == first.pairs(name) | first.pairs(f"general_{name}")
    assert moved.pairs("train") == first.pairs("train") | first.pairs("domain")


def test_more_of_the_same_is_no_drift_in_a_small_corpus_but_other_text_is():
    words = np.random.default_rng(0).zipf(1.15, 9000)
    before = profile(0, 300, words[:3000], markup=0.03)
    more = profile(0, 900, words, markup=0.036)
    other = profile(0, 900, np.append(words[:3000], words[3000:] + 2**62), markup=0.1)
    assert measure_drift(before, more)["source_new_word_share"] > 0.1
    same, changed = (beyond_chance(measure_drift(before, x), before, x) for x in (more, other))
    assert same["source_new_word_share"] < 0.02 and same["markup_rise"] == 0
    assert changed["source_new_word_share"] > 0.3 and changed["markup_rise"] > 0.04


def test_the_general_tables_are_the_same_bytes_with_any_domain(tmp_path):
    """Over three runs, of which the first has no domain, with twins, flags and a supplied set."""
    rng, dev = random.Random(0), PAIRS[900:930]
    plain = adapted = check_corpora(tmp_path / "first", {"news": PAIRS[:80]}, dev=dev)
    for size in (110, 170):
        general = {"news": PAIRS[:size], "chat": [*PAIRS[200:220], ("<b>Sí</b>", "Yes"), PAIRS[0]]}
        twins = [(a.upper(), b) for a, b in rng.sample(PAIRS[:size], 40)]
        domain = {"app": [*PAIRS[300 : 300 + size], *twins, ("Nada.", "")]}
        plain = check_corpora(tmp_path / f"plain{size}", general, None, plain.memory, dev=dev)
        adapted = check_corpora(
            tmp_path / f"adapted{size}", general, domain, adapted.memory, general_dev=dev
        )
        for name, beside in (("train", "train"), ("dev", "general_dev"), ("test", "general_test")):
            expected = (plain.folder / f"{name}.parquet").read_bytes()
            assert (adapted.folder / f"{beside}.parquet").read_bytes() == expected
        counts = adapted.summary["rows"]
        tables = ("train", "dev", "test", "domain", "general_dev", "general_test")
        assert sum(len(adapted.rows(name)) for name in tables) == counts["kept"]
        assert counts["kept"] + len(adapted.rows("quarantine")) == size + 22 + size + 41 + 30


def plan(*shards):
    """Each shard is a corpus, a role and its rows. Returns each batch's shards and context."""
    found = plan_batches([Shard(name, role, Path(), rows, rows) for name, role, rows in shards])
    return [(batch.shards, batch.context) for batch in found]


def test_a_large_shard_is_checked_alone_and_a_small_one_learns_from_its_corpus():
    assert plan(
        ("a", "corpus", 100_000),
        ("b", "corpus", 50_000),
        ("b", "corpus", 40),
        ("b", "corpus", 2000),
        ("b", "corpus", 60),
        ("c", "corpus", 2000),
    ) == [([0], []), ([1], []), ([2, 4], [1]), ([3], [1]), ([5], [])]


def test_tiny_corpora_are_pooled_and_general_text_never_learns_from_the_domain():
    assert plan(
        ("a", "corpus", 50),
        ("b", "corpus", 50),
        ("dev", "general_dev", 30),
        ("dev", "dev", 30),
        ("app", "domain", 9000),
        ("shop", "domain", 300),
    ) == [([0, 1], []), ([2], [0, 1]), ([3], [4]), ([4], []), ([5], [4])]


def test_rows_keep_their_lines_and_twins_across_shards(tmp_path, monkeypatch):
    monkeypatch.setattr("pocketmt.corpus.ingest._SHARD_ROWS", 1000)
    sources, targets = zip(*sentences(2100), strict=True)
    pairs = list(zip(sources, targets[:700] + targets[701:], strict=False))
    result = check_corpora(tmp_path, {"news": [*pairs, pairs[0]]})
    lines = {row["id"]: row["line"] for row in result.rows("origins")}
    for row in result.rows("dev") + result.rows("train")[:-1]:
        assert (row["source"], row["target"]) == pairs[lines[row["id"]] - 2]
    assert [row["line"] for row in result.rows("flagged") if "duplicate" in row["flags"]] == [2101]
    (shift,) = result.summary["out_of_step"]
    assert (shift["line"], shift["last_line"]) == pytest.approx((702, 2101), abs=3)


def test_a_snapshot_of_format_1_keeps_its_sets_and_its_baseline(tmp_path):
    workspace = Workspace(unpack(ARCHIVES[0], tmp_path / "stored")[0])
    project = workspace.project("es-en")
    stored = SnapshotStore(project).snapshot_for("another corpus")
    lines = (workspace.raw_data / "pairs.tsv").read_text("utf-8").splitlines(keepends=True)
    (half := tmp_path / "half.tsv").write_text("".join(lines[:750]), "utf-8")
    result = check_files(tmp_path, CorpusSettings(paths=(str(half),)), stored)
    (message,) = result.summary["blocking"]
    assert message.startswith("The size, against the last accepted corpus") and "in half" in message

    before, after = (Snapshot.read(each).placements for each in (stored, result.memory))
    assert np.array_equal(after.place_of(before.digests), before.places)
    assert Split.TEST in before.places
    released = read_table(next(project.folder.glob("releases/0001/**/dev.parquet")))
    assert result.rows("dev") and {row["source"] for row in result.rows("dev")} <= {
        *released.source
    }


@pytest.mark.parametrize(
    ("encoding", "damage", "passed"),
    [("mac-roman", b"", False), ("utf-8", b"\xe9\tx\n", False), ("cp1252", b"", True)],
)
def test_a_file_that_windows_1252_garbles_blocks(tmp_path, encoding, damage, passed):
    pairs = [*[x for x in PAIRS if x[0].isascii()][:40], *[x for x in PAIRS if "é" in x[0]][:15]]
    text = "es\ten\n" + "".join(f"{a}\t{b}\n" for a, b in pairs)
    (file := tmp_path / "pairs.tsv").write_bytes(text.encode(encoding) + damage)
    summary = check_files(tmp_path, CorpusSettings(paths=(str(file),))).summary
    assert summary["passed"] == passed
    assert passed or "pairs.tsv is not valid UTF-8" in summary["blocking"][0]
