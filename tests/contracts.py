import pytest

from pocketmt.config.model import TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.vocabulary.learning import learn_contract
from tests.tokenizers.words import spanish_words


@pytest.fixture(scope="session")
def contract():
    """It knows so few words that it would take most first words for names, so it finds none."""
    sides = sentences_in("es"), sentences_in("en")
    return learn_contract(*sides, TextSettings(), min_sentences=1).changed(names=None)


@pytest.fixture(scope="session")
def words():
    return spanish_words()
