import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pocketmt.config.model import TextSettings
from pocketmt.embeddings.learned import extract_word_vectors
from pocketmt.embeddings.table import WordVectors
from pocketmt.export.word_embedding import FOLDER, write_dictionary, write_word_embedding
from pocketmt.storage.files import read_json
from pocketmt.vocabulary.learning import learn_contract

VECTORS = {"up": [0, 1], "sí": [1, 1], "right": [1, -1], "down": [0, -1]}


@pytest.fixture
def folder(tmp_path):
    write_dictionary(WordVectors(list(VECTORS), np.array(list(VECTORS.values()))), tmp_path)
    return tmp_path


def test_the_dictionary_and_its_reference_distances(folder):
    assert read_json(folder / "dictionary.json") == VECTORS
    pairs = read_json(folder / "reference.json")["pairs"]
    from_up = {pair["other"]: pair["distance"] for pair in pairs if pair["word"] == "up"}
    assert from_up == {"sí": 0.29289, "right": 1.70711, "down": 2}


def test_a_bundle_gets_the_models_words_if_it_has_any(tmp_path, caplog):
    contract = learn_contract(["la casa"] * 9, ["the house"] * 9, TextSettings(), min_sentences=1)
    write_word_embedding(tmp_path, contract, None)
    assert "no word vectors" in caplog.text and not (tmp_path / FOLDER).exists()
    write_word_embedding(tmp_path, contract, np.arange(len(contract.tokens))[:, None])
    dictionary = read_json(tmp_path / FOLDER / "dictionary.json")
    assert [dictionary["casa"]] == contract.encode_sources(["casa"])


@pytest.mark.parametrize(
    ("tokenizer", "words"), [("word", {"no", "casa", "house"}), ("char", set()), ("byte", set())]
)
def test_only_words_are_taken_from_a_table(tokenizer, words):
    contract = learn_contract(
        ["no casa"] * 9, ["no house"] * 9, TextSettings(tokenizer=tokenizer), min_sentences=1
    )
    vectors = extract_word_vectors(contract, np.arange(len(contract.tokens))[:, None])
    assert set(vectors.words) == words
    assert not words or [vectors["no"].tolist()] == contract.encode_sources(["no"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("swiftc"), reason="`swiftc` is not installed")
def test_the_script_against_a_stand_in(folder):
    script = (folder / "compile.swift").read_text("utf-8")
    main = folder / "main.swift"
    main.write_text(re.sub("import (CoreML|CreateML|NaturalLanguage)", "", script), "utf-8")
    stand_in = Path(__file__).with_name("natural_language_stand_in.swift")
    subprocess.run(["swiftc", main, stand_in, "-o", folder / "compile"], check=True)

    for distance, status, message in [
        ("cosine", 0, "is 1 − cosine"),
        ("chord", 0, "is √(2 − 2 cosine)"),
        ("constant", 1, "differ from the reference"),
    ]:
        result = subprocess.run(
            [folder / "compile", folder / "Words.mlmodel"],
            env=os.environ | {"DISTANCE": distance},
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == status and message in result.stdout + result.stderr
    assert read_json(folder / "Words.mlmodel") == VECTORS
