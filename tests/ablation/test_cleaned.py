import pyarrow.parquet as pq
import pytest

from pocketmt.ablation.cleaned import clean_rows, write_cleaned
from pocketmt.ablation.design import REPAIR_AND_DROP
from pocketmt.ablation.sample import SURVEY_ROWS, characters_seen, sample_size, write_sample
from pocketmt.config.data import ProxySettings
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


@pytest.mark.parametrize("group_rows", [1, 3])
def test_row_groups_do_not_change_the_result(tmp_path, group_rows):
    rows = [*PAIRS[20:25], ("<br>", "None.", "markup"), ("Uno.", "Two.", "numbers"), *PAIRS[30:33]]
    rows += [("<b>Ya.</b>", "Now.", "markup"), ("<b>Voy.</b>", "I go.", "markup")]
    whole = write_rows(tmp_path / "whole", rows)
    pq.write_table(pq.read_table(whole), tmp_path / "groups", row_group_size=group_rows)
    held_out = [
        write_rows(tmp_path / n, [pair])
        for n, pair in zip("ab", [PAIRS[0], ("ya", "x")], strict=True)
    ]

    def files(path):
        counts = clean_rows(path, held_out, REPAIR_AND_DROP, "es", tmp_path)
        assert counts == {"rows": 9, "dropped": 3}
        return [(tmp_path / f"{name}.parquet").read_bytes() for name in ("train", "dropped")]

    assert files(tmp_path / "groups") == files(whole)
    assert set(read_table(tmp_path / "train.parquet").corpus) == {"a"}


def test_no_cleaning_keeps_the_tables_bytes_and_so_the_later_stages(tmp_path):
    clean(tmp_path, PAIRS[20:30], [])
    assert (tmp_path / "train.parquet").read_bytes() == (tmp_path / "train").read_bytes()


def test_the_sample_outlasts_a_proxys_training(tmp_path):
    proxy = ProxySettings()
    assert sample_size(100, proxy) * 100 > 2 * characters_seen(proxy)
    assert sample_size(100, ProxySettings(steps=1)) == SURVEY_ROWS
    assert write_sample(write_rows(tmp_path / "rows", PAIRS), 50, tmp_path) == {"rows": 50}
    assert read_table(tmp_path / "train.parquet").id.max() > 250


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
