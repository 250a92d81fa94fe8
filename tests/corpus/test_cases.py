"""Small, model-written files of the kinds that translators and apps save, in `cases/`."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pocketmt.corpus.readers.catalogue import NOT_A_TRANSLATION
from pocketmt.errors import InputError
from pocketmt_cli.app import app
from tests.corpus.catalogues import rows_of
from tests.corpus.helpers import read, save

CASES = Path(__file__).parent / "cases"
FIVE = [
    ("La tienda abre a las nueve.", "The shop opens at nine."),
    ("¿Dónde está mi maleta?", "Where is my suitcase?"),
    ("El niño pidió más agua.", "The boy asked for more water."),
    ("No se pudo guardar el archivo.", "The file could not be saved."),
    ("Mañana lloverá en el norte.", "It will rain in the north tomorrow."),
]
BOOKS = [("%d libro", "%d book"), ("%d libros", "%d books")]
EXPECTED = {
    **dict.fromkeys(("arb-reordered", "properties", "android-lang"), (FIVE[::-1], [])),
    **dict.fromkeys(("base-lproj", "english-keys", "android", "i18n", "src-ref"), (FIVE, [])),
    **dict.fromkeys(("weblate.csv", "es-modern.tmx", "wrapped.json"), (FIVE, [])),
    **dict.fromkeys(("stringsdict", "xcode-plural.xliff"), (BOOKS, [])),
    "half-translated.sdlxliff": ([FIVE[0], *FIVE[3:]], ["untranslated"] * 2),
    "rejected.sdlxliff": (FIVE[:1], ["not approved: RejectedTranslation", "not approved: Draft"]),
    "status.mqxliff": (
        [FIVE[0], ("Pulsa Guardar ahora.", "Press Save now.")],
        ["not approved: PreTranslated"],
    ),
    "unapproved.xlf": (FIVE[:1], ["not approved: fuzzy-match"]),
    "v2-initial.xlf": ([], ["not approved: initial"] * 5),
    "x-tags.xlf": (
        [
            (
                "¡Hola, {INTERPOLATION}! Tienes {INTERPOLATION_1} mensajes nuevos.",
                "Hello, {INTERPOLATION}! You have {INTERPOLATION_1} new messages.",
            ),
            ("Abre la puerta y entra.", "Open the door and come in."),
        ],
        [],
    ),
    "slots.xcstrings": (
        [
            ("Queda %lld libro en el estante", "%lld book on the shelf"),
            ("Quedan %lld libros en el estante", "%lld books on the shelf"),
        ],
        [],
    ),
    "po-credits.po": (FIVE, [NOT_A_TRANSLATION]),
    "escapes.po": ([("El café está frío.", "The coffee is cold.")], []),
    "unquoted": ([("Tienda", "Shop"), ("img/es.png", "img/en.png"), ("mañana", "tomorrow")], []),
}


def files_in(name):
    return sorted(path for path in (CASES / name).rglob("*") if path.is_file())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_reads_as_a_whole_by_its_files_and_by_either_file(name):
    files = files_in(name)
    for paths in filter(None, ([CASES / name], files, files[:1], files[1:])):
        result = rows_of(*paths)
        assert (result.pairs, result.reasons) == EXPECTED[name]


@pytest.mark.parametrize("name", ["weblate.csv", "android", "english-keys", "slots.xcstrings"])
def test_the_other_direction(name):
    expected = [pair[::-1] for pair in EXPECTED[name][0]]
    assert rows_of(CASES / name, source="en", target="es").pairs == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("srt", r"is subtitles.*align them first"),
        ("keys-as-source.xlf", r"XLIFF sources are keys such as 'shop\.opening_hours'"),
        ("one-bad-unit.tmx", r"line 6.*bare ampersand"),
        ("v2-initial.xlf", r"not approved: initial.*--keep-unapproved"),
    ],
)
def test_refusals(name, message):
    for paths in filter(None, ([CASES / name], files_in(name))):
        with pytest.raises(InputError, match=message):
            read(*paths)


def test_two_tables_are_two_corpora():
    for paths in ([CASES / "two-tables"], files_in("two-tables")):
        result = read(*paths)
        assert result.corpora == ["english-first"] * 3 + ["spanish-first"] * 3
        assert result.pairs[1::2] == [
            ("Nos vamos mañana.", "We are leaving tomorrow."),
            ("Buenos días.", "Good morning."),
            ("No encuentro mis llaves.", "I cannot find my keys."),
        ]


def test_keys_as_source_are_joined_with_the_english_file(tmp_path):
    text = (CASES / "keys-as-source.xlf").read_text("utf-8")
    spanish = save(tmp_path / "messages.es.xlf", text)
    for pair in FIVE:
        text = text.replace(*pair)
    save(tmp_path / "messages.en.xlf", text.replace('"es"', '"en"'))
    assert rows_of(spanish).pairs == FIVE


def test_a_stray_file_is_skipped_unless_it_is_named():
    result = read(CASES / "folder-extra")
    assert result.pairs == FIVE
    assert "notes.txt seems to be plain text" in result.warnings
    with pytest.raises(InputError, match=r"notes\.txt"):
        read(*files_in("folder-extra"))


def test_preview_keeps_unapproved_rows_on_request_and_skips_no_named_file(tmp_path):
    def preview(*arguments):
        return CliRunner().invoke(
            app, ["preview", "--workspace", *map(str, (tmp_path, *arguments))]
        )

    printed = preview("--keep-unapproved", CASES / "v2-initial.xlf").stdout.splitlines()
    assert [tuple(json.loads(line).values()) for line in printed] == FIVE
    assert preview(CASES / "folder-extra").exit_code == 0
    assert preview(*files_in("folder-extra")).exit_code != 0
