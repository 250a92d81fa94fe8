import json
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.tables import PAIRS, UNREADABLE
from pocketmt.corpus.twins import twin_keys
from pocketmt.errors import InputError
from pocketmt.quality.batches import Part
from pocketmt.quality.suites import write_builtin_suites
from pocketmt.storage.files import folder_digests, read_json, write_json, write_table
from tests.quality.helpers import check, check_files, check_parts, sentences

SETS = ("train", "dev", "test")


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    return check(tmp_path_factory.mktemp("accepted"), sentences(600))


def check_tables(folder, pairs, unreadable=0):
    """Past the readers, which would refuse some of these corpora."""
    lines, lost = list(range(len(pairs))), list(range(len(pairs), len(pairs) + unreadable))
    columns = {
        "source": [source for source, _ in pairs],
        "target": [target for _, target in pairs],
        "file": ["a"] * len(lines),
        "line": lines,
    }
    if pairs:
        write_table(folder / "pairs-00000.parquet", columns, PAIRS)
    text = ["x"] * unreadable
    broken = {"file": text, "line": lost, "reason": text, "text": text}
    write_table(folder / "unreadable.parquet", broken, UNREADABLE)
    return check_parts(folder, [Part("a", "corpus", folder)], {"warnings": []})


def test_a_clean_corpus_passes_in_silence(accepted):
    summary = json.loads(json.dumps(accepted.summary, allow_nan=False))
    assert summary["passed"]
    assert (summary["warnings"], summary["split_problem"], summary["drift"]) == ([], None, None)
    assert [summary["rows"][name] for name in SETS] == [480, 60, 60]


def test_a_corpus_with_its_own_memory_gives_the_same_bytes(accepted, tmp_path):
    again = check(tmp_path, sentences(600), accepted.memory)
    for name in SETS:
        file = f"{name}.parquet"
        assert (again.folder / file).read_bytes() == (accepted.folder / file).read_bytes()
    assert folder_digests(again.memory) == folder_digests(accepted.memory)
    assert again.summary["warnings"] == []


def test_growth_keeps_every_row_in_its_set(accepted, tmp_path):
    pairs = sentences(1200)
    random.Random(0).shuffle(pairs)
    grown = check(tmp_path, pairs, accepted.memory)
    assert all(accepted.pairs(name) < grown.pairs(name) for name in SETS)
    measures = grown.summary["drift"]["measures"]
    assert (measures["rows_added"], measures["rows_removed"]) == (600, 0)
    assert grown.summary["passed"]


def test_a_halved_corpus_blocks_until_it_is_accepted(accepted, tmp_path):
    blocked = check(tmp_path / "a", sentences(300), accepted.memory).summary
    (message,) = blocked["blocking"]
    assert not blocked["passed"]
    assert "50%" in message and "--accept" in message

    meant = check(tmp_path / "b", sentences(300), accepted.memory, accept=True)
    assert meant.summary["passed"] and meant.summary["accepted"]
    assert check(tmp_path / "c", sentences(300), meant.memory).summary["passed"]


def test_new_words_lengths_and_flag_rates_only_warn(accepted, tmp_path):
    pairs = sentences(600)
    pairs[:240] = [
        (a, f"<i>{b} Quite extraordinary, honestly speaking.</i>") for a, b in pairs[:240]
    ]
    summary = check(tmp_path, pairs, accepted.memory).summary
    assert summary["passed"]
    for words in ("New words in the target", "mean target length", "Markup, as a rise"):
        assert any(words in warning for warning in summary["warnings"])
    assert not any("source" in warning for warning in summary["warnings"])


def test_a_mostly_misaligned_corpus_blocks_even_if_accepted(tmp_path):
    sources, targets = zip(*sentences(600), strict=True)
    pairs = list(zip(sources, random.Random(0).sample(targets, 600), strict=True))
    summary = check(tmp_path, pairs, accept=True).summary
    assert not summary["passed"]
    assert summary["blocking"][0].startswith("Misaligned")


def test_a_file_pair_that_slips_is_reported_with_the_line(tmp_path):
    sources, targets = zip(*sentences(600), strict=True)
    (tmp_path / "x.es").write_text("\n".join(sources), "utf-8")
    (tmp_path / "x.en").write_text("\n".join([*targets[:299], *targets[300:], "The end."]), "utf-8")
    summary = check_files(tmp_path, CorpusSettings(paths=(str(tmp_path / "x.es"),))).summary
    assert "x.es" in summary["warnings"][0]
    assert "out of step at about line 300, until line 600" in summary["warnings"][0]


def test_supplied_sets_are_kept_whole_and_their_twins_set_aside(tmp_path):
    pairs = sentences(130)
    dev = [*pairs[100:115], pairs[100], ("<b>Sí</b>", "Yes"), ("Nada.", "")]
    test = [*pairs[115:], (pairs[7][0].upper(), "Another way to say it.")]
    result = check(tmp_path, pairs[:100], dev=dev, test=test)
    assert [result.summary["rows"][name] for name in SETS] == [99, 17, 16]
    assert [(row["line"], row["reason"]) for row in result.rows("quarantine")] == [
        (9, "twin of a held-out sentence"),
        (19, "empty target"),
    ]


@pytest.mark.parametrize("pairs", [[], [("Hola.", " "), ("\u200b", "Hello.")]])
def test_an_empty_table_fails(tmp_path, pairs):
    summary = check_tables(tmp_path, pairs).summary
    assert not summary["passed"]
    assert summary["blocking"][0].startswith("Usable rows in the corpus: 0")


_text = st.text(max_size=20) | st.sampled_from(["", " ", "Hola.", "hola", "...", "?"])


@settings(max_examples=8, deadline=None, derandomize=True)
@given(odd=st.lists(st.tuples(_text, _text), max_size=30), clean=st.sampled_from([0, 90, 250]))
def test_rows_read_are_kept_or_set_aside(tmp_path_factory, odd, clean):
    pairs = sentences(clean) + odd + [pair[::-1] for pair in sentences(clean // 2)]
    result = check_tables(tmp_path_factory.mktemp("rows"), pairs, unreadable=3)
    kept = {name: result.rows(name) for name in SETS}
    ids = [row["id"] for rows in kept.values() for row in rows]
    aside = [row["line"] for row in result.rows("quarantine")]
    assert sorted(ids + aside) == list(range(len(pairs) + 3))
    counts = result.summary["rows"]
    assert [counts[name] for name in ("read", "kept", "set_aside")] == [
        len(pairs) + 3,
        len(ids),
        len(aside),
    ]
    for rows in kept.values():
        assert all((row["source"], row["target"]) == pairs[row["id"]] for row in rows)
    assert not any(row["flags"] for row in kept["dev"] + kept["test"])
    keys = [set(twin_keys(text for pair in result.pairs(name) for text in pair)) for name in SETS]
    assert sum(map(len, keys)) == len(set().union(*keys))


def add_expectation(folder, expectation):
    write_builtin_suites(folder)
    suite = read_json(folder / "rows.json")
    suite["expectations"].append(expectation)
    write_json(folder / "rows.json", suite)
    write_builtin_suites(folder)  # must not undo the edit
    return str(folder)


@pytest.mark.parametrize(
    ("severity", "heading"), [("critical", "blocking"), ("warning", "warnings")]
)
def test_a_users_expectation_is_run_at_its_level(tmp_path, severity, heading):
    rule = {
        "type": "expect_column_values_to_not_match_regex",
        "kwargs": {"column": "target", "regex": "secret"},
        "severity": severity,
        "description": "No secrets",
    }
    pairs = [*sentences(9), ("Un secreto.", "A <marquee>secret.")]
    result = check(tmp_path, pairs, suites=add_expectation(tmp_path / "suites", rule))
    assert result.summary[heading][0].startswith("No secrets: 1 of 10 rows fail.")
    assert result.summary["passed"] == (severity == "warning")
    pages = [page.read_text("utf-8") for page in result.folder.glob("data_docs/**/*.html")]
    assert any("No secrets" in page for page in pages)
    assert not any(
        tag in page for page in pages for tag in ("<marquee", "<script", "<link", "<img")
    )


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "expect_the_best", "kwargs": {}},
        {"type": "expect_column_mean_to_be_between", "kwargs": {"column": "nope", "max_value": 1}},
        {"type": "expect_column_mean_to_be_between", "kwargs": {"colum": "markup"}},
        {"type": "expect_column_to_exist", "kwargs": {"column": "markup"}, "severity": "loud"},
        "words",
    ],
)
def test_a_mistake_in_a_suite_is_named(tmp_path, rule):
    with pytest.raises(InputError, match=r"rows\.json"):
        check(tmp_path, sentences(10), suites=add_expectation(tmp_path / "suites", rule))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("rows.json", "{", "not valid JSON"), ("mine.json", "{}", "never"), ("x", "", "no suites")],
)
def test_a_folder_of_suites_that_cannot_be_used_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        check(tmp_path, sentences(10), suites=str(tmp_path))


@pytest.mark.parametrize(
    ("stored", "cause"), [('{"format_version": 99}', "Upgrade"), ("{", "damaged")]
)
def test_a_memory_that_cannot_be_read_is_refused(tmp_path, stored, cause):
    (tmp_path / "memory.json").write_text(stored)
    with pytest.raises(InputError, match=cause):
        check(tmp_path, sentences(10), memory=tmp_path)


def test_checking_is_quiet_offline_and_needs_no_tensorflow(tmp_path):
    program = """
import pathlib, sys
contacts = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        contacts.append(arguments)
        raise OSError("offline")
sys.addaudithook(refuse)
import pocketmt.reports.quality.report
assert not {"great_expectations", "matplotlib", "sklearn"} & set(sys.modules)
from tests.quality.helpers import check, sentences
assert check(pathlib.Path(sys.argv[1]), sentences(10)).summary["passed"]
assert not {"tensorflow", "keras", "posthog"} & set(sys.modules) and not contacts, contacts
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_corpus_of_paragraphs_passes_and_is_split(tmp_path):
    pairs = sentences(3600)
    paragraphs = [
        tuple(map(" ".join, zip(*pairs[at : at + 30], strict=True))) for at in range(0, 3600, 30)
    ]
    checked = check(tmp_path, paragraphs)
    assert checked.summary["flags"]["too_long"] == len(paragraphs)
    assert checked.summary["passed"] and not checked.summary["split_problem"]
    assert checked.rows("dev") and checked.rows("test")
