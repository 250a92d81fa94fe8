"""Sample pairs, writers for every format, and one call that ingests files."""

import csv
import json
import tempfile
from pathlib import Path
from types import SimpleNamespace
from xml.sax.saxutils import escape

import openpyxl
import polib
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.ingest import ingest, shard_paths

PAIRS = [
    ("El niño comió una manzana.", "The boy ate an apple."),
    ("¿Dónde está la estación de tren?", "Where is the train station?"),
    ("Mañana lloverá, así que lleva un paraguas.", "It will rain tomorrow, so take an umbrella."),
    ("Mi hermana trabaja en una biblioteca.", "My sister works in a library."),
    ("No me gustó nada.", "I did not like it at all."),
    (
        "Queremos alquilar un coche pequeño para el verano.",
        "We want to rent a small car for summer.",
    ),
]
FLIPPED = [(english, spanish) for spanish, english in PAIRS]


def read(*paths, **settings):
    """Ingest the files, and check that every row is accounted for."""
    settings = CorpusSettings(paths=[str(path) for path in paths], **settings)
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        parts, summary = ingest(settings, out / "raw", out)
        pairs = [
            row | {"role": part.role, "corpus": part.corpus}
            for part, folder in parts
            for shard in shard_paths(folder)
            for row in pq.read_table(shard).to_pylist()
        ]
        unreadable = [
            row for _, at in parts for row in pq.read_table(at / "unreadable.parquet").to_pylist()
        ]
        shards = [path.read_bytes() for _, folder in parts for path in shard_paths(folder)]
    assert summary["rows_read"] == len(pairs) + len(unreadable)
    assert summary["pairs"] == sum(corpus["pairs"] for corpus in summary["corpora"])
    return SimpleNamespace(
        pairs=[(row["source"], row["target"]) for row in pairs],
        roles=[row["role"] for row in pairs],
        corpora=[row["corpus"] for row in pairs],
        lines=[row["line"] for row in pairs],
        files=[Path(row["file"]).name for row in pairs],
        aside=[(row["line"], row["reason"]) for row in unreadable],
        notes="\n".join(summary["notes"]),
        warnings="\n".join(summary["warnings"]),
        summary=summary,
        shards=shards,
    )


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding) if isinstance(text, str) else text)
    return path


def tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def write_raw_tsv(folder, pairs):
    return save(folder / "x.tsv", tsv([("es", "en"), *pairs]))


def write_csv(folder, pairs, **dialect):
    with (folder / "x.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([("es", "en"), *pairs])
    return folder / "x.csv"


def write_aligned(folder, pairs):
    save(folder / "x.en", "".join(f"{english}\n" for _, english in pairs))
    return save(folder / "x.es", "".join(f"{spanish}\n" for spanish, _ in pairs))


def write_jsonl(folder, pairs):
    lines = [
        json.dumps({"translation": {"en": en, "es": es}}, ensure_ascii=False) for es, en in pairs
    ]
    return save(folder / "x.jsonl", "\n".join(lines))


def write_parquet(folder, pairs):
    rows = [{"id": 1, "translation": {"en": en, "es": es}} for es, en in pairs]
    pq.write_table(pa.Table.from_pylist(rows), folder / "x.parquet")
    return folder / "x.parquet"


def write_xlsx(folder, pairs):
    book = openpyxl.Workbook()
    for row in [("es", "en"), *pairs]:
        book.active.append(row)
        for cell in book.active[book.active.max_row]:
            cell.data_type = "s"
    book.save(folder / "x.xlsx")
    return folder / "x.xlsx"


def write_tmx(folder, pairs):
    units = "".join(
        f'<tu xml:space="preserve"><tuv xml:lang="EN-US"><seg>{escape(en)}</seg></tuv>'
        f'<tuv xml:lang="es"><seg>{escape(es)}</seg></tuv></tu>\n'
        for es, en in pairs
    )
    return save(folder / "x.tmx", f'<?xml version="1.0"?>\n<tmx><body>\n{units}</body></tmx>')


def xliff1(units):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2" xml:space="preserve">'
        f'<file source-language="en" target-language="es-MX"><body>\n{units}</body></file></xliff>'
    )


def xliff2(units):
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" xml:space="preserve" '
        f'srcLang="en" trgLang="es"><file id="f">\n{units}</file></xliff>'
    )


def _segments(pairs, opening, closing):
    return "".join(
        f"{opening}<source>{escape(en)}</source><target>{escape(es)}</target>{closing}\n"
        for es, en in pairs
    )


def write_xliff1(folder, pairs):
    return save(folder / "x.xliff", xliff1(_segments(pairs, "<trans-unit>", "</trans-unit>")))


def write_xliff2(folder, pairs):
    return save(folder / "x.xlf", xliff2(_segments(pairs, "<unit><segment>", "</segment></unit>")))


def write_po(folder, pairs):
    entries = "".join(
        f'msgid "{polib.escape(en)}"\nmsgstr ""\n"{polib.escape(es)}"\n\n' for es, en in pairs
    )
    return save(folder / "x.po", f'msgid ""\nmsgstr "Language: es\\n"\n\n{entries}')


def unit(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def xcstrings(strings):
    return json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, ensure_ascii=False)


def write_xcstrings(folder, pairs):
    strings = {
        f"key{index}": {"localizations": {"en": unit(en), "es": unit(es)}}
        for index, (es, en) in enumerate(pairs)
    }
    return save(folder / "x.xcstrings", xcstrings(strings))


def write_strings(folder, pairs):
    for side, language in enumerate(("es", "en")):
        text = "".join(
            f'"key{n}" = "{polib.escape(pair[side])}";\n' for n, pair in enumerate(pairs)
        )
        path = save(folder / f"{language}.lproj" / "x.strings", text)
    return path


WRITERS = {
    "raw-tsv": write_raw_tsv,
    "quoted-tsv": lambda folder, pairs: write_csv(folder, pairs, delimiter="\t"),
    "all-quoted-tsv": lambda folder, pairs: write_csv(
        folder, pairs, delimiter="\t", quoting=csv.QUOTE_ALL
    ),
    "csv": write_csv,
    "semicolons": lambda folder, pairs: write_csv(folder, pairs, delimiter=";"),
    "aligned": write_aligned,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
    "tmx": write_tmx,
    "xliff1": write_xliff1,
    "xliff2": write_xliff2,
    "po": write_po,
    "xcstrings": write_xcstrings,
    "strings": write_strings,
}
