"""Pairs from rows of cells, whatever format the cells came from."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import keys
from pocketmt.corpus.columns import (
    Cells,
    Choice,
    choose_columns,
    fold,
    is_catalogue,
    is_label,
    named_columns,
    requested_columns,
)
from pocketmt.corpus.languages import is_language, language_name, side_of
from pocketmt.corpus.readers import catalogue
from pocketmt.corpus.rows import (
    MAX_COLUMNS,
    WARNING,
    NotACorpus,
    NothingToRead,
    Pair,
    Row,
    Unreadable,
)
from pocketmt.errors import InputError

Record = tuple[int, Cells]
"""A line number and the cells that start on that line."""

SAMPLE_ROWS = 1000
_TITLE_ROWS = 20
_TWO_CELL_TITLES = 2
_TRUE = ("true", "1", "yes", "fuzzy", "verdadero")


def read_grid(
    name: str,
    records: Iterable[Record],
    settings: CorpusSettings,
    notes: list[str],
    *,
    cells_can_shift: bool,
) -> Iterator[Row]:
    """Read a table that may have titles, a header, both or neither.

    In delimited text a stray separator shifts the cells after it, so there a row with
    too many cells is set aside rather than cut to size.
    """
    filled = (record for record in records if "".join(record[1]).strip())
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        raise NothingToRead(f"{name} is empty. Export or download it again.")
    if max(len(_trim(cells)) for _, cells in sample) > MAX_COLUMNS:
        raise InputError(f"{name} is over the limit of {MAX_COLUMNS:,} columns. Export fewer.")
    if all(_count_filled(cells) == 1 for _, cells in sample):
        raise NotACorpus(f"{name} has text in one column only. A pair needs two.")

    at = _find_header(sample, settings)
    header = None if at is None else _to_nfc(sample[at][1])
    body = sample if at is None else sample[at + 1 :]
    if not body:
        raise NothingToRead(f"{name} has a header but no rows. Export it again.")
    labels = list(map(fold, header or ())) if is_catalogue(header, settings) else []
    if labels:
        _refuse_keys(name, [dict(zip(labels, cells, strict=False)) for _, cells in body])
    choice = select_columns(name, header, [cells for _, cells in body], settings, notes)
    if at is None:
        top = next((i for i, (_, cells) in enumerate(body) if _count_filled(cells) > 1), 0)
        if top <= _TITLE_ROWS and _reads_as_header(body[top][1], choice, settings):
            at, header, body = top, list(body[top][1]), body[top + 1 :]
            notes.append(f"Line {sample[at][0]} is read as a header.")
        else:
            notes.append("There is no header.")
            for line, cells in body[:top]:
                yield Unreadable(line, "a lone cell above the table", " ".join(_trim(cells)))
            body = body[top:]
    yield from _above_header(sample[: at or 0], choice, notes)

    width = _width(header, body, choice)
    ragged = not cells_can_shift or (settings.columns is not None and header is None)
    (source, target), needed = choice, max(choice) + 1
    for line, cells in chain(body, filled):
        if len(cells) < needed:
            if cells_can_shift:
                yield Unreadable(line, "too few fields", "\t".join(cells))
                continue
            cells = [*cells, *[""] * needed]
        if len(cells) > width and not ragged and "".join(cells[width:]).strip():
            yield Unreadable(line, "too many fields", "\t".join(cells))
        elif cells == header:
            yield Unreadable(line, "the header again", "\t".join(cells))
        elif labels:
            flip = labels[source] == "target"
            original, translation = (cells[source], cells[target])[:: -1 if flip else 1]
            fuzzy = dict(zip(labels, cells, strict=False)).get("fuzzy", "")
            reason = catalogue.FUZZY if fold(fuzzy) in _TRUE else None
            yield from catalogue.bilingual_rows(line, original, translation, reason, flip, settings)
        else:
            yield Pair(line, cells[source], cells[target])


def select_columns(
    name: str,
    header: Cells | None,
    sample: Sequence[Cells],
    settings: CorpusSettings,
    notes: list[str],
) -> Choice:
    """Choose the source and target columns, and record the choice in `notes`."""
    choice, how = choose_columns(name, header, sample, settings)
    source, target = (
        f"{index + 1} ({header[index].strip()!r})" if header and index < len(header) else index + 1
        for index in choice
    )
    notes.append(
        f"Column {source} is {language_name(settings.source)} and column {target} is "
        f"{language_name(settings.target)}, {how}."
    )
    return choice


def _refuse_keys(name: str, entries: Sequence[dict[str, str]]) -> None:
    texts = [(each.get("source", ""), each.get("target", "")) for each in entries]
    if keys.are_keys(texts):
        raise NotACorpus(
            f"{name} holds one language: its sources are keys such as {texts[0][0][:60]!r}, not "
            "text. Export it with the original text as the source."
        )


def _above_header(rows: Sequence[Record], choice: Choice, notes: list[str]) -> Iterator[Row]:
    """Skip title rows with a note. Rows that may be pairs are set aside, so that they count."""
    like_pairs = sum(all(i < len(cells) and cells[i].strip() for i in choice) for _, cells in rows)
    if like_pairs > _TWO_CELL_TITLES:
        notes.append(
            f"{WARNING}the {len(rows)} rows above the header are set aside. If they are pairs, "
            "put a header on the first line."
        )
        for line, cells in rows:
            yield Unreadable(line, "above the header", "\t".join(cells))
    else:
        for line, cells in rows:
            notes.append(f"Line {line} is skipped as a title: {' '.join(_trim(cells))[:80]!r}.")


def _find_header(sample: Sequence[Record], settings: CorpusSettings) -> int | None:
    def names_both(cells: Cells) -> bool:
        labels = _to_nfc(cells)
        by_name = settings.columns and requested_columns((), settings) is None
        if by_name and requested_columns(labels, settings):
            return True
        return all(named_columns(labels, settings))

    top = _without_language_tags([cells for _, cells in sample[: _TITLE_ROWS + 1]], settings)
    for index, cells in enumerate(top):
        if names_both(cells):
            # Group names such as "Source" and "Target" may stand above the real ones.
            return index + len(list(takewhile(names_both, top[index + 1 :])))
    # Other languages' names, unless they are a first pair of short words such as "no", "no".
    first = {cell.strip() for cell in top[0]}
    one_of_ours = any(named_columns(top[0], settings))
    return 0 if one_of_ours and sum(map(is_language, first)) > 1 else None


def _without_language_tags(rows: Sequence[Cells], settings: CorpusSettings) -> list[Cells]:
    """Blank out columns of language tags, which would make every row look like a header."""
    tags = {
        (row, column)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if side_of(cell[:80], settings.source, settings.target) is not None
    }
    counts = Counter(column for _, column in tags)
    tagged = {column for column, count in counts.items() if count > max(len(rows) / 2, 1)}
    return [
        ["" if at in tagged and (row, at) in tags else cell for at, cell in enumerate(cells)]
        for row, cells in enumerate(rows)
    ]


def _width(header: Cells | None, body: Sequence[Record], choice: Choice) -> int:
    """How many cells a valid row may fill."""
    lengths = Counter(len(_trim(cells) if header else cells) for _, cells in body)
    usual = min(lengths, key=lambda length: (-lengths[length], length), default=0)
    if header is None:
        usual = min(usual, max((len(_trim(cells)) for _, cells in body), default=0))
    elif lengths[usual] < 0.9 * len(body) or len(body) < 3:
        usual = 0  # Only a column that nearly every row fills may have no name.
    return max(usual, len(_trim(header or ())), max(choice) + 1)


def _reads_as_header(cells: Cells, choice: Choice, settings: CorpusSettings) -> bool:
    """Recognise a header that does not name both languages, such as `text,translation`."""
    chosen = [cells[index] if index < len(cells) else "" for index in choice]
    sources, targets = named_columns(chosen, settings)
    # A word as short as "es" may well be a sentence, so alone it proves nothing.
    names_one = any(
        side in found and len(chosen[side]) > 3 for side, found in enumerate((sources, targets))
    )
    return names_one or all(is_label(cell, settings) for cell in chosen)


def _to_nfc(cells: Cells) -> list[str]:
    return [unicodedata.normalize("NFC", cell) for cell in cells]


def _count_filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _trim(cells: Cells) -> Cells:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
