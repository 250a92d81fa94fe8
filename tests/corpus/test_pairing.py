"""Which files are paired, which are refused, and which a folder passes over."""

import json
import shutil

import pytest

from pocketmt.errors import InputError
from tests.corpus import catalogues, helpers
from tests.corpus.catalogues import ENGLISH, SPANISH, as_json, folder_of, rows_of, write
from tests.corpus.helpers import FLIPPED, PAIRS, read, save, tsv, write_aligned

LINES = ["".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1)]
ROWS = [{"es": es, "en": en} for es, en in PAIRS]


@pytest.mark.parametrize(
    "names",
    [
        ("test2019-src.spa.txt", "test2019-ref.eng-US.txt"),
        ("wmt.es-en.src.es", "wmt.es-en.ref.en"),
        ("spa_Latn", "eng_Latn"),
        ("dev.spa_Latn", "dev.eng_Latn"),
        ("flores_spa_Latn_dev.txt", "flores_eng_Latn_dev.txt"),
        ("News.ES.txt", "news.EN.TXT"),
    ],
)
def test_ordinary_names(tmp_path, names):
    folder_of(tmp_path, dict(zip(names, LINES, strict=True)))
    for path in (tmp_path, *(tmp_path / name for name in names)):
        assert rows_of(path).pairs == PAIRS


def test_each_source_goes_with_its_own_reference(tmp_path):
    files = {"x-src.es": PAIRS[0][0], "x-ref.en": PAIRS[0][1]}
    files |= {"x-src.en": PAIRS[1][1], "x-ref.es": PAIRS[1][0]}
    assert sorted(rows_of(folder_of(tmp_path, files)).pairs) == PAIRS[:2]


def test_a_word_after_the_language_is_not_a_script(tmp_path):
    with pytest.raises(InputError, match="plain text in one column"):
        read(folder_of(tmp_path, {"es-news.txt": LINES[0], "en-blog.txt": LINES[1]}))


@pytest.mark.parametrize(
    ("start", "line", "kind"),
    [
        ("", '{{"id": {n}, "text": "{text}"}}', "JSON Lines"),
        ("", '["{text}"]', "JSON"),
        ('<srcset setid="x">\n', '<seg id="{n}">{text}</seg>', "SGML"),
        ("", '<seg id="{n}">{text}</seg>', "SGML"),
        ('<?xml version="1.0"?>\n<root>\n', "<p>{text}</p>", "XML"),
        ("<doc>\n", "<p>{text}</p>", "XML"),
        ("WEBVTT\n\n", "00:0{n}.000 --> 00:0{n}.900\n{text}\n", "subtitles"),
        ("", "{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n", "subtitles"),
        ("<?php\nreturn [\n", "'k{n}' => '{text}',", "PHP"),
        ("[shop]\n", "k{n}={text}", "INI"),
        ("", 'k{n} = "{text}"', "TOML"),
        ("export default {\n", "  k{n}: '{text}',", "JavaScript"),
    ],
)
def test_structured_files_are_refused_by_name_whatever_their_extension(tmp_path, start, line, kind):
    for side, tag in enumerate(("es", "en")):
        lines = (line.format(n=n, text=pair[side]) for n, pair in enumerate(PAIRS))
        save(tmp_path / f"x.{tag}", start + "\n".join(lines))
    with pytest.raises(InputError, match=f" is [^.]*{kind}"):
        read(tmp_path / "x.es", tmp_path / "x.en")


@pytest.mark.parametrize(
    ("suffix", "header", "line"),
    [("csv", "key,text\n", '{},"{}"\n'), ("tsv", "", "{}\t{}\n"), ("txt", "", "{},{}\n")],
)
def test_tables_of_keys_and_one_language_are_joined_by_key(tmp_path, suffix, header, line):
    for tag, items in (("es", reversed(SPANISH.items())), ("en", ENGLISH.items())):
        path = save(tmp_path / f"{tag}.{suffix}", header + "".join(line.format(*x) for x in items))
    assert rows_of(path).pairs == PAIRS[::-1]


@pytest.mark.parametrize("label", ["shop.k{}", "english"])
def test_keys_and_tags_are_not_taken_for_a_language(tmp_path, label):
    rows = [(label.format(n), es) for n, (es, _) in enumerate(PAIRS)]
    with pytest.raises(InputError, match="cannot tell which columns"):
        rows_of(save(tmp_path / "x.tsv", tsv(rows)))


def test_no_flag_pairs_a_catalogue_by_line(tmp_path):
    with pytest.raises(InputError, match="not plain lines"):
        read(*write("arb", tmp_path), format="aligned")


@pytest.mark.parametrize(
    "line", ["<p>{}</p>", "[música] {}", "{{name}}, {}", "Ana: {}", "- {}", '"{}", Ana', "x = {}"]
)
def test_lines_that_only_look_structured_are_paired(tmp_path, line):
    pairs = [(line.format(es), line.format(en)) for es, en in PAIRS]
    assert rows_of(write_aligned(tmp_path, pairs)).pairs == pairs


@pytest.mark.parametrize(
    ("suffix", "dump"),
    [
        ("txt", lambda rows: "".join(f"{row['en']} ||| {row['es']}\n" for row in rows)),
        ("jsonl", lambda rows: "\n".join(map(json.dumps, rows))),
        ("json", lambda rows: json.dumps({"version": 1, "data": {"rows": rows}})),
        ("json", lambda rows: json.dumps({"train": rows[:2], "test": rows[2:]})),
        ("json", lambda rows: as_json({"data": [list(row.values()) for row in rows]})),
    ],
)
def test_two_tables_are_not_halves_in_a_folder_or_an_archive(tmp_path, suffix, dump):
    files = {f"x.es.{suffix}": dump(ROWS[:3]), f"x.en.{suffix}": dump(ROWS[3:])}
    folder = folder_of(tmp_path / "in", files)
    for path in (folder, shutil.make_archive(tmp_path / "x", "zip", folder)):
        assert rows_of(path).pairs == PAIRS[3:] + PAIRS[:3]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package.json", as_json({"name": "shop", "authors": [{"name": "Ana"}]})),
        ("jsconfig.json", '{\n  // Strict\n  "strict": true,\n}'),
        ("list.json", '[{"id": 1, "size": 2}, {"id": 2, "size": 3}]'),
        ("notes.txt", "First, ask Ana.\nThen, wait for the answer.\n"),
        ("es.lproj/Lone.strings", '"menu.quit" = "Salir";'),
    ],
)
def test_a_stray_file_is_passed_over_only_in_a_folder(tmp_path, name, text):
    table, stray = save(tmp_path / "x.tsv", tsv(PAIRS)), save(tmp_path / name, text)
    result = read(tmp_path)
    assert (result.pairs, stray.name in result.warnings) == (PAIRS, True)
    with pytest.raises(InputError, match=stray.name):
        read(table, stray)


@pytest.mark.parametrize(
    ("name", "text"),
    [("y.json", as_json({"data": ROWS})[:-20]), ("y.txt", tsv(PAIRS + FLIPPED))],
    ids=["cut", "unclear"],
)
def test_a_faulty_corpus_still_stops_its_folder(tmp_path, name, text):
    with pytest.raises(InputError, match=name):
        read(folder_of(tmp_path, {"x.tsv": tsv(PAIRS), name: text}))


def test_an_apps_project_is_read_as_it_is(tmp_path, caplog):
    write("android", tmp_path / "app/src/main/res")
    write("arb", tmp_path / "node_modules/other")
    write("android", tmp_path / "app/build/intermediates/res")
    export = tmp_path / "es.xcloc"
    (export / "Localized Contents").mkdir(parents=True)
    helpers.write_xliff1(export / "Localized Contents", PAIRS[:2])
    helpers.write_xcstrings(export / "Source Contents", PAIRS[:2])
    others = {
        "build.gradle": "",
        "gradle.properties": "a=b",
        "app/src/main/res/values/colors.xml": "<resources/>",
        "app/src/main/res/values-fr/strings.xml": catalogues.android({"shop.k0": "Bonjour"}),
        "app/src/main/res/layout/main.xml": "<LinearLayout/>",
        "app/src/test/fixture.csv": "broken",
        "es.xcloc/contents.json": "{}",
        "web/i18n/es-ES.json": as_json(SPANISH),
        "web/i18n/es-MX.json": as_json(SPANISH),
        "web/i18n/en-GB.json": as_json(ENGLISH),
        "web/i18n/pt-BR.json": as_json({"shop.k0": "Olá"}),
        "web/i18n/en.json": as_json(ENGLISH),
    }
    result = read(folder_of(tmp_path, others))
    assert (result.pairs, result.aside, result.warnings) == ([*PAIRS, *PAIRS[:2], *PAIRS], [], "")
    assert "app/src/test/fixture.csv" in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        ("English translation", "Texto original"),
        ("Traducción al inglés", "Texto en español"),
        ("Translated text", "Original text"),
        ("Texto de destino", "Texto de origen"),
        ("Texto original", "Texto traducido"),
        ("Original text (English)", "Translation into Spanish"),
    ],
)
def test_a_header_in_words(tmp_path, header):
    assert rows_of(save(tmp_path / "x.tsv", tsv([header, *FLIPPED]))).pairs == PAIRS
