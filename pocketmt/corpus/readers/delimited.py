"""TSV and CSV.

The standard `csv` module lets a sentence that opens with an unmatched quote swallow the rows
after it, and does not say which fields were quoted. Both matter here, so fields are matched by
a pattern: a quote is special only if it closes just before a separator.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text, too_long
from pocketmt.corpus.readers.table import Record, read_grid
from pocketmt.corpus.rows import MAX_LINE_CHARACTERS, NotACorpus, NothingToRead, Row
from pocketmt.errors import InputError

_DELIMITERS = ("\t", " ||| ", ";", "|", ",")
_DOUBLED = re.compile(r'(?:[^"]++|"")*+')
_BACKSLASHED = r'(?:[^"\\\n]++|\\.)*+'  # As Spark and MySQL write CSV.
_SAMPLE_ROWS = 200
_SAMPLE_QUOTES = 2000
_SAMPLE_CHARACTERS = 100_000


def read(document: Document, settings: CorpusSettings, notes: list[str]) -> Iterator[Row]:
    """Read the pairs of a TSV or CSV file."""
    records = read_records(document, settings, notes)
    yield from read_grid(document.name, records, settings, notes, cells_can_shift=True)


def read_records(
    document: Document, settings: CorpusSettings, notes: list[str]
) -> Iterator[Record]:
    """Split a file into rows of cells, detecting the delimiter and quoting unless they are set."""
    name = document.name
    text = Text(document, settings, notes)
    top = "".join(islice(text, 2))
    excel_hint = re.match(r'"?sep=([^\n"])"?\n', top)

    def blocks() -> Iterator[str]:
        rest = iter(text)
        yield next(rest, "")[excel_hint.end() - 1 if excel_hint else 0 :]
        yield from rest

    delimiter = settings.delimiter or (excel_hint[1] if excel_hint else _find_delimiter(top, name))
    uses: Counter[str] = Counter()
    if settings.quoting:
        quoted = settings.quoting == "spreadsheet"
    elif not (quoted := delimiter in ",;"):
        top = next(_windows(blocks()))[0][:_SAMPLE_CHARACTERS]
        uses.update(islice(_quote_uses(blocks(), top, delimiter), _SAMPLE_QUOTES))
        quoted = _quotes_wrap_fields(uses, top, delimiter, name)
    notes.append(f"Fields are separated by {'tabs' if delimiter == chr(9) else repr(delimiter)}.")
    if (uses or '"' in top) and not settings.quoting:
        role = "wrap fields, as a spreadsheet writes them" if quoted else "are part of the text"
        notes.append(f"Quotes {role}; --quoting overrides this.")
    return _records(blocks(), delimiter, quoted, name)


def is_regular(top: str, settings: CorpusSettings) -> bool:
    """Whether nearly every line of a file's start has one of the delimiters, as in a table."""
    lines = [line.strip() for line in top.split("\n") if line.strip()]
    delimiters = [settings.delimiter] if settings.delimiter else _DELIMITERS
    return any(sum(each in line for line in lines) > 0.8 * len(lines) for each in delimiters)


def _windows(blocks: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each block with the next appended, where a quoted field may end; and its own length."""
    for block, following in pairwise(chain(blocks, [""])):
        yield block + following, len(block)


def _field_pattern(delimiter: str) -> re.Pattern[str]:
    """Groups: the inside of a quoted field, or else a bare field; then what ends it."""
    end = rf"{re.escape(delimiter)}|\n|\Z"
    bare = rf"[^{re.escape(delimiter)}\n]*+" if len(delimiter) == 1 else r"[^\n]*?"
    inside = f"{_DOUBLED.pattern}|{_BACKSLASHED}" if delimiter in ",;" else _DOUBLED.pattern
    return re.compile(rf'(?: *"({inside})" *?|({bare}))({end})')


def _unquote(inside: str) -> str:
    if '"' not in inside or _DOUBLED.fullmatch(inside):
        return inside.replace('""', '"')
    return re.sub(r'\\(["\\])', r"\1", inside)


def _fields(text: str, start: int, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    for field in pattern.finditer(text, start):
        yield field
        if field[3] in ("\n", ""):
            return


def _records(blocks: Iterable[str], delimiter: str, quoted: bool, name: str) -> Iterator[Record]:
    pattern = _field_pattern(delimiter)
    start, line = 0, 1
    for text, stop in _windows(blocks):
        while start < stop:
            start += text[start] == "\ufeff"  # Files that were joined keep their byte-order marks.
            if (end := text.find("\n", start)) < 0:
                end = len(text)
            if end - start > MAX_LINE_CHARACTERS:
                raise too_long(name, line)
            row = text[start:end]
            if quoted and '"' in row:
                fields = list(_fields(text, start, pattern))
                yield line, [f[2] if f[1] is None else _unquote(f[1]) for f in fields]
                end = fields[-1].start(3)
                line += text.count("\n", start, end)
            else:
                yield line, row.split(delimiter)
            start, line = end + 1, line + 1
        start -= stop


def _find_delimiter(text: str, name: str) -> str:
    """The separator that gives the most rows the same number of fields."""
    agreeing: dict[str, int] = {}
    rows = _SAMPLE_ROWS
    for delimiter in _DELIMITERS:
        records = _records([text], delimiter, True, name)
        filled = (cells for _, cells in records if "".join(cells).strip())
        widths = Counter(map(len, islice(filled, _SAMPLE_ROWS)))
        if not widths:
            raise NothingToRead(f"{name} is empty. Export or download it again.")
        rows = min(rows, widths.total())
        agreeing[delimiter] = max((n for width, n in widths.items() if width > 1), default=0)
    # Sentences often hold commas and hardly ever tabs, so tabs need less support.
    best = max(agreeing, key=lambda found: agreeing[found] * (2 if found == "\t" else 1))
    if agreeing[best]:
        # Prose has commas too, so a file that does not call itself a table must be regular.
        may_be_prose = best in ",;" and not naming.format_of(name)
        if agreeing[best] >= (0.6 * rows if may_be_prose else min(rows / 3, rows - 5)):
            return best
    elif "\t" in text[:1000] and rows < 5:
        return "\t"  # Unmatched quotes can hide the only tabs of a very short file.
    raise (InputError if naming.format_of(name) else NotACorpus)(
        f"{name} seems to be plain text in one column: no tab, comma, semicolon or pipe separates "
        "its fields. If each language has a file of its own, name the two alike, as in corpus.es "
        "and corpus.en. If it is a table, pass --delimiter."
    )


def _quotes_wrap_fields(uses: Counter[str], top: str, delimiter: str, name: str) -> bool:
    """Tell a spreadsheet's TSV from raw TSV, in which a quote is just a character."""
    escaping, bare = uses["doubled"] + uses["spanning"], uses["bare"]
    # No spreadsheet writes a bare quote, while raw text may hold sentences that were once quoted.
    # Keeping those as they are breaks no row.
    is_raw = bare > escaping and not uses["spanning"]
    if min(escaping, bare) * 4 > max(escaping, bare) and not is_raw:
        raise InputError(
            f"{name} quotes some fields as a spreadsheet does, and has bare quotes in others. "
            "Pass --quoting spreadsheet to unwrap quoted fields, or --quoting none to keep "
            "every quote as text."
        )
    filled = [line for line in top.split("\n") if line.replace(delimiter, "").strip()]
    quoted_lines = sum('"' in line for line in filled)
    if uses.total() > bare * 10 and quoted_lines >= max(len(filled) * 0.8, 1):
        return True  # Every row is quoted, needed or not.
    if escaping or bare or not uses:
        return escaping > bare
    # Excel also wraps any field with a comma, and then leaves no comma outside quotes.
    return not uses["needless"] and "," not in re.sub(r'"[^"]*"?', "", top)


def _quote_uses(blocks: Iterable[str], top: str, delimiter: str) -> Iterator[str]:
    """For each row with a quote in it, what the quotes appear to do."""
    pattern = _field_pattern(delimiter)
    widths = Counter(line.count(delimiter) for line in top.split("\n"))
    separators = max(filter(None, widths), key=widths.__getitem__, default=1)
    position = 0
    for text, stop in _windows(blocks):
        while (quote := text.find('"', position, stop)) >= 0:
            start = text.rfind("\n", 0, quote) + 1
            fields = list(_fields(text, start, pattern))
            position = fields[-1].end()
            lines = text[start : fields[-1].start(3)].split("\n")
            yield _quote_use(fields, lines, delimiter, separators)
        position = max(0, position - stop)


def _quote_use(
    fields: list[re.Match[str]], lines: list[str], delimiter: str, separators: int
) -> str:
    inside = [field[1] for field in fields if field[1] is not None]
    swallows_valid_rows = any(delimiter in field for field in inside) and all(
        line.count(delimiter) == separators for line in lines if line.strip()
    )
    if swallows_valid_rows or any('"' in (field[2] or "") for field in fields):
        return "bare"
    if any(mark in field for field in inside for mark in ("\n", delimiter)):
        return "spanning"
    if any('""' in field for field in inside):
        return "doubled"
    return "commas" if all(re.search("[,;]", field) for field in inside) else "needless"
