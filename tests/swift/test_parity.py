"""Swift against Python. The models run in the interpreter, behind a stand-in for Core ML."""

import csv
import gzip
import random
import shutil

import pytest

from pocketmt.config.model import TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.evaluation.training_text import index_training_text
from pocketmt.export.probes import EDGE_CASE_TEXTS, sentences_in
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import write_table
from pocketmt.text.rewrites import REWRITES
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.vocabulary.learning import learn_contract
from pocketmt.vocabulary.tables import PARTS
from tests.bundles import TINY_MODEL, TINY_TRAINING, TrainedModel, train_model
from tests.pretrained.checkpoints import import_into
from tests.runtime.test_glossary import TERMS
from tests.stored.archives import ARCHIVES, unpack
from tests.swift.parity import assert_same, differences, random_ids
from tests.text.strings import marked_up, misspelt, random_endings, random_strings
from tests.tokenizers.words import spanish_words, write_treebank

NONE = {"encode": [], "decode": [], "split": []}


@pytest.fixture
def text_file(harness):
    return harness.package / MODEL_FOLDER / TEXT_FILE


def test_random_unicode_gives_the_same_ids_text_and_parts(harness, text_file):
    texts = [*EDGE_CASE_TEXTS, *random_strings(3000), *(text for text, _ in marked_up(500))]
    assert harness.text_differences(text_file, texts, max_length=32) == NONE


def test_any_ids_decode_to_the_same_text(harness, text_file):
    ids = random_ids(3000, len(TextContract.load(text_file).tokens))
    assert harness.decoding_differences(text_file, ids) == []


@pytest.mark.parametrize("rewrites", [(), tuple(REWRITES)])
def test_a_vocabulary_of_every_script_with_rewrites(harness, tmp_path, rewrites):
    texts = random_strings(1500, seed=1)
    contract = learn_contract(texts[:1000], texts[:300], TextSettings(), rewrites, min_sentences=1)
    contract.save(tmp_path / TEXT_FILE)
    assert harness.text_differences(tmp_path / TEXT_FILE, texts[500:], max_length=8) == NONE


@pytest.mark.parametrize("byte_fallback", [True, False])
def test_an_imported_models_pieces_marks_and_language_token(
    harness, checkpoints, tmp_path, byte_fallback
):
    path = import_into(tmp_path, checkpoints / "separate") / TEXT_FILE
    contract = TextContract.load(path)
    contract.rules.tokenizer.source.byte_fallback = byte_fallback
    contract.save(path)
    texts = [*EDGE_CASE_TEXTS, *sentences_in("es"), *random_strings(400, seed=3)]
    assert harness.text_differences(path, texts, max_length=24) == NONE
    assert harness.decoding_differences(path, random_ids(300, len(contract.tokens))) == []


@pytest.mark.slow
def test_an_imported_model_translates_alike(harness, checkpoints, tmp_path):
    folder = import_into(tmp_path, checkpoints / "separate")
    write_table(folder / "parts.parquet", dict.fromkeys(PARTS.names, ()), PARTS)
    index_training_text(folder / "train.parquet", folder / "parts.parquet", folder)
    shutil.copy(folder / "train.parquet", folder / "dev.parquet")
    TrainedModel.inside(folder).export(folder, precision="float16")
    texts = [*sentences_in("es")[:20], "Tengo 2,5 libros (con Zuleima).", "<b>Hola</b>, @ana y %@"]
    python = Translator.load(folder / "bundle").translate_many(texts)
    swift = [best for [best] in harness.translate(folder / "bundle", texts)]
    assert [(x.text, x.warnings) for x in swift] == [(x.text, x.warnings) for x in python]


@pytest.mark.parametrize("stop", ["。", "।", ""])
def test_final_stops_of_other_scripts_and_of_none(harness, tmp_path, stop):
    contract = learn_contract(["a。", "a।"], [f"b{stop}"] * 2, TextSettings(tokenizer="byte"))
    contract.save(tmp_path / TEXT_FILE)
    assert harness.text_differences(tmp_path / TEXT_FILE, random_endings(500), 8) == NONE


@pytest.mark.parametrize(
    "options",
    [
        {"tokenizer": "char"},
        {"tokenizer": "byte"},
        {"tokenizer": "word", "contractions": "treebank"},
        {"tokenizer": "word", "contractions": "before", "tagger": "a treebank"},
        {"tokenizer": "word", "contractions": "after", "unknown_tags": False},
        {"tokenizer": "word", "contractions": "apart"},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_characters_bytes_and_words_of_every_script(harness, tmp_path, options):
    texts, path = random_strings(700, seed=2), tmp_path / TEXT_FILE
    treebank = write_treebank(tmp_path / "small.conllu") if "tagger" in options else None
    resources = WordResources(treebank=treebank)
    contract = learn_contract(
        texts[:500], texts[:500], TextSettings(**options), resources=resources, min_sentences=1
    )
    contract.save(path)
    assert harness.text_differences(path, [*EDGE_CASE_TEXTS, *texts[400:]], max_length=12) == NONE
    assert harness.decoding_differences(path, random_ids(200, len(contract.tokens))) == []


@pytest.mark.parametrize("copying", ["attention", "order"])
def test_each_link_and_each_way_of_copying(harness, tmp_path, copying):
    contract, path, rng = spanish_words(copying=copying), tmp_path / TEXT_FILE, random.Random(0)
    contract.save(path)
    texts = [*misspelt(sentences_in("es") * 6), "Compraron aburrimiento y 😀 \ufdd0 a Maria."]
    sources = [contract.read(text).words for text in texts]
    assert {word.link for words in sources for word in words} >= {*contract.links, "unknown"}
    assert harness.text_differences(path, texts, max_length=32) == NONE

    outputs = [rng.choices([UNK, rng.randrange(contract.output_size)], k=5) for _ in texts]
    attention = [
        [rng.choices(range(4), k=len(words)) for _ in range(ids.count(UNK))]
        for words, ids in zip(sources, outputs, strict=True)
    ]
    used = attention if copying == "attention" else [None] * len(texts)
    swift = harness.ask("copy", path, texts=texts, ids=outputs, attention=attention)
    assert differences(texts, map(contract.decode, outputs, sources, used), swift) == []


@pytest.mark.parametrize("tokenizer", ["bpe", pytest.param("word", marks=pytest.mark.slow)])
def test_the_reference_test_sentences(corpora, harness, tmp_path, tokenizer):
    def columns(path, opener):
        with opener(path, "rt", encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]
        return list(zip(*rows, strict=True))

    sources, targets = columns(corpora / "split/train.tsv.gz", gzip.open)
    resources = WordResources("es", corpora / "pos/es_gsd-ud-dev.conllu.gz")
    contract = learn_contract(
        sources, targets, TextSettings(tokenizer=tokenizer), resources=resources
    )
    contract.save(tmp_path / TEXT_FILE)
    sources, targets = columns(corpora / "split/test.tsv", open)
    assert len(sources) == 3058
    others = targets if tokenizer == "bpe" else misspelt(sources[:1000])
    assert harness.text_differences(tmp_path / TEXT_FILE, [*sources, *others], 64) == NONE


def test_sentences_reviews_and_awkward_text_translate_alike(harness, tiny_bundle):
    sentences = sentences_in("es")
    reviews = ["{} {}\n{}".format(*sentences[start : start + 3]) for start in (0, 9, 18)]
    texts = [*sentences, *reviews, *EDGE_CASE_TEXTS[:-1], *(text for text, _ in marked_up(12))]
    python = Translator.load(tiny_bundle).n_best_many(texts, 1)
    assert any(best.was_split for [best] in python)
    assert_same(harness.translate(tiny_bundle, texts), python)


def test_a_glossary_is_applied_alike(harness, tiny_bundle):
    texts = ["Película y PELÍCULA LARGA, mira.", "es el final.", "Es el plan 9 de <b>mira</b>."]
    python = Translator.load(tiny_bundle).with_glossary(TERMS).n_best_many(texts, 1)
    assert "feature" in python[0][0].text
    assert_same(harness.translate(tiny_bundle, texts, glossary=TERMS), python)


@pytest.mark.parametrize("beam", [1, 3, 9])
def test_n_best_at_widths_that_pad_or_take_several_calls(harness, tiny_bundle, beam):
    texts = [*sentences_in("es")[:5], "El final fue triste. La música es buena."]
    python = Translator.load(tiny_bundle, beam).n_best_many(texts, 5)
    assert_same(harness.translate(tiny_bundle / MODEL_FOLDER, texts, 5, beam), python)


@pytest.mark.slow
def test_a_barely_trained_transformer_in_int8(harness, tmp_path):
    """Its state is a cache of keys and values, it reads `position`, and it seldom stops."""
    settings = TINY_MODEL.model_copy(update={"architecture": "transformer"})
    # At the usual rates, three steps are enough to learn to stop.
    training = TINY_TRAINING.model_copy(update={"steps": 3, "adam_rate": 1e-4, "muon_rate": 1e-4})
    model = train_model(tmp_path, settings, training)
    (tmp_path / "export").mkdir()
    model.export(tmp_path / "export", precision="int8")
    bundle, texts = tmp_path / "export/bundle", sentences_in("es")[:6]
    python = Translator.load(bundle, 6).n_best_many(texts, 3)
    assert any(each.was_truncated for found in python for each in found)
    assert_same(harness.translate(bundle, texts, 3, 6), python)


@pytest.mark.slow
def test_a_trained_word_model_keeps_names_and_mends_spelling(harness, tmp_path):
    text = TextSettings(tokenizer="word", max_length=32, unknown_chain="case,lemma,spelling")
    (tmp_path / "export").mkdir()
    train_model(tmp_path, text=text).export(tmp_path / "export", precision="float16")
    bundle = tmp_path / "export/bundle"
    texts = [
        "No llamo a Xiomara.",
        "La pelicla es larga.",
        "Itzel ve a Nayeli.",
        *EDGE_CASE_TEXTS[:-2],
    ]
    python = Translator.load(bundle).n_best_many(texts, 2)
    assert python[0][0].text.endswith("n't call Xiomara.")
    assert {"movie", "film"} & set(python[1][0].text.split())
    assert_same(harness.translate(bundle, texts, 2), python)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_todays_swift_translates_with_the_models_of_released_versions(harness, archive, tmp_path):
    workspace, expected = unpack(archive, tmp_path)
    for project, then in expected.items():
        bundle = workspace / "artifacts/projects" / project / "current/bundle"
        found = harness.translate(bundle, list(then["translations"]))
        assert [best.text for [best] in found] == list(then["translations"].values())
