import pytest

from pocketmt.config.text import TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.text.contract import learn_contract
from tests.text.words import spanish_words


@pytest.fixture(scope="session")
def contract():
    return learn_contract(sentences_in("es"), sentences_in("en"), TextSettings(), min_sentences=1)


@pytest.fixture(scope="session")
def words():
    return spanish_words()
