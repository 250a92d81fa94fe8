import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketmt.corpus.placements import Placements, Split
from pocketmt.corpus.splits import split_rows
from pocketmt.corpus.twins import digests, pair_digests, twin_keys
from pocketmt.text.masking import mask_items, twin_digests
from pocketmt.text.protection import standard_protection

SETS = (Split.TRAIN, Split.DEV, Split.TEST)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("¿Qué tal?", "qué  TAL"),
        ("ma\u00f1ana", "man\u0303ana"),
        ("Straße", "STRASSE"),
        ("ΟΔΟΣ", "οδος"),
        ("你好！", "你 好"),
        (". . .", "…"),
    ],
)
def test_twins(one, other):
    assert len(set(twin_keys([one, other]))) == 1


def test_not_twins():
    texts = ["si", "sí", "...", "?", "👍", "❤️", "☀️", "कि", "का", "1", "2"]
    assert len(set(twin_keys(texts))) == len(texts)


def test_digests_never_change():
    """Projects have stored these."""
    assert digests(pa.array(twin_keys(["¡Hola!"])))[0] == 16728039123551951328


def table(pairs, flagged=(), roles=None):
    """Sentences are numbers here: equal numbers are twins, and "7/a" is 7 with an item."""
    sources, targets = (digests(pa.array([str(pair[side]) for pair in pairs])) for side in (0, 1))
    rows = pd.DataFrame({"source_twin": sources, "target_twin": targets, "role": roles or "corpus"})
    for side, name in enumerate(("source_masked", "target_masked")):
        rows[name] = digests(pa.array([str(pair[side]).partition("/")[0] for pair in pairs]))
    rows["pair"] = pair_digests(sources, targets)
    rows["repeat"] = rows.duplicated(["role", "pair"])
    rows["flagged"] = rows["repeat"] | rows.index.isin(flagged)
    return rows


def split(pairs, earlier=None, **options):
    return split_rows(table(pairs, **options), earlier or Placements(), 30, 40)


def placed(pairs, result, place):
    return {pair for pair, found in zip(pairs, result.places, strict=True) if found == place}


def unrelated(start, stop):
    return [(2 * number, 2 * number + 1) for number in range(start, stop)]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), pool=st.integers(1500, 5000))
def test_no_sentence_ever_changes_sets(seed, pool):
    rng = np.random.default_rng(seed)
    pairs, memory, homes, held = [], Placements(), {}, {}
    for _ in range(4):
        pairs = [pair for pair in pairs if rng.random() < 0.8]
        pairs += map(tuple, rng.integers(pool, size=(300, 2)).tolist())
        pairs += pairs[:5]
        pairs = [pairs[row] for row in rng.permutation(len(pairs))]
        flagged = np.flatnonzero(rng.random(len(pairs)) < 0.1)
        result = split(pairs, memory, flagged=flagged)
        assert result.problem is None
        memory = result.placements

        for place in SETS:
            for pair in placed(pairs, result, place):
                assert [homes.setdefault(sentence, place) for sentence in pair] == [place] * 2
        assert {pairs[row] for row in flagged if result.places[row] >= Split.DEV} <= held.keys()
        for place in SETS[1:]:
            members = placed(pairs, result, place)
            assert {pair for pair in pairs if held.get(pair) == place} <= members
            held |= dict.fromkeys(members, place)

        again = split(pairs, memory, flagged=flagged)
        assert np.array_equal(again.places, result.places)
        assert np.array_equal(again.placements.digests, memory.digests)


def test_the_order_of_rows_plays_no_part():
    pairs = unrelated(0, 500)
    assert list(split(pairs).places) == list(split(pairs[::-1]).places[::-1])


def test_sets_fill_up_from_new_sentences_only():
    small, large = unrelated(0, 100), unrelated(0, 1000)
    first = split(small)
    second = split(large, first.placements)
    assert list(np.bincount(first.places)) == [0, 80, 10, 10]
    assert list(np.bincount(second.places)) == [0, 917, 37, 46]
    assert list(second.places[:100]) == list(first.places)


def test_full_sets_take_their_share_of_a_new_kind_of_text():
    first = split(unrelated(0, 1000))
    second = split(unrelated(0, 2000), first.placements)
    assert list(second.places[:1000]) == list(first.places)
    assert list(np.bincount(second.places[1000:])) == [0, 965, 15, 20]


def test_a_few_new_rows_a_week_reach_the_sets_too():
    result = split(unrelated(0, 1000))
    for size in range(1010, 2001, 10):
        result = split(unrelated(0, size), result.placements)
    # 30 × ln 2 is 21.
    assert 12 <= np.count_nonzero(result.places[1000:] == Split.DEV) <= 30


def with_items(pairs, item):
    return [(f"{source}/{item}", f"{target}/{item}") for source, target in pairs]


def test_sentences_that_differ_in_an_item_stay_together():
    first, second, later = (with_items(unrelated(0, 300), item) for item in "abc")
    result = split(first + second)
    assert list(result.places[:300]) == list(result.places[300:])
    assert list(split(later, result.placements).places) == list(result.places[:300])


def test_a_corpus_of_filled_in_templates_is_split_by_template():
    pairs = [pair for item in range(30) for pair in with_items(unrelated(0, 60), item)]
    result = split(pairs)
    assert list(np.bincount(result.places)) == [0, 1710, 30, 60]
    assert (result.places.reshape(30, 60) == result.places[:60]).all()


def test_twins_by_item_that_a_stored_project_placed_apart_stay_where_they_are():
    pairs = with_items(unrelated(0, 300), "a") + with_items(unrelated(0, 300), "b")
    rows = table(pairs)
    unmasked = rows.assign(source_masked=rows.source_twin, target_masked=rows.target_twin)
    stored = split_rows(unmasked, Placements(), 30, 40)
    assert list(stored.places[:300]) != list(stored.places[300:])

    later = split(pairs + with_items(unrelated(0, 300), "c"), stored.placements)
    assert list(later.places[:600]) == list(stored.places)
    has_held_out_twin = (stored.places.reshape(2, -1) != Split.TRAIN).any(axis=0)
    assert list(later.places[600:] != Split.TRAIN) == list(has_held_out_twin)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Tengo 25 años", "tengo 30 años."),
        ("Escribe a ana@example.com", "Escribe a www.example.org"),
        ("Hola, %@.", "¡Hola {name}!"),
    ],
)
def test_twins_by_item(one, other):
    written, masked = twin_digests(pa.array([one, other, "Tengo 5 años", "Escribe a"]))
    assert len(set(written)) == 4 and masked[0] == masked[1] and len(set(masked)) == 3


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"aZé .,:-…!5@%ℹ‼\ufe0f\u20e3", "www", "com", "://"])))
def test_the_quick_check_for_items_misses_none(parts):
    text = "".join(parts)
    expected = re.sub(standard_protection().pattern, "00", text)
    assert mask_items(pa.array([text])).to_pylist() == [expected]


def test_a_giant_group_stays_in_training():
    stock_reply = [(-number, -1) for number in range(2, 300)]
    result = split(stock_reply + unrelated(0, 80))
    assert set(result.places[: len(stock_reply)]) == {Split.TRAIN}
    assert result.problem is None


def test_a_row_that_bridges_two_sets_is_set_aside():
    pairs = unrelated(0, 200)
    first = split(pairs)
    trained, held = (min(placed(pairs, first, place)) for place in (Split.TRAIN, Split.TEST))
    second = split([*pairs, (trained[0], held[1])], first.placements)
    assert list(second.places) == [*first.places, Split.NOWHERE]


def test_one_supplied_set_leaves_the_other_to_be_chosen():
    pairs = [*unrelated(0, 200), (1, 0), (-1, -2)]
    result = split(pairs, flagged=[201], roles=["corpus"] * 200 + ["test"] * 2)
    assert placed(pairs, result, Split.TEST) == {(1, 0), (-1, -2)}
    assert placed(pairs, result, Split.NOWHERE) == {(0, 1)}
    assert len(placed(pairs, result, Split.DEV)) == 20


def test_supplied_sets_that_are_compromised_are_named():
    earlier = split(unrelated(0, 200))
    trained = min(placed(unrelated(0, 200), earlier, Split.TRAIN))
    pairs = [*unrelated(0, 200), trained, (-1, -2), (-1, -3)]
    result = split(pairs, earlier.placements, roles=["corpus"] * 200 + ["dev", "dev", "test"])
    seen, shared = result.warnings
    assert "trained on 1 rows of your dev set" in seen
    assert "1 rows of your test set have a twin in your dev set" in shared


@pytest.mark.parametrize(("role", "was"), [("dev", Split.TEST), ("test", Split.DEV)])
def test_a_supplied_set_that_takes_the_other_sets_sentences_is_named(role, was):
    earlier = split(unrelated(0, 200))
    taken = min(placed(unrelated(0, 200), earlier, was))
    result = split([*unrelated(0, 200), taken], earlier.placements, roles=["corpus"] * 200 + [role])
    [warning] = result.warnings
    assert f"1 rows of your {role} set were in this project's {was.name.lower()} set" in warning


def test_a_corpus_too_small_to_split_is_not_remembered():
    result = split(unrelated(0, 69))
    assert "too small to split" in result.problem
    assert len(result.placements.digests) == 0
    assert split(unrelated(0, 70)).problem is None


def test_a_corpus_that_was_all_trained_on_cannot_be_split():
    pairs = unrelated(0, 200)
    supplied = split([*pairs, (-1, -2), (-3, -4)], roles=["corpus"] * 200 + ["dev", "test"])
    assert "already trained on" in split(pairs, supplied.placements).problem
