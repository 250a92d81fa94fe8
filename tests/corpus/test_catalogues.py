import json

import pytest

from pocketmt.corpus.readers.catalogue import FUZZY, NOT_TO_TRANSLATE
from pocketmt.corpus.readers.plurals import UNTRANSLATED
from pocketmt.errors import InputError
from tests.corpus import helpers
from tests.corpus.helpers import PAIRS, read, save, unit, xcstrings, xliff1, xliff2

PO = r"""#, fuzzy
msgid ""
msgstr "Language: es_MX\n"

msgctxt "menu"
msgid "Open "
"\"%s\""
msgstr "Abrir \"%s\""

#, python-format, fuzzy
#| msgid "Shut"
msgid "Close"
msgstr "Cierra"
msgid "Save"
msgstr ""

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d archivo"
msgstr[1] "%d archivos"

#~ msgid "Quit"
#~ msgstr "Salir"
"""


def test_po(tmp_path):
    result = read(save(tmp_path / "x.po", PO))
    assert result.pairs == [
        ('Abrir "%s"', 'Open "%s"'),
        ("%d archivo", "%d file"),
        ("%d archivos", "%d files"),
    ]
    assert result.lines == [6, 17, 17]
    assert result.aside == [(12, FUZZY), (14, UNTRANSLATED), (22, "obsolete")]
    with pytest.raises(InputError, match="line 15"):
        read(save(tmp_path / "x.po", PO.replace('msgstr ""', 'msgstr "')))


def test_po_follows_its_plural_rule(tmp_path):
    text = PO.replace("es_MX", r"es\nPlural-Forms: nplurals=2; plural=n==1;")
    assert read(save(tmp_path / "x.po", text)).pairs[1:] == [
        ("%d archivo", "%d files"),
        ("%d archivos", "%d file"),
    ]


def test_po_with_no_language_goes_by_its_text(tmp_path):
    path = helpers.write_po(tmp_path, PAIRS)
    assert read(save(path, path.read_text("utf-8").replace(": es", ":"))).pairs == PAIRS


@pytest.mark.parametrize("kind", ["po", "tmx", "xliff1", "xliff2", "xcstrings"])
def test_other_languages_are_refused_alone_and_skipped_among_others(kind, tmp_path):
    path = helpers.WRITERS[kind](tmp_path, PAIRS)
    with pytest.raises(InputError, match=r"its languages are .*es.*--source"):
        read(path, source="fr")
    french = save(tmp_path / "fr.tsv", "fr\ten\nBonjour à tous.\tHello, everyone.\n")
    result = read(path, french, source="fr")
    assert len(result.pairs) == 1
    assert path.name in result.warnings


@pytest.mark.parametrize("kind", ["po", "tmx", "xliff1", "xcstrings", "strings", "aligned"])
def test_wrong_labels_are_caught(kind, tmp_path):
    assert "wrong way round" in read(helpers.WRITERS[kind](tmp_path, helpers.FLIPPED)).warnings


def test_xliff_1(tmp_path):
    units = """<trans-unit><source>Hi <x id="1" equiv-text="%@"/></source>
        <target><g id="2">Hola</g> <ph id="1">%@</ph></target>
        <alt-trans><source>No</source><target>No</target></alt-trans></trans-unit>
        <trans-unit><source>Open</source></trans-unit>
        <trans-unit><source>Cut</source><target state="needs-review-l10n">X</target></trans-unit>
        <group translate="no"><trans-unit><source>A</source><target>A</target></trans-unit></group>
    """
    result = read(save(tmp_path / "x.xliff", xliff1(units)))
    assert result.pairs == [("Hola %@", "Hi %@")]
    assert result.aside == [
        (5, UNTRANSLATED),
        (6, "not approved: needs-review-l10n"),
        (7, NOT_TO_TRANSLATE),
    ]


def test_xliff_2(tmp_path):
    units = """<unit><originalData><data id="d">{name}</data></originalData>
        <segment><source>Hi <ph dataRef="d"/></source><target>Hola <ph dataRef="d"/></target>
        </segment><ignorable><source> </source></ignorable>
        <segment state="initial"><source>Bye</source><target>Bye</target></segment></unit>
    """
    result = read(save(tmp_path / "x.xlf", xliff2(units)))
    assert result.pairs == [("Hola {name}", "Hi {name}")]
    assert result.aside == [(5, "not approved: initial")]


def test_tmx(tmp_path):
    text = """<?xml version="1.0" encoding="ISO-8859-15"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
    <tmx><body><tu><tuv lang="es"><seg>Solo</seg></tuv></tu>
    <tu><tuv xml:lang="es"><note>no</note><seg>Cuesta <bpt i="1">&lt;b></bpt>5
        €<!-- really --></seg></tuv><tuv xml:lang="fr"><seg>Non</seg></tuv>
    <tuv xml:lang="en"><seg>It costs €5</seg></tuv></tu></body></tmx>"""
    result = read(save(tmp_path / "x.xml", text, "iso-8859-15"))
    assert (result.pairs, result.aside) == ([("Cuesta <b>5 €", "It costs €5")], [(2, UNTRANSLATED)])


def test_xml_line_numbers_pass_16_bits(tmp_path):
    path = helpers.write_tmx(tmp_path, PAIRS)
    save(path, path.read_text("utf-8").replace("<body>", "<body>" + "\n" * 70_000))
    assert read(path).lines == list(range(70_003, 70_009))


def test_xcstrings(tmp_path):
    def plural(**cases):
        return {"variations": {"plural": {case: unit(text) for case, text in cases.items()}}}

    def slot(varied):
        return unit("%#@n@") | {"substitutions": {"n": varied}}

    english, spanish = plural(one="A day", other="Days"), plural(one="Un día", other="Días")
    text = xcstrings(
        {
            "Open": {"localizations": {"es": unit("Abrir")}},
            "days": {"localizations": {"en": english, "es": spanish}},
            "slot": {"localizations": {"en": slot(english), "es": slot(spanish)}},
            "Fish": {"localizations": {"es": plural(one="Pez", other="Peces")}},
            "new": {"localizations": {"en": unit("Cut", "new"), "es": unit("Cortar")}},
            "Close": {"localizations": {"es": unit("Cierra", "needs_review")}},
            "Save": {},
            "iOS": {"shouldTranslate": False},
        }
    )
    result = read(save(tmp_path / "x.xcstrings", text))
    days = [("Un día", "A day"), ("Días", "Days")]
    fish = [("Pez", "Fish"), ("Peces", "Fish")]
    assert result.pairs == [("Abrir", "Open"), *days, *days, *fish, ("Cortar", "Cut")]
    assert [reason for _, reason in result.aside] == [
        "not approved: needs_review",
        UNTRANSLATED,
        NOT_TO_TRANSLATE,
    ]
    assert text.split("\n")[result.lines[1] - 1].strip() == '"days": {'


def test_xcstrings_with_its_keys_in_another_order(tmp_path):
    path = helpers.write_xcstrings(tmp_path, PAIRS)
    text = json.dumps({"version": "1.0"} | json.loads(path.read_bytes()))
    assert read(save(path, text)).pairs == PAIRS


def test_strings_are_joined_by_key(tmp_path):
    save(tmp_path / "en.lproj/x.strings", '"b" = "Two";\n"a" = "One // \\"1\\"";\n"c" = "Three";')
    save(tmp_path / "de.lproj/x.strings", '"a" = "Eins";')
    save(tmp_path / "en.lproj/InfoPlist.strings", '"name" = "Only in English";')
    spanish = '/* "x" = "y";\n*/ a = "Un";\n"a" = "Uno \\UD83D\\UDE00"; // Note\n"b"="Dos";'
    path = save(tmp_path / "es.lproj/x.strings", spanish, "utf-16")
    for result in (read(path), read(tmp_path)):
        assert result.pairs == [("Uno 😀", 'One // "1"'), ("Dos", "Two")]
        assert result.aside == [(2, "its key is set again later"), (3, UNTRANSLATED)]
    with pytest.raises(InputError, match="line 2"):
        read(save(path, '"a" = "Uno";\n"b" = "Dos"'))


def test_po_with_octal_escapes(tmp_path):
    text = PO.replace("Abrir", r"A\303\261adir \\101")
    assert read(save(tmp_path / "x.po", text)).pairs[0][0] == 'Añadir \\101 "%s"'


def test_po_whose_msgids_are_keys_holds_no_pairs(tmp_path):
    keyed = [(spanish, f"home.title_{n}") for n, (spanish, _) in enumerate(PAIRS)]
    with pytest.raises(InputError, match="msgids are keys"):
        read(helpers.write_po(tmp_path, keyed))


@pytest.mark.parametrize("kind", ["tmx", "xliff1"])
@pytest.mark.parametrize("written", ["\x0b", "&#xB;", "&#x000b;", "&#11;"])
def test_a_control_character_does_not_cost_an_xml_file(kind, written, tmp_path):
    path = helpers.WRITERS[kind](tmp_path, [*PAIRS, ("Uno*dos", "One^two")])
    save(path, path.read_text("utf-8").replace("*", written).replace("^", "&#9;&#32;"))
    assert read(path).pairs == [*PAIRS, ("Uno\x0bdos", "One\t two")]


def test_windows_1252_that_calls_itself_latin_1(tmp_path):
    pairs = [*PAIRS, ("Son “5 €”…", "It is “€5”…")]
    path = helpers.write_tmx(tmp_path, pairs)
    text = path.read_text("utf-8").replace("?>", ' encoding="ISO-8859-1"?>')
    assert read(save(path, text, "cp1252")).pairs == pairs
