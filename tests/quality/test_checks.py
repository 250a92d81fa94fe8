import gzip
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from pocketmt.config.data import ValidationSettings
from pocketmt.quality.checks import CHECKS
from pocketmt.quality.language import language_model
from pocketmt.quality.scoring import raise_flags, score_rows
from tests.quality.helpers import sentences

FAULTY = [
    ("untranslated", "The train leaves early.", "the train leaves early"),
    ("swapped", "I would like a glass of water.", "Quisiera un vaso de agua."),
    ("wrong_language", "Je voudrais boire quelque chose.", "I would like to drink something."),
    ("wrong_language", "Hace mucho frío aquí.", "Es ist hier wirklich sehr kalt."),
    ("garbled", "El niÃ±o estÃ¡ aquÃ­.", "The boy is here."),
    ("garbled", "El ni\ufffdo duerme.", "The boy sleeps."),
    ("garbled", "Vuelvo ma?ana.", "I return tomorrow."),
    ("garbled", "Ella est√° sola.", "She is alone."),
    ("markup", "<b>Cierra</b> la puerta.", "Close the door."),
    ("markup", "Pan y queso.", "Bread &amp; cheese."),
    ("control_characters", "Abre la\x07 ventana.", "Open the window."),
    ("numbers", "Tengo 3 gatos.", "I have 4 cats."),
    ("numbers", "Nació en 1987.", "He was born then."),
    ("urls", "Mira https://example.org/a ahora.", "See https://example.org/b now."),
    ("placeholders", "Hola, %@.", "Hello, you."),
    ("placeholders", "Quedan %1$d días.", "%1$@ days remain."),
    ("placeholders", "Gracias, {nombre}.", "Thank you, {name}."),
    ("length_ratio", "Sí.", "Yes, and I would gladly tell you the whole story some other day."),
    ("cut_short", "Cuando llegamos a", "When we got to the station it was raining."),
    ("too_long", "La casa es grande. " * 60, "The house is large. " * 60),
    ("duplicate", *sentences(1)[0]),
]
GOOD = [
    ("Hola.", "Hello."),
    ("No.", "No."),
    ("Hotel", "Hotel"),
    ("Vete.", "Go."),
    ("¡Ayúdame!", "Help me!"),
    ("...", "..."),
    ("👍", "👍"),
    ("Tengo tres gatos.", "I have 3 cats."),
    ("Cuesta 1.000,50 euros.", "It costs 1,000.50 euros."),
    ("Subió un 50% durante el verano.", "It rose 50% during the summer."),
    ("Hay %2$d fotos de %1$@.", "%@ has %d photos."),
    ("Sabemos que a < b y que c > d.", "We know that a < b and that c > d."),
    ("Mira https://example.org/a?b=c.", "See https://example.org/a?b=c"),
    ("¿Él lo sabía? ¡Qué pena!", "Did he know? What a pity!"),
]


def score(pairs, source="es", target="en"):
    rows = pd.DataFrame(pairs, columns=["source", "target"]).assign(file="a")
    return score_rows(rows, source, target)


def flag(pairs, source="es", target="en"):
    return raise_flags(score(pairs, source, target).scores, ValidationSettings())


@pytest.fixture(scope="module")
def flags_of():
    pairs = sentences(40) + GOOD + [case[1:] for case in FAULTY]
    flags = flag(pairs)
    return {pair: set(flags.columns[flags.loc[row]]) for row, pair in enumerate(pairs)}


@pytest.mark.parametrize(("name", "source", "target"), FAULTY, ids=[case[0] for case in FAULTY])
def test_a_fault_gets_its_flag(flags_of, name, source, target):
    assert name in flags_of[source, target]


@pytest.mark.parametrize("pair", GOOD, ids=[pair[0] for pair in GOOD])
def test_good_rows_get_none(flags_of, pair):
    assert flags_of[pair] == set()


def test_the_same_spelling_is_the_near_duplicate_in_either_order():
    pairs = [("Ya voy.", "I'm coming."), ("¡YA VOY!", "I'm  coming!")]
    forward, backward = (list(flag(rows)["near_duplicate"]) for rows in (pairs, pairs[::-1]))
    assert sorted(forward) == [False, True]
    assert forward == backward[::-1]


def test_thresholds_apply_to_scores_already_made():
    scores = score(sentences(5)).scores
    assert list(raise_flags(scores, ValidationSettings())) == list(CHECKS)
    assert not raise_flags(scores, ValidationSettings())["too_long"].any()
    assert raise_flags(scores, ValidationSettings(max_characters=10))["too_long"].all()


def test_batched_language_scores_equal_py3langids_own():
    texts = ["buenos días a todos", "good morning", "我们明天见", "où est la gare ?"]
    model, library = language_model(), LanguageIdentifier.from_model_file(MODEL_FILE)
    for text, scores in zip(texts, model.scores(pa.array(texts)), strict=True):
        expected = dict(library.rank(text))
        for language in ("es", "en", "zh", "fr"):
            found = scores[model.languages == language].item() * np.sqrt(len(text.encode()))
            assert found == pytest.approx(expected[language], rel=1e-3)


def test_everyday_words_overrule_the_language_model():
    greeting = ("¡Hola, Laura!", "Hello, Laura!")
    context = [
        ("¡Hola, mi hermana compra una silla!", "Hello, my sister is buying a chair!"),
        ("¡Hola, tu abuelo necesita las llaves!", "Hello, your grandfather needs the keys!"),
        ("¡Laura busca los zapatos por la noche!", "Laura looks for the shoes at night!"),
        ("Laura vende una bicicleta cada mañana.", "Laura sells a bicycle every morning."),
    ]
    assert flag([greeting]).loc[0].any()
    assert not flag([greeting, *context]).loc[0].any()


def test_a_language_that_the_model_lacks_is_not_mass_flagged():
    scored = score(sentences(50), source="qaa")
    assert not raise_flags(scored.scores, ValidationSettings()).any(axis=None)
    assert "qaa" in scored.limits["wrong_language"]


def test_misaligned_rows_are_found_whatever_the_order():
    pairs = sentences(1000)
    pairs[:30] = [(pairs[row][0], pairs[-row - 1][1]) for row in range(30)]
    pairs += [("...", "..."), ("👍", "Good.")]
    flags = flag(pairs)["misaligned"]
    assert flags[:30].sum() >= 27
    assert flags[30:].sum() <= 10
    assert list(flag(pairs[::-1])["misaligned"]) == list(flags[::-1])


@pytest.mark.parametrize("offset", [-1, 3])
def test_a_slip_is_located_with_its_end_and_offset(offset):
    sources, targets = map(list, zip(*sentences(900), strict=True))
    filler = ["Nothing to see here."] * abs(offset)
    if offset < 0:
        targets = targets[:400] + targets[401:600] + filler + targets[600:]
    else:
        targets = targets[:400] + filler + targets[400:597] + targets[600:]
    (shift,) = score(list(zip(sources, targets, strict=True))).shifts
    assert (shift.start, shift.stop) == pytest.approx((400, 600), abs=3)
    assert shift.offset == offset


def test_shuffled_rows_are_not_called_a_slip():
    sources, targets = zip(*sentences(900), strict=True)
    targets = [*targets[:450], *random.Random(0).sample(targets[450:], 450)]
    assert score(list(zip(sources, targets, strict=True))).shifts == []


def test_chinese_is_not_mass_flagged(corpora):
    lines = gzip.decompress((corpora / "other/cmn.txt.gz").read_bytes()).decode("utf-8-sig")
    pairs = [tuple(line.split("\t")[1::-1]) for line in lines.split("\n")[:-2:10]]
    assert flag(pairs, source="zh").any(axis=1).mean() < 0.03
