import pytest

from pocketmt.ablation.cleaned import write_cleaned
from pocketmt.ablation.design import REPAIR_AND_DROP
from pocketmt.errors import CheckFailed
from pocketmt.storage.files import read_table
from tests.ablation.helpers import PAIRS, write_rows


def clean(folder, train, steps, dev=PAIRS[:10]):
    sets = {"train": train, "dev": dev, "test": [("Él llegó.", "He came.")]}
    files = [write_rows(folder / name, rows) for name, rows in sets.items()]
    write_cleaned(*files, steps, "es", folder)
    return [read_table(folder / f"{name}.parquet") for name in ("train", "dev", "dropped")]


def test_every_row_is_kept_or_has_a_reason_and_repairs_leak_no_held_out_sentence(tmp_path):
    rows = [
        ("<b>Llueve.</b>", "It rains.", "markup"),
        ("Nieva.", "I am late.", "misaligned"),
        ("<p>él llegó</p>", "He arrived.", "markup"),
        ("<br>", "Nothing.", "markup"),
    ]
    train, _, dropped = clean(tmp_path, rows, REPAIR_AND_DROP)
    assert train.source.tolist() == ["Llueve."]
    assert dict(zip(dropped.id, dropped.reason, strict=True)) == {
        1: "flagged",
        2: "twin of a held-out sentence once repaired",
        3: "no text once repaired",
    }


def test_dev_loses_flagged_rows_and_keeps_its_references(tmp_path):
    dev = [
        ("Hola.", "Hola.", "untranslated"),
        ("No es el perro.", "It is not the dog."),
        *PAIRS[:9],
    ]
    _, used, _ = clean(tmp_path, PAIRS[20:30], ["remove_stop_words"], dev)
    assert used.target.tolist() == [row[1] for row in dev[1:]]
    assert used.source[0] == "perro."


def test_too_little_to_train_or_judge_on_is_explained(tmp_path):
    flagged = [(*pair, "numbers") for pair in PAIRS[:12]]
    with pytest.raises(CheckFailed, match="drop_numbers leaves no training rows"):
        clean(tmp_path, flagged, ["drop_numbers"])
    with pytest.raises(CheckFailed, match="Only 0 of the 12 dev rows are not flagged"):
        clean(tmp_path, PAIRS[20:30], [], dev=flagged)
