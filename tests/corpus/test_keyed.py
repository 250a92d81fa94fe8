"""Catalogues with one language to a file."""

import plistlib
import random
import re
import unicodedata

import pytest

from pocketmt.corpus.readers.catalogue import A_KEY, NOT_TO_TRANSLATE
from pocketmt.errors import InputError
from tests.corpus import catalogues
from tests.corpus.catalogues import ENGLISH, FORMATS, SPANISH, as_json, folder_of, rows_of, write
from tests.corpus.helpers import PAIRS, read, save

AWKWARD = [*"\"'\\<>&%#=:;@{}[]\n\t", "  ", "//", "/*", "\u2028", "\xa0", "null", "😀", "中", "ñ"]


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("seed", range(4))
def test_shuffled_and_missing_keys_give_the_shared_pairs_and_no_others(kind, seed, tmp_path):
    rng = random.Random(seed)
    awkward = [x for x in AWKWARD if kind != "keyed-table" or x not in "\n\t"]

    def strings(side):
        keys = rng.sample(range(16), 12)
        noise = {key: "".join(rng.choices(awkward, k=3)) for key in keys}
        return {f"shop.k{n}": f"{PAIRS[n % 6][side]} {noise[n]} {n}" for n in keys}

    spanish, english = strings(0), strings(1)
    write(kind, tmp_path, spanish, english)
    result = rows_of(tmp_path)
    assert result.pairs == [(spanish[key], english[key]) for key in spanish if key in english]
    assert result.reasons == ["untranslated"] * len(spanish.keys() ^ english.keys())


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("encoding", "line_end", "indent", "case", "form"),
    [
        ("utf-8-sig", "\r\n", "      ", str.upper, "NFC"),
        ("utf-16", "\r\n", "\t", str.title, "NFD"),
        ("cp1252", "\r", " ", str.lower, "NFC"),
    ],
)
def test_how_a_catalogue_was_saved_does_not_matter(
    kind, encoding, line_end, indent, case, form, tmp_path
):
    files = write(kind, tmp_path / "clean")
    for path in files:
        text = unicodedata.normalize(form, path.read_text("utf-8"))
        step = indent.expandtabs(3) if kind == "yaml" else indent
        text = re.sub(r"(?m)^(?:  |\t)+", lambda x, step=step: step * len(x[0]), text)
        name = case(str(path.relative_to(tmp_path / "clean")))
        save(tmp_path / "saved" / name, f"{text}\n\n".replace("\n", line_end), encoding)
    result = rows_of(tmp_path / "saved")
    assert (result.pairs, result.reasons) == (PAIRS, [])
    lines = files[0].read_text("utf-8").split("\n")
    offset = 2 if kind == "extension" else 1  # Its text is on the line below its key.
    assert all(f"k{n}" in lines[row.line - offset] for n, row in enumerate(result.rows))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_catalogue_under_a_plain_name_is_still_joined_by_key(kind, tmp_path):
    dump = FORMATS[kind][2]
    save(tmp_path / "x.es.txt", dump(dict(reversed(SPANISH.items())), "es"))
    save(tmp_path / "x.en.txt", dump(ENGLISH, "en"))
    assert rows_of(tmp_path).pairs == PAIRS[::-1]


def test_rows_name_the_file_and_line_that_they_are_in(tmp_path):
    write("properties", tmp_path, {"only.es": "Solo", **SPANISH}, ENGLISH | {"only.en": "Only"})
    rows = rows_of(tmp_path).rows
    places = [(row.file.rpartition("/")[2], row.line) for row in rows]
    assert places == [*(("text_es.properties", n) for n in range(1, 8)), ("text.properties", 7)]


def test_android_resources(tmp_path):
    def resources(greeting, link, books, days):
        plurals = "".join(f'<item quantity="{k}">{v}</item>' for k, v in books.items())
        return f"""<!-- Licence: <none> --><resources xmlns:xliff="urn:oasis:names:tc:xliff">
            <string name="hi">{greeting}
                <xliff:g id="who" example="Ana">%1$s</xliff:g>\\u0021</string>
            <string name="link"><a href="x">{link}</a> <![CDATA[<br>]]></string>
            <string name="alias">@string/hi</string>
            <string name="brand" translatable="false">Acme</string>
            <plurals name="hi">{plurals}</plurals><color name="red">#f00</color>
            <string-array name="a"><item>{days[0]}</item></string-array>
            <string-array name="b"><item>{"</item><item>".join(days[1:])}</item></string-array>
        </resources>"""

    books = {"one": "%d libro", "many": "%d de libros", "other": "%d libros"}
    spanish = resources("Hola,", "Abre la tienda", books, ["lunes", "martes"])
    books = {"one": "%d book", "other": "%d books"}
    english = resources("It\\'s you,", "Open the shop", books, ["Monday", "Sunday", "Tuesday"])
    files = {"values-b+es+419/strings.xml": spanish, "values/strings.xml": english}
    result = rows_of(folder_of(tmp_path, files))
    assert result.pairs == [
        ("Hola, %1$s!", "It's you, %1$s!"),
        ('<a href="x">Abre la tienda</a> <br>', '<a href="x">Open the shop</a> <br>'),
        ("%d libro", "%d book"),
        ("%d de libros", "%d books"),
        ("%d libros", "%d books"),
        ("lunes", "Monday"),
    ]
    assert result.reasons == [A_KEY, NOT_TO_TRANSLATE, *["untranslated"] * 3]


@pytest.mark.parametrize(
    ("spanish", "english", "pairs", "reasons"),
    [
        (
            "{n, plural, =0{Nada} =1{Un libro} other{# libros}} de {who}",
            "{who} has {count,plural, one {a book} other {# books}}",
            [
                ("Un libro de {who}", "{who} has a book"),
                ("{n} libros de {who}", "{who} has {count} books"),
            ],
            ["untranslated"],
        ),
        (
            "{g, select, female{Lista} other{{n, plural, offset:1 one{Listo} other{Listos}}}}",
            "Ready",
            [("Lista", "Ready"), ("Listo", "Ready"), ("Listos", "Ready")],
            [],
        ),
        ("{n, plural, one{Uno}", "One", [], ["a malformed plural or substitution"]),
        ("".join(f"{{n{n}, plural, one{{a}} other{{b}}}}" for n in range(30)), "a", [], None),
        ("{n, plural, other{" * 5000, "a", [], None),
    ],
    ids=["plural", "nested", "malformed", "too-many-forms", "too-deep"],
)
def test_icu_messages_become_whole_sentences(spanish, english, pairs, reasons, tmp_path):
    write("arb", tmp_path, {"k": spanish}, {"k": english})
    result = rows_of(tmp_path)
    assert (result.pairs, result.reasons) == (
        pairs,
        ["too many plural forms"] if reasons is None else reasons,
    )


def test_stringsdict_with_two_slots_and_one_that_refers_to_itself(tmp_path):
    def plural(one, other):
        return {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", "one": one, "other": other}

    def strings(template, cats, dogs):
        pets = {"NSStringLocalizedFormatKey": template, "c": plural(*cats), "d": plural(*dogs)}
        loop = {"NSStringLocalizedFormatKey": "%#@x@", "x": plural("%#@x@%#@x@", "%#@x@")}
        return {"pets": pets, "loop": loop}

    spanish = strings("%2$#@d@ y %1$#@c@", ("un gato", "%d gatos"), ("un perro", "%d perros"))
    english = strings("%#@c@ and %#@d@", ("a cat", "%d cats"), ("a dog", "%d dogs"))
    write("stringsdict", tmp_path, spanish, english)
    result = rows_of(tmp_path)
    assert result.pairs == [
        ("un perro y un gato", "a cat and a dog"),
        ("%d perros y un gato", "a cat and %d dogs"),
        ("un perro y %d gatos", "%d cats and a dog"),
        ("%d perros y %d gatos", "%d cats and %d dogs"),
    ]
    assert result.reasons == ["a malformed plural or substitution"]


def test_yaml_keeps_words_that_look_like_values_and_pairs_lists_only_if_they_match(tmp_path):
    spanish = """es:
      no: No
      size: 3
      save: &save Guardar
      again: *save
      files: {one: un archivo, many: de archivos, other: archivos}
      days: [~, lunes]
      tips: [uno, dos]
      pages: [{id: b, title: Dos}, {id: a, title: Uno}]
    """
    english = """en:
      "no": No
      size: 2
      save: Save
      again: >
        Save
        again
      files: {one: a file, other: files}
      days: [~, Monday]
      tips: [two]
      pages: [{id: a, title: One}, {id: b, title: Two}]
    """
    result = rows_of(folder_of(tmp_path, {"es.yml": spanish, "en.yml": english}))
    assert result.pairs == [
        *[("No", "No"), ("Guardar", "Save"), ("Guardar", "Save again"), ("un archivo", "a file")],
        *[("de archivos", "files"), ("archivos", "files"), ("lunes", "Monday")],
        *[("Dos", "Two"), ("Uno", "One")],
    ]
    assert result.reasons == ["untranslated"] * 3


def test_properties_with_escapes_and_continued_lines(tmp_path):
    files = {
        "m_es.properties": "! Nota\nb : Adi\\u00f3s, \\\n   {0}\na Hola\n",
        "m_en.properties": "a=Hi\nb=It''s goodbye, {0}\n",
    }
    rows = rows_of(folder_of(tmp_path, files)).rows
    assert [row[:3] for row in rows] == [(2, "Adiós, {0}", "It's goodbye, {0}"), (4, "Hola", "Hi")]


@pytest.mark.parametrize("kind", ["strings", "arb"])
def test_keys_are_the_text_where_the_english_file_lacks_them(kind, tmp_path):
    spanish = {en: es for es, en in PAIRS} | {"Save": "Guardar", "menu.quit": "Salir"}
    write(kind, tmp_path, spanish, {PAIRS[0][1]: "The child ate an apple.", "Only here": "Here"})
    result = rows_of(tmp_path)
    assert result.pairs == [
        (PAIRS[0][0], "The child ate an apple."),
        *PAIRS[1:],
        ("Guardar", "Save"),
    ]
    assert result.reasons == ["untranslated"] * 2


def test_keys_may_be_in_the_source_language(tmp_path):
    assert rows_of(save(tmp_path / "en.json", as_json(dict(PAIRS)))).pairs == PAIRS


def test_a_key_that_stands_as_its_own_text_is_set_aside(tmp_path):
    write(
        "strings", tmp_path, SPANISH | {"menu.quit": "Salir"}, ENGLISH | {"menu.quit": "menu.quit"}
    )
    result = rows_of(tmp_path)
    assert (result.pairs, result.reasons) == (PAIRS, [A_KEY])


def test_a_storyboards_text_comes_from_its_comments(tmp_path):
    text = "".join(
        f'/* Class = "UILabel"; text = "{en}"; ObjectID = "a-{n}"; */\n"a-{n}.text" = "{es}";\n'
        for n, (es, en) in enumerate(PAIRS)
    )
    assert rows_of(save(tmp_path / "es.lproj/Main.strings", text)).pairs == PAIRS


def test_the_default_file_fills_the_gaps_of_its_own_language_only(tmp_path):
    spanish, default = write("android", tmp_path)
    save(tmp_path / "values-en/strings.xml", catalogues.android({"shop.k4": "I hated it."}))
    assert rows_of(tmp_path).pairs == [*PAIRS[:4], (PAIRS[4][0], "I hated it."), PAIRS[5]]
    german = dict.fromkeys(ENGLISH, "Meine Schwester arbeitet heute nicht in der Bücherei.")
    save(default, catalogues.android(german))
    assert rows_of(tmp_path).pairs == [(PAIRS[4][0], "I hated it.")]
    (tmp_path / "values-en/strings.xml").unlink()
    with pytest.raises(InputError, match="looks like German"):
        rows_of(spanish)


def test_an_app_written_in_the_source_language(tmp_path):
    files = {"values/s.xml": SPANISH, "values-en/s.xml": ENGLISH}
    folder_of(tmp_path, {name: catalogues.android(x) for name, x in files.items()})
    assert rows_of(tmp_path).pairs == PAIRS


@pytest.mark.parametrize("suffix", ["json", "yml"])
@pytest.mark.parametrize(
    "content",
    [
        {"en": ENGLISH, "fr": {"shop.k0": "Bonjour"}, "es": SPANISH},
        {key: {"en": ENGLISH[key], "es": SPANISH[key]} for key in SPANISH},
    ],
)
def test_one_file_with_both_languages(content, suffix, tmp_path):
    assert rows_of(save(tmp_path / f"strings.{suffix}", as_json(content))).pairs == PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.json", '{"a": "b"\n"c": "d"}', "not valid JSON at line 2"),
        ("x.json", '{"a":' * 300 + '"b"' + "}" * 300, "256 nested"),
        ("x.json", '{"a":' * 100_000, "256 nested"),
        ("x.json", as_json({"a" * 20_000: {"b": "c"}}), "10,000 characters"),
        ("x.yml", "a: b\n  c: d: e\n", "not valid YAML at line 2"),
        ("x.yml", "a: " + "[" * 10_000, "256 nested"),
        ("x.properties", "a=b\nc=C:\\users\n", r"line 2, has the invalid escape"),
        ("x.properties", "a=" + "b\\\n" * 2000, "1,000 lines"),
        ("x.xml", "<resources>" + "<b>" * 300, "256 nested"),
        ("x.xml", '<!DOCTYPE r [<!ENTITY a "b">]><resources/>', "entities"),
        ("x.stringsdict", "<plist>" + "<dict>" * 300, "256 nested"),
        ("x.strings", plistlib.dumps({"a": "b"}, fmt=plistlib.FMT_BINARY), "compiled"),
    ],
    ids=range(12),
)
def test_faults_and_limits(name, content, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(folder_of(tmp_path, {f"es/{name}": content, f"en/{name}": content}))


@pytest.mark.parametrize("kind", ["strings", "json", "yaml", "properties"])
def test_the_size_limit_of_a_file_that_is_read_whole(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("pocketmt.corpus.rows.MAX_LOADED_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        read(*write(kind, tmp_path))


def test_yaml_aliases_do_not_multiply(tmp_path):
    levels = "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}, *l{n}]\n" for n in range(40))
    files = {"es.yml": f"l0: &l0 [Hola]\n{levels}", "en.yml": f"l0: &l0 [Hello]\n{levels}"}
    assert rows_of(folder_of(tmp_path, files)).pairs == [("Hola", "Hello")]
