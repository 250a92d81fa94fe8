import re
import unicodedata

import pytest

from pocketmt.text.normalise import Normaliser, assigned_characters, standard_normalisation
from tests.text.strings import random_strings


def by_the_standard_library(text):
    text = re.sub("[\u00ad\u200b\ufeff]", "", text)
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return " ".join(unicodedata.normalize("NFC", " ".join(text.split())).split())


def test_the_tables_give_nfc(contract):
    characters = [
        each for each in assigned_characters() if not unicodedata.is_normalized("NFD", each)
    ]
    decomposed = [unicodedata.normalize("NFD", each) for each in characters]
    for text in [*characters, *decomposed, *random_strings(10_000)]:
        assert contract.normalise(text) == by_the_standard_library(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" a\u00a0\t b\u3000c\n", "a b c"),
        ("\ufeffpe\u00adli\u200b\u0301cula", "película"),
        ("a\x00b\x1bc", "a b c"),
        ("ﬁ ½ Ａ", "ﬁ ½ Ａ"),
        ("👩\u200d🚀", "👩\u200d🚀"),
        ("half \udc80", "half \ufffd"),
    ],
)
def test_what_changes_and_what_does_not(contract, text, expected):
    assert contract.normalise(text) == expected


def test_the_stored_tables_decide_and_not_this_pythons_unicode():
    rules = standard_normalisation()
    older = rules.model_copy(
        update={"compositions": [row for row in rules.compositions if row[2] != ord("é")]}
    )
    newer = rules.model_copy(update={"compositions": [*rules.compositions, (0x71, 0x301, 0x50000)]})
    assert Normaliser(older).words("e\u0301") == ["e\u0301"]
    assert Normaliser(newer).words("q\u0301") == ["\U00050000"]
