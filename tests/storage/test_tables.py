import numpy as np
import pyarrow as pa
import pytest

from pocketmt.storage.tables import TableWriter, count_rows, read_groups, sample_rows, take_rows

SCHEMA = pa.schema([("id", pa.int64()), ("text", pa.string()), ("ids", pa.list_(pa.int32()))])
ROWS = pa.table(
    [range(25), [f"ñ{n}" for n in range(25)], [[n] * n for n in range(25)]], SCHEMA.names
)


def write(path, batch=25, form=lambda rows: rows, rows=ROWS):
    with TableWriter(path, SCHEMA, group_rows=10) as writer:
        for start in range(0, len(rows), batch):
            writer.add(form(rows[start : start + batch]))
    return path


@pytest.mark.parametrize("form", [lambda rows: rows, pa.Table.to_pandas, pa.Table.to_pydict])
@pytest.mark.parametrize("batch", [1, 7, 10])
def test_the_bytes_depend_only_on_the_rows(tmp_path, batch, form):
    assert write(tmp_path / "a", batch, form).read_bytes() == write(tmp_path / "b").read_bytes()


def test_groups_come_back_in_order(tmp_path):
    groups = list(read_groups(write(tmp_path / "a")))
    assert [len(group) for group in groups] == [10, 10, 5]
    assert pa.concat_tables(groups).to_pylist() == ROWS.to_pylist()
    assert count_rows(tmp_path / "a") == 25


def test_rows_are_taken_across_groups(tmp_path):
    taken = take_rows(write(tmp_path / "a"), np.array([0, 9, 20, 24]), ["text", "id"])
    assert taken.to_pydict() == {"text": ["ñ0", "ñ9", "ñ20", "ñ24"], "id": [0, 9, 20, 24]}


def test_a_sample_follows_its_seed_and_keeps_file_order(tmp_path):
    path = write(tmp_path / "a")
    first, again, other = (sample_rows(path, 8, seed)["id"].to_pylist() for seed in (1, 1, 2))
    assert first == again == sorted(set(first)) != other and len(first) == 8
    assert sample_rows(path, 99).to_pylist() == ROWS.to_pylist()


def test_an_empty_table_has_an_empty_sample(tmp_path):
    path = write(tmp_path / "a", rows=ROWS[:0])
    assert sample_rows(path, 5).to_pydict() == {"id": [], "text": [], "ids": []}
