import datetime
import gzip
import json

import openpyxl
import pandas as pd
import pytest

from pocketmt.errors import InputError
from tests.classification.helpers import read, reviews, write_csv

ROWS = [('"Superb", said the café;\nI agree', "None"), ("null", "NA"), ("A dull film", "None")]


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.remove(book.worksheets[0])
    book.save(path)
    return path


def write_jsonl(path, objects):
    path.write_text("".join(json.dumps(each) + "\n" for each in objects))
    return path


def test_every_format_gives_the_same_rows(tmp_path):
    table = pd.DataFrame(ROWS, columns=["text", "label"])
    table.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv.gz").write_bytes(
        gzip.compress(write_csv(tmp_path / "a.csv", ROWS).read_bytes())
    )
    write_csv(tmp_path / "a.tsv", ROWS, encoding="utf-16", delimiter="\t")
    write_csv(tmp_path / "b.csv", ROWS, (" Text", "LABEL "), "cp1252", delimiter=";")
    write_jsonl(tmp_path / "a.jsonl", table.to_dict("records"))
    write_xlsx(tmp_path / "a.xlsx", notes=[["About"]], data=[("text", "label"), *ROWS])
    files = sorted(tmp_path.iterdir())
    assert [read(path).rows for path in files] == [ROWS] * 7


def test_each_row_that_is_set_aside_has_a_line_and_a_reason(tmp_path):
    lines = ["Reviews", "", "text,label", "Fine,good", "Dull, slow,bad", "Alone", ",bad", "So so, "]
    (tmp_path / "a.csv").write_text("\n".join([*lines, "text,label", "Awful,bad"]))
    result = read(tmp_path / "a.csv")
    assert result.rows == [("Fine", "good"), ("Awful", "bad")]
    assert result.aside == [
        (1, "above the header"),
        (5, "too many fields"),
        (6, "too few fields"),
        (7, "no text"),
        (8, "no label"),
        (9, "the header again"),
    ]


def test_labels_of_any_type_get_one_spelling(tmp_path):
    labels = [1, 1.0, True, "ｔrue.", "True", None, float("nan"), ["a"], -1]
    objects = ({"text": "Fine", "meta": {"label": label}} for label in labels)
    result = read(write_jsonl(tmp_path / "a.jsonl", objects), label="meta.label")
    assert [label for _, label in result.rows] == ["1", "1", "True", "True", "True", "-1"]
    assert "may be typos: '1', 'True', '-1'" in result.summary["notes"][1]
    assert result.aside == [(6, "no label"), (7, "no label"), (8, "a field holds several values")]


def test_a_date_is_no_label(tmp_path):
    rows = [("text", "label"), ("Fine", 4), ("Dull", datetime.date(2024, 1, 5)), ("Odd",)]
    result = read(write_xlsx(tmp_path / "a.xlsx", data=rows))
    assert result.rows == [("Fine", "4")]
    assert result.aside == [(3, "a cell holds a date or an error"), (4, "no label")]


@pytest.mark.parametrize("header", [None, ("review", "opinion")])
def test_columns_by_number_need_no_header(tmp_path, header):
    assert read(write_csv(tmp_path / "a.csv", reviews(6), header), "1", "2").rows == reviews(6)


def test_the_text_tells_its_language(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("No me gustó nada el final de la película.", "mal")])
    assert read(path, language=None).summary["language"] == "es"


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        ("text,label\nFine,good", "class", "no column 'class'. Give --label-column one of 'text'"),
        ("text,label\nFine,good", "3", "a number from 1 to 2"),
        ("text,label\nFine,good", "1", "are one column"),
        ("text,label,label\nFine,good,bad", "label", "two columns called 'label'"),
        ("text,label\nFine,\n", "label", "line 2 was set aside as 'no label'"),
        ("text,label\n", "label", "no row with both a text and a label"),
        ("", "label", "is empty"),
        ("PAR1 and no more", "label", "cannot be read as Parquet"),
        ("<tmx></tmx>", "label", "is not CSV, TSV"),
    ],
)
def test_a_wrong_file_gets_its_cause(tmp_path, content, label, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv", label=label)


def test_a_public_file(corpora):
    result = read(corpora / "labelled/toxicity_en.csv", label="is_toxic")
    assert (len(result.rows), result.aside) == (1000, [])
    assert {label for _, label in result.rows} == {"Toxic", "Not Toxic"}
