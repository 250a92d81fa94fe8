"""Files that look like something else, or that tools write in a way of their own."""

import json

import pytest

from pocketmt.errors import InputError
from tests.corpus.helpers import PAIRS, read, save, unit, write_tmx, xcstrings, xliff1

WORDS = ["apple", "station", "rain", "sister", "dislike", "rentCar"]
GERMAN = [f"Das ist der {n} Satz, den wir übersetzen." for n in ("erste", "zweite", "dritte")]


def lines(template, head="", tail=""):
    return lambda items: head + "".join(template % item + "\n" for item in items) + tail


def halves(folder, name, write, keys=WORDS):
    """Write both languages, the English in reverse order."""
    for side, tag in enumerate(("es", "en")):
        items = [(key, pair[side]) for key, pair in zip(keys, PAIRS, strict=False)]
        save(folder / name.replace("*", tag), write(items[:: -1 if side else 1]))
    return [folder / name.replace("*", tag) for tag in ("es", "en")]


PO = lines('msgid "%s"\nmsgstr "%s"')
UNITS = lines("<trans-unit><source>%s</source><target>%s</target></trans-unit>")
WITH_WORDS_AS_KEYS = {
    "*.csv": lines('%s,"%s"', "key,value\n"),
    "*.tsv": lines("%s\tShown on top\t%s", "Key\tComment\tText\n"),
    "*.json": lambda x: json.dumps([{"id": k, "description": "Top", "text": v} for k, v in x]),
    "*.po": PO,
    "*.xlf": lambda items: xliff1(UNITS(items)),
}


@pytest.mark.parametrize("name", WITH_WORDS_AS_KEYS)
def test_keys_that_are_words_are_joined_and_never_read_as_english(name, tmp_path):
    _, english = halves(tmp_path, name, WITH_WORDS_AS_KEYS[name])
    assert read(tmp_path).pairs == PAIRS
    english.unlink()
    with pytest.raises(InputError):
        read(tmp_path)


def test_po_files_from_a_third_language_are_joined(tmp_path):
    halves(tmp_path, "*.po", PO, GERMAN)
    assert read(tmp_path).pairs == PAIRS[:3]


def test_a_camel_case_key_among_sentences_is_set_aside(tmp_path):
    extra = [("Hola", "welcomeTitle"), ("Para las fotos", "NSCameraUsageDescription")]
    kept = [*PAIRS, ("Libro electrónico", "eBook"), ("Doctorado", "Ph.D")]
    strings = {en: {"localizations": {"es": unit(es)}} for es, en in kept + extra}
    assert read(save(tmp_path / "x.xcstrings", xcstrings(strings))).pairs == kept


def test_keys_that_describe_their_text_do_not_stand_in_for_it(tmp_path):
    keys = [f"Home screen {word} label" for word in WORDS]
    _, english = halves(tmp_path, "*.lproj/x.strings", lines('"%s" = "%s";'), keys)
    save(english, english.read_text("utf-8").partition("\n")[2])
    assert read(tmp_path).pairs == PAIRS[:-1]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("*.ts", lines('  %s: "%s",', "import a from 'b';\nexport const c: D = {\n", "};")),
        ("l_*.dart", lines("  @override\n  String get %s => '%s';", "class A {\n", "}")),
        ("*.lua", lines('L["%s"] = "%s"')),
        ("*.txt", lines("Menu %s=%s")),
        ("text.*", lines("%s_001 %s")),
    ],
)
def test_code_and_lists_of_keys_are_not_paired_by_line(name, write, tmp_path):
    with pytest.raises(InputError, match=r"source code|keys and texts"):
        read(*halves(tmp_path, name, write))


@pytest.mark.parametrize("first", ["---", "<p>", '["a"] b', "<?php echo 1; ?>", "{"])
def test_plain_lines_may_begin_with_anything(first, tmp_path):
    for side, tag in enumerate(("es", "en")):
        save(tmp_path / f"x.{tag}", "".join(f"{x[side]}\n" for x in [(first, first), *PAIRS]))
    assert read(tmp_path).pairs[1:] == PAIRS


ANDROID = lines('<string name="%s">%s</string>', "<resources>\n", "</resources>")
STRINGS = lines('"%s" = "%s";')
SPANISH, ENGLISH = (list(zip(WORDS, side, strict=True)) for side in zip(*PAIRS, strict=True))


def test_android_folders_are_joined_whatever_their_files_are_called(tmp_path):
    last = '<resources><item type="string" name="{}">{}</item></resources>'.format(*ENGLISH[5])
    save(tmp_path / "res/values/strings.xml", ANDROID(ENGLISH[:5]))
    save(tmp_path / "res/values/more.xml", last)
    save(tmp_path / "res/values/colors.xml", "")
    save(tmp_path / "res/values-es/a.xml", ANDROID(SPANISH[:2]))
    save(tmp_path / "res/values-es/b.xml", ANDROID(SPANISH[2:]))
    save(tmp_path / "build/app/intermediates/values-es/a.xml", ANDROID(SPANISH))
    result = read(tmp_path)
    assert (result.pairs, result.aside, result.warnings) == (PAIRS, [], "")
    assert result.files == ["a.xml"] * 2 + ["b.xml"] * 4


def test_a_language_in_the_projects_name_is_not_a_files(tmp_path):
    save(tmp_path / "shop-es/Base.lproj/x.strings", STRINGS(SPANISH))
    save(tmp_path / "shop-es/en.lproj/x.strings", STRINGS(ENGLISH))
    assert read(tmp_path).pairs == PAIRS


@pytest.mark.parametrize(
    "names",
    [
        ["news-ref.spa.txt", "news-src.eng.txt", "news-ref.spa-MX.txt", "news-ref.eng-GB.txt"],
        ["sources/news-esen-src.es.txt", "references/news-esen-ref.en.txt"],
    ],
)
def test_the_folders_of_public_test_sets_are_read_as_they_are(names, tmp_path):
    for at, name in enumerate(names):
        save(tmp_path / name, "".join(f"{pair[at % 2]}\n" for pair in PAIRS))
    assert read(tmp_path).pairs == PAIRS


PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0" m:confirmed="1"'


@pytest.mark.parametrize(
    ("attributes", "source", "target", "text"),
    [
        ("", 'a <x id="N" equiv-text="{{n}}"/>', 'a <x id="N"/>', "a {{n}}"),
        ("", 'a<x id="1" ctype="lb"/>b', 'a<x id="1"/>b', "a b"),
        ("", "a b", 'a<bpt id="1">&lt;w:p></bpt>b<ept id="1">&lt;/w:p></ept>', "a b"),
        ("", 'a <x id="7" xid="lockTU_7"/>', 'a <x id="8" xid="lockTU_8"/>', "a {locked1}"),
        (PHRASE, "{b>a&lt;b}{j}b {2}", "a {1>b&lt;1} {2}", "a b {2}"),
    ],
)
def test_a_code_reads_the_same_on_both_sides(attributes, source, target, text, tmp_path):
    both = f"<source>{source}</source><target>{target}</target>"
    path = save(tmp_path / "x.xlf", xliff1(f"<trans-unit {attributes}>{both}</trans-unit>"))
    assert read(path).pairs == [(text, text)]


def test_a_tools_own_unapproved_state_is_set_aside(tmp_path):
    units = UNITS([x[::-1] for x in PAIRS]).replace("<target", '<target state="x-unapproved"', 1)
    result = read(save(tmp_path / "x.xlf", xliff1(units)))
    assert (result.pairs, result.aside) == (PAIRS[1:], [(2, "not approved: x-unapproved")])


def test_credits_in_a_translation_memory_are_set_aside(tmp_path):
    assert read(write_tmx(tmp_path, [*PAIRS, ("Ana Pérez", "translator-credits")])).pairs == PAIRS


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("x.*.xlf", lambda items: xliff1(UNITS(items)).replace('target-language="es-MX"', "")),
        ("*.csv", lines(',"%s","%s"', "location,source,target\n")),
    ],
)
def test_exports_for_other_languages_are_skipped_though_they_state_none(name, write, tmp_path):
    spanish, english = zip(*PAIRS, strict=True)
    for tag, texts in {"es": spanish, "en": english, "de": GERMAN}.items():
        save(tmp_path / name.replace("*", tag), write(list(zip(english, texts, strict=False))))
    result = read(tmp_path)
    assert (result.pairs, result.warnings.count("skipped")) == (PAIRS, 2)


def test_json_may_have_comments_and_trailing_commas(tmp_path):
    write = lines('  "%s": "%s", // "a": "b"', '/* a\n */\n{"url": "a // b,]",\n', "}")
    halves(tmp_path, "*.json", write)
    result = read(tmp_path)
    assert (result.pairs, result.lines) == ([("a // b,]",) * 2, *PAIRS], list(range(3, 10)))


def test_the_items_of_a_list_are_joined_by_name(tmp_path):
    halves(tmp_path, "*.json", lambda x: json.dumps({"faq": [{"name": k, "a": v} for k, v in x]}))
    assert read(tmp_path).pairs == PAIRS


def test_a_column_called_name_may_be_english(tmp_path):
    words = [("mañana", "tomorrow"), ("niño", "child"), ("corazón", "heart"), ("lápiz", "knight")]
    path = save(tmp_path / "x.csv", lines("%s,%s", "nombre,name\n")(words))
    assert read(path).pairs[-4:] == words


def test_siri_phrases_are_set_aside_with_a_reason(tmp_path):
    strings = {en: {"localizations": {"es": unit(es)}} for es, en in PAIRS}
    strings["Open it"] = {"localizations": {"es": {"stringSet": {"values": ["Ábrelo", "Abre"]}}}}
    result = read(save(tmp_path / "x.xcstrings", xcstrings(strings)))
    assert result.pairs == PAIRS
    assert "Siri" in result.aside[0][1]
