import pytest

from pocketmt.config.model import TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.vocabulary.learning import learn_contract
from tests.tokenizers.words import spanish_words


@pytest.fixture(scope="session")
def contract():
    return learn_contract(sentences_in("es"), sentences_in("en"), TextSettings(), min_sentences=1)


@pytest.fixture(scope="session")
def words():
    return spanish_words()
