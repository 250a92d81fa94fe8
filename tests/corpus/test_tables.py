import datetime
import json

import openpyxl
import pytest

from pocketmt.corpus.languages import base_code
from pocketmt.errors import InputError
from tests.corpus.helpers import FLIPPED, PAIRS, read, save, tsv, write_csv

HEADER = ("es", "en")


@pytest.fixture
def table(tmp_path):
    return lambda rows, **settings: read(save(tmp_path / "x.tsv", tsv(rows)), **settings)


@pytest.mark.parametrize(
    ("tags", "code"),
    [
        ("es spa es-MX es_419 spa_Latn Spanish ESPAÑOL Espanol castellano", "es"),
        ("zh cmn zho zh-Hans-CN Chinese 中文", "zh"),
        ("de ger Deutsch", "de"),
        ("qqq", "qqq"),
    ],
)
def test_base_code(tags, code):
    assert {base_code(tag) for tag in tags.split()} == {code}


@pytest.mark.parametrize(
    "header",
    [
        ("EN", "ES"),
        ("eng", "spa"),
        ("en-US", "es-MX"),
        ("English ", " Spanish (Mexico)"),
        ("Inglés", "Español"),
        ("Target", "Source"),
        ("tgt_text", "src_text"),
        ("sentence_eng_Latn", "sentence_spa_Latn"),
        ("translation", "text"),
        ("sentence1", "sentence2"),
        ("English", "What Ana wrote"),
    ],
)
def test_headers(table, header):
    assert table([header, *FLIPPED]).pairs == PAIRS


@pytest.mark.parametrize("rows", [PAIRS, FLIPPED])
def test_without_a_header_the_text_decides(table, rows):
    result = table(rows)
    assert result.pairs == PAIRS
    assert f"Column {1 if rows is PAIRS else 2} is Spanish" in result.notes


@pytest.mark.parametrize("first", [("007", "007"), ("No", "No"), ("...", "..."), ("es", "it is")])
def test_a_short_first_pair_is_not_a_header(table, first):
    assert table([first, *PAIRS]).pairs == [first, *PAIRS]


def test_numbers_and_credits_are_not_languages(table):
    rows = [(str(n), en, es, f"CC-BY #{n * 7919} (ana_{n})") for n, (es, en) in enumerate(PAIRS)]
    assert table(rows).pairs == PAIRS
    with pytest.raises(InputError, match="--columns"):
        table([("id", "English"), *(row[:2] for row in rows)])


def test_a_source_column_may_be_provenance(table):
    assert table([("source", *HEADER), *(("web", *pair) for pair in PAIRS)]).pairs == PAIRS


@pytest.mark.parametrize(
    "rows",
    [
        PAIRS + FLIPPED,
        [(en, en) for _, en in PAIRS],
        [("Taxi", "Taxi")],
        [(es, en, en) for es, en in PAIRS],
        [("es-ES", "es-MX", "en"), *((es, es, en) for es, en in PAIRS)],
    ],
)
def test_doubt_asks_for_columns(table, rows):
    with pytest.raises(InputError, match="--columns"):
        table(rows)


def test_an_exact_tag_picks_among_regions(table):
    rows = [("es-ES", "es-MX", "en"), *(("vale", es, en) for es, en in PAIRS)]
    assert table(rows, source="es-MX").pairs == PAIRS


@pytest.mark.parametrize("header", [HEADER, ("source", "target")])
def test_a_header_that_the_text_contradicts_is_refused(table, header):
    with pytest.raises(InputError, match="--columns 2,1 to use the text"):
        table([header, *FLIPPED])
    assert table([header, *FLIPPED], columns="2,1").pairs == PAIRS


def test_a_header_shifted_by_row_names_is_refused(table):
    with pytest.raises(InputError, match="--columns 2,3"):
        table([HEADER, *((str(n), *pair) for n, pair in enumerate(PAIRS))])


def test_columns_that_the_text_contradicts(table):
    assert "wrong way round" in table(FLIPPED, columns="1,2").warnings
    with pytest.raises(InputError, match="wrong way round"):
        table([HEADER, *PAIRS], columns="2,1")


def test_columns_by_name(table):
    rows = [("Our export",), ("Theirs", "Ours"), *FLIPPED]
    assert table(rows, columns="ours,theirs").pairs == PAIRS
    for columns in ("mine,theirs", "1,3"):
        with pytest.raises(InputError, match="has no columns"):
            table(rows, columns=columns)


def test_titles_and_empty_rows_keep_true_line_numbers(table):
    rows = [("Exported by", "Ana"), (), HEADER, PAIRS[0], ("", ""), (" ",), *PAIRS[1:], HEADER]
    result = table(rows)
    assert (result.pairs, result.lines) == (PAIRS, [4, 7, 8, 9, 10, 11])
    assert result.aside == [(12, "the header again")]
    assert "Line 1 is skipped as a title" in result.notes


def test_an_empty_side_is_left_for_validation(table):
    assert table([HEADER, *PAIRS, ("Hola.", "")]).pairs[-1] == ("Hola.", "")
    assert "is empty" in table([HEADER, *((es, "") for es, _ in PAIRS)]).warnings


@pytest.mark.parametrize(
    "quotes",
    [
        [('"Ven aquí.', '"Come here.')],
        [('"Ven aquí.', "Come here."), ("Siéntate.", "Sit down."), ('Ya."', "Now.")],
        [("Ven aquí.", '"Come here.'), ("Ya.", 'Now."')],
        [('"Ven aquí.', 'Come here."')],
        [('"Ven aquí."', '"Come here."')],
        [('"Ven, Ana."', '"Come, Ana."')],
        [("null", "NA"), ("None", "007"), ("uno\u2028dos", "one\x85two"), ("a\rb", "c")],
    ],
)
def test_raw_tsv_keeps_its_text(table, quotes):
    assert table([HEADER, *quotes, *PAIRS]).pairs == quotes + PAIRS


def test_no_break_spaces_are_kept_and_pointed_out_where_they_look_pasted(table):
    assert not table([HEADER, *PAIRS, ("Son 5\xa0o\xa06\xa0km.", "It is 5\xa0km.")]).warnings
    pasted = ("Ven\xa0a\xa0mi\xa0casa.", "Come to my house.")
    result = table([HEADER, *PAIRS, pasted])
    assert result.pairs[-1] == pasted
    assert "line 8 has no-break spaces" in result.warnings


def test_excel_wraps_commas_even_between_tabs(table):
    rows = [[f'"{cell}"' if "," in cell else cell for cell in pair] for pair in PAIRS]
    assert table([HEADER, *rows]).pairs == PAIRS


def test_mixed_quoting_names_its_flag(table):
    rows = [HEADER, *PAIRS, ('"Di ""sí""."', "Say so."), ('Di "no".', "Refuse.")]
    with pytest.raises(InputError, match="--quoting"):
        table(rows)
    assert table(rows, quoting="spreadsheet").pairs[-2][0] == 'Di "sí".'
    assert table(rows, quoting="none").pairs[-2][0] == '"Di ""sí""."'


def test_raw_text_may_hold_sentences_that_were_once_quoted(table):
    once_quoted = [('"Di ""sí""."', "Say so.")] * 2
    rows = [*PAIRS, *once_quoted, *[('Di "no".', "Refuse.")] * 3]
    assert table([HEADER, *rows]).pairs == rows
    # Here a raw reading would break a row.
    with pytest.raises(InputError, match="--quoting"):
        table([HEADER, *rows, ('"Uno\ndos"', "One two")])


def test_a_broken_csv_row_costs_only_itself(tmp_path):
    path = write_csv(tmp_path, [("uno\ndos", "one\ntwo"), *PAIRS])
    save(path, path.read_text("utf-8") + 'Hola, Ana,Hi\n"Sin cerrar\nAdiós.,Bye.\n')
    result = read(path)
    assert result.aside == [(11, "too many fields"), (12, "too few fields")]
    assert (result.lines[:2], result.pairs[-1]) == ([2, 5], ("Adiós.", "Bye."))


@pytest.mark.parametrize(("delimiter", "flag"), [(" ||| ", None), ("|", None), ("::", "::")])
def test_other_delimiters(tmp_path, delimiter, flag):
    path = save(tmp_path / "x.txt", tsv(PAIRS).replace("\t", delimiter))
    assert read(path, delimiter=flag).pairs == PAIRS


@pytest.mark.parametrize("encoding", ["mac-roman", "utf-16-le", "cp850", "gb18030"])
def test_a_named_encoding_is_used(tmp_path, encoding):
    result = read(save(tmp_path / "x.tsv", tsv(PAIRS), encoding), encoding=encoding)
    assert (result.pairs, result.warnings) == (PAIRS, "")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_windows_1252_as_excel_saves_it(tmp_path, line_end):
    pairs = [*PAIRS, ("“Cuesta 5 €…”, dijo él.", "“It’s €5…”, he said.")]
    assert (
        read(save(tmp_path / "x.tsv", tsv(pairs).replace("\n", line_end), "cp1252")).pairs == pairs
    )


@pytest.mark.parametrize(
    "content",
    [
        tsv(PAIRS).encode("mac-roman"),
        tsv(PAIRS).encode() + b"Adi\xf3s.\tBye.\n",
        "Доброе утро.\tGood morning.\n".encode("cp1251"),
    ],
    ids=["mac-roman", "one-bad-byte", "cyrillic"],
)
def test_a_guessed_encoding_is_never_silent(tmp_path, content):
    assert "--encoding" in read(save(tmp_path / "x.tsv", b"es\ten\n" + content)).warnings


def test_an_encoding_that_only_statistics_suggest_is_refused(tmp_path):
    path = save(
        tmp_path / "x.tsv", "ja\ten\n" + "おはようございます。\tGood morning.\n" * 9, "shift_jis"
    )
    with pytest.raises(InputError, match="--encoding"):
        read(path, source="ja")


def test_naming_utf_8_sets_damaged_rows_aside(tmp_path):
    path = save(tmp_path / "x.tsv", tsv(PAIRS).encode() + b"Adi\xf3s.\tBye.\n")
    result = read(path, encoding="utf-8")
    assert (result.pairs, result.aside) == (PAIRS, [(7, "bytes that are not text")])


def test_json_lines_set_bad_rows_aside(tmp_path):
    lines = [json.dumps({"ES": es, "en": en}) for es, en in PAIRS]
    lines += ['{"es": 1.50, "en": null}', "{oops", '{"es": "Solo."}', '{"es": [], "en": "No."}']
    lines += ['{"es": "\\ud800", "en": "Half."}', "[" * 5000]
    result = read(save(tmp_path / "x.jsonl", "\n".join(lines)))
    assert result.pairs == [*PAIRS, ("1.50", "")]
    assert [line for line, _ in result.aside] == [8, 9, 10, 11, 12]


def test_a_json_array(tmp_path):
    text = json.dumps([{"source": es, "target": en} for es, en in PAIRS], indent=2)
    result = read(save(tmp_path / "x.json", text))
    assert (result.pairs, result.lines[:2]) == (PAIRS, [2, 6])
    with pytest.raises(InputError, match="not valid JSON at line"):
        read(save(tmp_path / "x.json", text[:200]))


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    odd = [(7, 7), ("#N/A", "Lost."), (datetime.date(2024, 5, 1), "May 1")]
    for title, rows in (("One", PAIRS[:3]), ("Two", PAIRS[3:] + odd), ("Old", PAIRS)):
        sheet = book.create_sheet(title)
        for row in [HEADER, *rows]:
            sheet.append(row)
    book["Two"]["A5"].number_format = "000"
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "x.xlsx")
    result = read(path)
    assert result.pairs == [*PAIRS, ("007", "7")]
    assert (result.files[3], result.lines[3], result.warnings) == ("x.xlsx[Two]", 2, "")
    assert [line for line, _ in result.aside] == [6, 7]
    assert read(path, sheet="old").pairs == PAIRS
    with pytest.raises(InputError, match="'One', 'Two'"):
        read(path, sheet="Three")


@pytest.mark.parametrize("columns", [None, "3,4"])
@pytest.mark.parametrize(
    "top",
    [[], [("source_lang", "target_lang", "source", "target")], [("from", "to", "text", "target")]],
)
@pytest.mark.parametrize("tags", [("es", "en"), ("Spanish", "en-US")])
def test_rows_that_state_their_languages_are_not_headers(table, top, tags, columns):
    rows = [(*tags, *pair) for pair in PAIRS * 2]
    assert table(top + rows, columns=columns).pairs == PAIRS * 2


def test_titles_that_name_the_languages(table):
    assert table([("Source:", "Spanish"), ("Target:", "English"), HEADER, *PAIRS]).pairs == PAIRS
    assert table([("Source:", "English"), ("Target:", "Spanish"), HEADER, *PAIRS]).pairs == PAIRS


def test_pairs_above_a_header_are_accounted_for(table):
    result = table([*PAIRS[:3], HEADER, *PAIRS[3:]])
    assert result.aside == [(line, "above the header") for line in (1, 2, 3)]
    assert "put a header on the first line" in result.warnings


def test_csv_with_backslashes_before_its_quotes(tmp_path):
    pairs = [*PAIRS, ('"Sí", dijo.', 'He said "yes"'), ("En C:\\", 'In "C:\\"')]
    rows = "".join(
        ",".join(json.dumps(c, ensure_ascii=False) for c in p) + "\n" for p in pairs[:-1]
    )
    rows += '"En C:\\","In ""C:\\"""\n'
    assert read(save(tmp_path / "x.csv", "es,en\n" + rows)).pairs == pairs


def test_joined_files_keep_their_byte_order_marks(tmp_path):
    path = write_csv(tmp_path, PAIRS)
    result = read(save(path, (b"\xef\xbb\xbf" + path.read_bytes()) * 2))
    assert (result.pairs, result.aside) == (PAIRS * 2, [(8, "the header again")])
