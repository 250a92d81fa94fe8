"""Real files, each compared with a reading that shares no code with ours."""

import gzip
import json
import lzma
import re
import unicodedata
import zipfile
from collections import Counter
from xml.etree import ElementTree

import polib
import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import sources
from pocketmt.storage.files import file_digest
from tests.corpus.helpers import read, save


def check(result, expected, count):
    tidy = [tuple(unicodedata.normalize("NFC", side.strip()) for side in pair) for pair in expected]
    assert len(result.pairs) == count
    assert result.pairs == tidy
    assert not result.warnings


def english_first(data):
    return [line.split("\t")[1::-1] for line in data.decode("utf-8-sig").split("\n") if line]


def test_tatoeba(corpora, tmp_path):
    path = save(tmp_path / "spa-eng.zip", (corpora / "tatoeba/spa-eng.zip").read_bytes())
    assert file_digest(path) == sources.TATOEBA_SHA256
    assert sources.resolve(CorpusSettings(paths=["tatoeba"]), tmp_path)[0].files == (path,)
    with zipfile.ZipFile(path) as archive:
        check(read(path), english_first(archive.read("spa-eng/spa.txt")), 118_964)


def test_python_docs(corpora):
    path = corpora / "other/python-docs.en-es.tsv.xz"
    check(read(path), english_first(lzma.decompress(path.read_bytes())), 52_121)


@pytest.mark.parametrize(
    "pattern",
    [
        "general/train/mt-geneval.*",
        pytest.param("general/**/*.tsv*", marks=pytest.mark.slow),
        pytest.param("reviews/[!m]*", marks=pytest.mark.slow),
        pytest.param("split/*", marks=pytest.mark.slow),
    ],
)
def test_raw_tables_with_quotes(corpora, pattern):
    paths = sorted(corpora.glob(pattern))
    assert paths
    for path in paths:
        unpacked = {".xz": lzma.decompress, ".gz": gzip.decompress}.get(path.suffix, bytes)
        lines = unpacked(path.read_bytes()).decode().split("\n")[1:-1]
        tidy = [unicodedata.normalize("NFC", line).split("\t") for line in lines]
        assert read(path).pairs == [(es.strip(), en.strip()) for es, en in tidy], path


def test_chinese(corpora):
    path = corpora / "other/cmn.txt.gz"
    check(read(path, source="zh"), english_first(gzip.decompress(path.read_bytes())), 29_155)


@pytest.mark.parametrize(
    ("name", "count"), [("flores200-devtest", 1012), ("tatoeba-test-v2021-08-07", 16_583)]
)
def test_test_sets(corpora, name, count):
    paths = [corpora / f"testsets/{name}.{language}" for language in ("spa", "eng")]
    sides = [path.read_bytes().decode().removesuffix("\n").split("\n") for path in paths]
    check(read(paths[1]), zip(*sides, strict=True), count)


def test_tmx(corpora):
    path = corpora / "formats/tico19.en-es-LA.tmx.gz"
    units = ElementTree.fromstring(gzip.decompress(path.read_bytes())).iter("tu")
    expected = [[seg.text for seg in unit.iter("seg")][::-1] for unit in units]
    check(read(path), expected, 3071)


def test_xliff(corpora):
    path = corpora / "formats/focus-ios.es-ES.xliff"
    units = ElementTree.parse(path).findall(".//{*}trans-unit")
    check(read(path), [(u.findtext("{*}target"), u.findtext("{*}source")) for u in units], 258)


def test_po(corpora):
    path, expected = corpora / "formats/django.es.po", []
    for entry in polib.pofile(str(path)):
        forms = entry.msgstr_plural or {0: entry.msgstr}
        expected += [(text, entry.msgid_plural if n else entry.msgid) for n, text in forms.items()]
    check(read(path), expected, 378)


def test_strings(corpora):
    paths = [corpora / f"formats/{language}.Localizable.strings" for language in ("es", "en")]
    spanish, english = (dict(re.findall(r'"(.*)" = "(.*)";', p.read_text("utf-8"))) for p in paths)
    check(read(paths[0]), [(spanish[key], english[key]) for key in spanish], 10)


def test_xcstrings(corpora):
    path = corpora / "formats/Localizable.xcstrings.gz"
    strings = json.loads(gzip.decompress(path.read_bytes()))["strings"]
    spanish = [item.get("localizations", {}).get("es") for item in strings.values()]
    # Three strings have two substitutions each.
    simple = json.dumps([x for x in spanish if len((x or {}).get("substitutions", ())) < 2])
    values = [json.loads(text) for text in re.findall(r'"value": ("(?:[^"\\]|\\.)+")', simple)]
    expected = [text.strip() for text in values if not re.fullmatch(r"%#@\w+@", text)]
    result = read(path)
    # Of the four that are set aside, two are keys such as AppAccount, and two untranslated.
    assembled = Counter(source for source, _ in result.pairs) - Counter(expected)
    assert (len(result.pairs), assembled.total(), len(result.aside)) == (len(expected) + 4, 6, 4)
    assert "%1$lld recent post from %2$lld participants" in dict(result.pairs).values()
    assert not any("%arg" in side or "#@" in side for pair in result.pairs for side in pair)
