import csv
import random

import pandas as pd
import pytest

from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import CheckFailed
from pocketmt.reports.html import render
from pocketmt.reports.run.vocabulary import section
from pocketmt.storage.files import folder_digests, read_table
from pocketmt.text.protection import NUMBER_MARKS
from pocketmt.tokenizers.bpe import FIRST_BYTE, BpeTokenizer
from pocketmt.vocabulary import sampling
from pocketmt.vocabulary.left_out import list_left_out
from pocketmt.vocabulary.stage import vocabulary
from pocketmt.vocabulary.tables import TOO_LONG, TWIN
from tests.vocabulary.helpers import SENTENCES, joined, plain_pairs, write_rows

A, B, C, D = SENTENCES
PLAIN = plain_pairs(400)
TEXT = TextSettings(vocabulary_size=700, max_length=128)
ENDLESS = ("la " * 300, "the")


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """Runs the stage, by default with one vocabulary that is learned once."""

    def run(pairs, dev=PLAIN[:5], held_out=(), group_rows=1000, text=TEXT, **options):
        inputs, out = tmp_path_factory.mktemp("inputs"), tmp_path_factory.mktemp("out")
        train = write_rows(inputs / "train", pairs, group_rows=group_rows)
        tables = [write_rows(inputs / "dev", dev), write_rows(inputs / "test", [*dev, *held_out])]
        options = {"keep": run.keep, "augmentation": AugmentationSettings(), **options}
        return out, vocabulary(train, tables[0], [], text, out, held_out=tables, **options)

    run.keep = None
    run.keep = run(PLAIN)[0] / "text.json"
    return run


def decoded(folder, table="train_ids"):
    contract = TextContract.load(folder / "text.json")
    ids = read_table(folder / f"{table}.parquet")
    return ids.assign(
        source=ids.source.map(contract.decode), target=ids.target.map(contract.decode)
    )


def test_a_paragraph_is_trained_on_as_translation_will_see_it(stage):
    short = joined([("Sí.", "Yes."), ("Voy.", "I go.")])
    folder, result = stage([short, joined([C, A, C, D])])
    rows = decoded(folder)
    assert rows.row.tolist() == [10, 20, 20, 20, 20] and rows.id.tolist() == [0, 1, 2, 3, 4]
    [mark] = set(rows.source[1]) & set(NUMBER_MARKS)
    hidden = C[1].replace("2031", mark)
    expected = [short[1], hidden, A[1], hidden, D[1]]
    assert rows.target.tolist() == [each.removesuffix(".") for each in expected]
    assert (result["rows"], result["split"], result["examples"]) == (2, 1, 5)
    parts = read_table(folder / "parts.parquet").values.tolist()
    assert parts == [[1, *C], [2, *A], [3, *C], [4, *D]]


@pytest.mark.parametrize(
    "held_out",
    [(A[0].upper(), "Other."), ("Otra.", A[1][:-1]), (f"Hola. {A[0]}", "Hi. Other.")],
    ids=["source", "target", "inside a paragraph"],
)
def test_a_split_off_twin_of_a_held_out_sentence_is_not_trained_on(stage, held_out):
    other_year = (C[0].replace("2031", "1999"), "Other.")
    folder, result = stage([joined([D, A, C])], held_out=[held_out, other_year])
    assert decoded(folder).source.tolist() == [D[0][:-1]]
    assert set(read_table(folder / "variants.parquet").id) <= {0}
    left_out = read_table(folder / "left_out.parquet")
    assert left_out[["id", "part", "reason"]].values.tolist() == [[10, 2, TWIN], [10, 3, TWIN]]
    assert (result["rows"], result["left_out"], result["twins"]) == (1, 0, 2)


def test_every_row_and_word_is_accounted_for_with_file_and_line(stage, tmp_path):
    pairs = [*PLAIN[:20], ENDLESS, joined([A, D]), ENDLESS]
    folder, result = stage(pairs)
    assert (result["rows"], result["left_out"], result["too_long"]) == (21, 2, 2)
    words = sum(len(side.split()) for pair in pairs for side in pair)
    assert (result["words"], result["words_left_out"]) == (words - 602, 602)

    name = "=<b>pairs</b>.tsv"
    origins = pd.DataFrame({"id": range(0, 300, 10), "file": name, "line": range(1, 31)})
    origins.to_parquet(tmp_path / "origins")
    first = list_left_out(folder / "left_out.parquet", tmp_path / "origins", tmp_path / "a.csv")
    assert [(row["file"], row["line"]) for row in first] == [(name, 22), (name, 24)]
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        listed = [(row["file"], row["line"], row["reason"]) for row in csv.DictReader(file)]
    assert listed == [(f"'{name}", line, TOO_LONG) for line in ("22", "24")]

    record = {"vocabulary": result, "embeddings": {"width": 8, "sides": {}}}
    record |= {"domain_vocabulary": result, "left_out": {"domain": {"file": "a", "first": first}}}
    page = render("run/vocabulary.html", run=record, vocabulary=section(record))
    assert "21 of 23 rows" in page and "2 longer than text.max_length=128" in page
    assert "Domain text" in page and "&lt;b&gt;pairs&lt;/b&gt;.tsv</td><td>24<" in page


@pytest.mark.parametrize(
    ("long_rows", "length"),
    [
        ([], 64),
        ([("la " * 70, "the")], 64),
        ([("la " * 70, "the")] * 4, 96),
        ([("la " * 70, "the")] * 4 + [("la", "the " * 140)] * 4, 160),
        ([ENDLESS] * 40, 64),
        ([joined([A, C, A, C])] * 40, 64),
    ],
    ids=["short", "one in 400", "one in 100", "targets", "fit no length", "paragraphs"],
)
def test_the_length_is_the_least_that_loses_almost_nothing(stage, long_rows, length):
    _, result = stage(PLAIN + long_rows, text=TextSettings(), raise_length=True)
    assert result["max_length"] == length


def test_a_length_is_never_lowered_and_one_that_was_set_is_kept(stage):
    assert stage(PLAIN, raise_length=True)[1]["max_length"] == TEXT.max_length
    with pytest.raises(CheckFailed, match="Every training row is longer"):
        stage([("la " * 130, "the")])


def test_dev_rows_stay_whole_unless_most_would_be_lost(stage):
    two, four = joined([A, C]), joined([A, B, C, D])
    assert len(decoded(stage(PLAIN[:9], dev=[two, A, four])[0], "dev_ids")) == 2
    assert len(decoded(stage(PLAIN[:9], dev=[four])[0], "dev_ids")) == 4


def test_the_files_do_not_depend_on_the_sharding(stage, monkeypatch):
    pairs = [*PLAIN, joined([A, D]), ENDLESS]
    random.Random(0).shuffle(pairs)
    one, result = stage(pairs, group_rows=100)
    monkeypatch.setattr(sampling, "SHARD_ROWS", 150)
    three, again = stage(pairs, group_rows=100)
    assert folder_digests(one) == folder_digests(three) and result == again

    rows, variants = decoded(three), decoded(three, "variants")
    assert rows.id.tolist() == list(range(402)) and rows.row.is_monotonic_increasing
    same_target = variants.target.str.rstrip(".") == variants.id.map(rows.target)
    assert variants.id.max() > 300 and same_target.mean() > 0.5


def test_a_sample_is_bounded_and_a_small_corpus_is_not_drowned(tmp_path):
    names = ["large"] * 20_000 + ["small"] * 200 + ["tiny"] * 2
    path = write_rows(tmp_path / "train", [("uno y dos", "one and two")] * len(names), names, 5000)
    sample = sampling.sample_text(path, 20 * 1100)
    counts = sample.rows.corpus.value_counts()
    assert counts.to_dict() == pytest.approx({"large": 1000, "small": 100, "tiny": 2}, rel=0.15)
    assert sample.rows.id.is_unique  # Or a rare word could pass for a common one.
    assert sample.rows.weight.sum() == pytest.approx(sample.total_rows, rel=0.1)
    assert sample.rows.equals(sampling.sample_text(path, 20 * 1100).rows)
    assert len(sampling.sample_text(path).rows) == len(names)


def test_a_domain_is_served_worse_but_all_its_characters_can_be_written(stage):
    target = "Żubrówka™ ½ 寿司 Ωmega"
    folder, domain = stage([("Vodka ŁÓDŹ", target)])
    ids = read_table(folder / "train_ids.parquet").target[0]
    contract = TextContract.load(folder / "text.json")
    assert contract.decode(ids) == target and max(ids) < contract.output_size
    assert domain["tokens_per_word"]["target"] == len(ids) / 4
    assert 1 < stage(PLAIN)[1]["tokens_per_word"]["target"] < len(ids) / 8


def test_reusing_a_words_start_gives_the_ids_of_merging_it_whole(stage):
    tokenizer = BpeTokenizer(TextContract.load(stage.keep).rules.tokenizer)
    chance, words = random.Random(0), [word for pair in PLAIN for word in pair[0].split()]
    for word in words:
        word += "".join(chance.choices("as,.?ñ猫", k=chance.randint(0, 3)))
        expected = []
        for piece in tokenizer.pieces_of(word):
            shown = piece.replace(" ", "▁")
            in_bytes = [FIRST_BYTE + byte for byte in piece.encode()]
            expected += [tokenizer.tokens.index(shown)] if shown in tokenizer.tokens else in_bytes
        assert tokenizer.encode([word]) == expected
