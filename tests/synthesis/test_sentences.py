import gzip

import pandas as pd
import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.errors import InputError
from pocketmt.storage.files import read_table
from pocketmt.synthesis.sentences import split_sentences

TEXTS = ['El Sr. Pérez dijo "sí", y se fue. ¡Qué película!', "Me gustó mucho el final, de verdad"]
SENTENCES = ['El Sr. Pérez dijo "sí", y se fue.', "¡Qué película!", TEXTS[1]]
TABLE = pd.DataFrame({"url": ["https://example.org/" + "a" * 90] * 2, "Reseña": TEXTS, "n": [1, 2]})
WRITERS = {
    "a.txt": lambda path: path.write_text("\r\n\r\n".join(TEXTS), "utf-16", newline=""),
    "a.es": lambda path: path.write_text("\n".join(TEXTS), "cp1252"),
    "a.txt.gz": lambda path: path.write_bytes(gzip.compress("\n".join(TEXTS).encode())),
    "a.csv": lambda path: TABLE.to_csv(path, index=False, encoding="utf-8-sig"),
    "one.csv": lambda path: TABLE[["Reseña"]].to_csv(path, index=False),
    "bare.tsv": lambda path: TABLE.to_csv(path, sep="\t", index=False, header=False),
    "typed.csv": lambda path: path.write_text("\n".join(["texto", *TEXTS]), "utf-8"),
    "untitled.csv": lambda path: path.write_text("\n".join(TEXTS), "utf-8"),
    "store.csv": lambda path: TABLE.rename(columns={"n": "Review Submit Date and Time"}).to_csv(
        path
    ),
    "one.tsv": lambda path: path.write_text("\n".join(["texto", *TEXTS]), "utf-8"),
    "a.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "a.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "a.parquet": TABLE.to_parquet,
}


def read(path, **settings):
    result = split_sentences(path, CorpusSettings(**settings), path.parent)
    return result["language"], read_table(path.parent / result["shards"][0]).text.tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_as_people_save_it_gives_its_sentences(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read(tmp_path / name) == ("es", SENTENCES)


def test_every_sentence_is_kept_or_set_aside_with_its_line(tmp_path):
    lines = ["The movie was very long.", "10/10", "The movie was very long.", "word " * 200]
    (path := tmp_path / "a.txt").write_text("\n".join(lines))
    assert read(path) == ("en", lines[:1])
    assert read_table(tmp_path / "unreadable.parquet").line.tolist() == [2, 3, 4]


def test_a_row_with_too_many_fields_or_no_text_is_set_aside_and_not_cut(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "id,text\n1,Es muy buena.\n2,Es buena, pero larga.\n3,\n"
    )
    assert read(path) == ("es", ["Es muy buena."])
    assert read_table(tmp_path / "unreadable.parquet").line.tolist() == [3, 4]


def test_refusals_name_the_cause(tmp_path):
    TABLE.to_csv(path := tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"no column 'text'.*'Reseña'"):
        read(path, text_column="text")
    with pytest.raises(InputError, match="looks like Spanish, and not Russian or English"):
        read(path, source="ru")
