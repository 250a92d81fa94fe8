import pandas as pd
import pytest

from pocketmt.augmentation.substitution import Lexicon, learn_lexicon
from pocketmt.augmentation.variants import make_variants, rounds_for
from pocketmt.config.model import AugmentationSettings
from pocketmt.text.protection import MARKS

ROUNDS = 4
SOURCE, TARGET = "¿Compró Tom el camión a 3.5?", "Did Tom buy the truck at 3.5?"
NOTHING = dict.fromkeys(
    ("phone", "capitals", "accents", "end_marks", "typos", "names", "protected"), 0
)


def table(pairs):
    return pd.DataFrame(pairs, columns=["source", "target"]).reset_index(names="id")


def changed(pairs, **shares):
    settings = AugmentationSettings(**NOTHING | shares)
    variants = make_variants(table(pairs), settings, ROUNDS, learn_lexicon(pairs))
    return set(zip(variants.source, variants.target, strict=True))


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        ("phone", "compro tom el camion a 3.5"),
        ("accents", "¿Compro Tom el camion a 3.5?"),
        ("end_marks", "Compró Tom el camión a 3.5?"),
    ],
)
def test_the_source_is_retyped_and_the_target_is_not(kind, typed):
    assert changed([(SOURCE, TARGET)], **{kind: 1}) == {(typed, TARGET)}


def test_capitals_change_nothing_but_case():
    found = changed([(SOURCE, TARGET)] * 30, capitals=1)
    assert {(source.lower(), target) for source, target in found} == {(SOURCE.lower(), TARGET)}
    assert {SOURCE.lower(), SOURCE.title()} < {source for source, _ in found}


def test_typos_spare_names():
    found = changed([("Vino Xiomara", "Xiomara came")] * 30, typos=1)
    assert {"Vno Xiomara", "Viino Xiomara", "Vnio Xiomara"} < {source for source, _ in found}
    assert all(source.endswith(" Xiomara") for source, _ in found)


def test_a_name_is_replaced_by_the_same_new_one_on_both_sides():
    found = changed([("Es el perro de Tom.", "It is Tom's dog.")] * 10, names=1)
    names = [source.removeprefix("Es el perro de ").removesuffix(".") for source, _ in found]
    assert len(names) > 10 and all(name.istitle() for name in names)
    assert [target for _, target in found] == [f"It is {name}'s dog." for name in names]


def test_marks_stand_for_the_same_word_on_both_sides():
    filler = [(f"p{n} q{n}", f"r{n} s{n}") for n in range(400)]
    pairs = [("el perro rojo de Ana", "Ana has the red dog")] + [("perro", "dog")] * 3 + filler
    found = changed([pairs[0], *pairs], protected=1)
    for source, target in found:
        marks = [each for each in source if each in MARKS]
        assert sorted(set(marks)) == sorted(marks) == sorted(c for c in target if c in MARKS)
        assert ("perro" in source, "Ana" in source) == ("dog" in target, "Ana" in target)
    assert any("rojo" in source and "perro" not in source for source, _ in found)


def test_the_seed_decides_and_shares_are_kept():
    rows, settings = table([(SOURCE, TARGET)] * 2000), NOTHING | {"phone": 0.2}
    first, again, other = (
        make_variants(rows, AugmentationSettings(**settings, seed=seed), ROUNDS, Lexicon())
        for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other)
    assert (first.groupby("round").size() / 2000).tolist() == pytest.approx([0.2] * ROUNDS, 0.15)
    assert make_variants(rows, AugmentationSettings(enabled=False), ROUNDS, Lexicon()).empty
    assert not first.equals(
        make_variants(rows, AugmentationSettings(**settings), ROUNDS, Lexicon(), "1")
    )


def test_a_larger_corpus_gets_fewer_rounds():
    sizes = [(114_000, 8e6), (500_000, 1e8), (3_000_000, 2e8), (1_000_000, 1e9)]
    assert [rounds_for(*size) for size in sizes] == [4, 2, 1, 1]
