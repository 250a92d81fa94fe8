import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketmt.corpus.placements import Placements, Split
from pocketmt.corpus.splits import split_domain, split_general
from pocketmt.corpus.twins import digests, pair_digests, twin_keys
from pocketmt.text.masking import mask_items, twin_digests
from pocketmt.text.patterns import TWIN_ITEMS

SETS = (Split.TRAIN, Split.DEV, Split.TEST)
SIZES = {Split.DEV: 30, Split.TEST: 40}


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


def table(pairs, flagged=(), terms=()):
    """Sentences are numbers here: equal numbers are twins, and "7/a" is 7 with an item."""
    sources, targets = (digests(pa.array([str(pair[side]) for pair in pairs])) for side in (0, 1))
    rows = pd.DataFrame({"source_twin": sources, "target_twin": targets})
    for side, name in enumerate(("source_masked", "target_masked")):
        rows[name] = digests(pa.array([str(pair[side]).partition("/")[0] for pair in pairs]))
    rows["pair"] = pair_digests(sources, targets)
    rows["repeat"] = rows.duplicated("pair")
    rows["listed"] = rows.index.isin(terms)
    rows["faulty"] = rows["repeat"] | rows.index.isin(flagged)
    return rows


def supplied(dev=None, test=None):
    return {place: table(pairs) for place, pairs in ((Split.DEV, dev), (Split.TEST, test)) if pairs}


def split(pairs, earlier=None, dev=None, test=None, **options):
    return split_general(
        table(pairs, **options), supplied(dev, test), earlier or Placements(), SIZES
    )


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
    stored = split_general(unmasked, {}, Placements(), SIZES)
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
    expected = re.sub(TWIN_ITEMS, "00", text)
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
    pairs = unrelated(0, 200)
    result = split(pairs, test=[(1, 0), (-1, -2)])
    assert placed(pairs, result, Split.TEST) == set()
    assert placed(pairs, result, Split.NOWHERE) == {(0, 1)}
    assert len(placed(pairs, result, Split.DEV)) == 20


def test_supplied_sets_that_are_compromised_are_named():
    earlier = split(unrelated(0, 200))
    trained = min(placed(unrelated(0, 200), earlier, Split.TRAIN))
    result = split(unrelated(0, 200), earlier.placements, [trained, (-1, -2)], [(-1, -3)])
    seen, shared = result.warnings
    assert "trained on 1 rows of your dev set" in seen
    assert "1 rows of your test set have a twin in your dev set" in shared


@pytest.mark.parametrize(("role", "was"), [("dev", Split.TEST), ("test", Split.DEV)])
def test_a_supplied_set_that_takes_the_other_sets_sentences_is_named(role, was):
    earlier = split(unrelated(0, 200))
    taken = min(placed(unrelated(0, 200), earlier, was))
    result = split(unrelated(0, 200), earlier.placements, **{role: [taken]})
    [warning] = result.warnings
    assert f"1 rows of your {role} set were in this project's {was.name.lower()} set" in warning


def test_a_corpus_too_small_to_split_is_not_remembered():
    result = split(unrelated(0, 69))
    assert "too small to split" in result.problem
    assert len(result.placements.digests) == 0
    assert split(unrelated(0, 70)).problem is None


def test_a_corpus_that_was_all_trained_on_cannot_be_split():
    pairs = unrelated(0, 200)
    earlier = split(pairs, dev=[(-1, -2)], test=[(-3, -4)]).placements
    assert "already trained on" in split(pairs, earlier).problem
    beside_a_domain = split_general(table(pairs), {}, earlier, SIZES, {})
    assert "supply corpus.general_dev and corpus.general_test" in beside_a_domain.problem


def test_a_word_list_is_held_out_only_if_there_is_nothing_else():
    sentences, words = unrelated(0, 200), unrelated(200, 2000)
    alone, mixed = split(sentences), split(sentences + words, terms=range(200, 2000))
    assert list(mixed.places) == [*alone.places, *[Split.TRAIN] * len(words)]
    assert list(np.bincount(split(words, terms=range(1800)).places)) == [0, 1730, 30, 40]


def test_words_that_a_project_holds_out_already_stay():
    pairs = unrelated(0, 2000)
    first = split(pairs)
    assert list(split(pairs, first.placements, terms=range(1500)).places) == list(first.places)


def split_both(general, domain, earlier=(None, None), sizes=SIZES, **sets):
    """The general result and the domain's. `earlier` is what an earlier call returned."""
    records = [each.placements if each else Placements() for each in earlier]
    rows, given = table(general), supplied(**sets)
    first = split_general(rows, {}, records[0], sizes, given)
    return first, split_domain(table(domain), given, records[1], sizes, rows, {}, first)


def sentences_in(pairs, result, *places):
    """Without their items."""
    found = (pair for place in places for pair in placed(pairs, result, place))
    return {str(sentence).partition("/")[0] for pair in found for sentence in pair}


@settings(max_examples=6, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), domain_from=st.integers(0, 2))
def test_a_domain_moves_no_general_row_and_nothing_leaks(seed, domain_from):
    rng = np.random.default_rng(seed)

    def more(start):
        """The two ranges overlap, so the general text and the domain have twins."""
        pairs = (start + rng.integers(5000, size=(250, 2))).tolist()
        return [(f"{a}/{rng.integers(3)}" if a % 4 == 0 else a, b) for a, b in pairs]

    general, domain, alone, earlier, homes = [], [], None, (None, None), {}
    for week in range(4):
        general = [pair for pair in general if rng.random() < 0.9] + more(0)
        alone = split(general, alone and alone.placements)
        if week < domain_from:
            earlier = (alone, None)
            continue
        domain = domain + more(2500)
        earlier = first, second = split_both(general, domain, earlier)
        assert first.problem is second.problem is None
        assert np.array_equal(first.places, alone.places)
        assert np.array_equal(first.placements.digests, alone.placements.digests)
        assert np.array_equal(first.placements.places, alone.placements.places)

        trained = sentences_in(general, first, Split.TRAIN)
        general_held = sentences_in(general, first, Split.DEV, Split.TEST)
        train, dev, test = (sentences_in(domain, second, place) for place in SETS)
        assert not (trained | train) & (general_held | dev | test)
        assert not (dev & test or general_held & (dev | test))
        for pair, place in zip(domain, second.places, strict=True):
            if pair in homes and place != homes[pair]:
                twins = {str(sentence).partition("/")[0] for sentence in pair}
                assert place == Split.NOWHERE
                assert homes[pair] == Split.TRAIN or twins & (trained | general_held)
            elif place != Split.NOWHERE:
                homes[pair] = place
        assert np.array_equal(split_both(general, domain, earlier)[1].places, second.places)


@pytest.mark.parametrize(("rows", "held_out"), [(70, 10), (300, 45), (1000, 100), (10_000, 500)])
def test_a_domain_holds_out_a_smaller_share_as_it_grows(rows, held_out):
    sizes = {Split.DEV: 2000, Split.TEST: 3000}
    _, domain = split_both(unrelated(0, 100), unrelated(100, 100 + rows), sizes=sizes)
    assert list(np.bincount(domain.places)) == [0, rows - 2 * held_out, held_out, held_out]


def test_a_glossary_does_not_use_up_the_domains_sentences():
    general, rows = table(unrelated(0, 100)), table(unrelated(100, 1200), terms=range(1000))
    first = split_general(general, {}, Placements(), SIZES, {})
    places = split_domain(rows, {}, Placements(), SIZES, general, {}, first).places
    assert list(np.bincount(places[1000:])) == [0, 70, 15, 15]


def test_a_domain_below_the_minimum_is_named():
    general, domain = split_both(unrelated(0, 100), unrelated(100, 169))
    assert general.problem is None
    assert domain.problem.startswith("The domain is too small to split: it has 69 different")


def test_the_domains_supplied_sets_take_their_twins_out_of_both():
    general, domain = unrelated(0, 100), unrelated(100, 200)
    results = split_both(general, domain, dev=[(0, -1)], test=[(200, -2)])
    assert placed(general, results[0], Split.NOWHERE) == {(0, 1)}
    assert list(results[1].places) == [Split.NOWHERE, *[Split.TRAIN] * 99]


def test_a_held_out_domain_row_that_reaches_the_general_text_is_set_aside_with_a_warning():
    general, domain = unrelated(0, 1000), unrelated(1000, 1300)
    earlier = split_both(general, domain)
    leaked = min(placed(domain, earlier[1], Split.TEST))
    first, second = split_both([*general, (leaked[0], general[0][1])], domain, earlier)
    assert first.places[-1] == Split.TRAIN
    assert placed(domain, second, Split.NOWHERE) == {leaked}
    assert second.warnings[0].startswith("1 held-out rows of the domain now have a twin")


def test_a_corpus_that_becomes_the_domain_keeps_its_sets():
    own = unrelated(0, 300)
    before = split(own)
    _, after = split_both(unrelated(300, 1000), own, (before, None))
    assert list(after.places) == list(before.places)
