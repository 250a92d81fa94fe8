"""Finding a table's source and target columns, from --columns, the header or the text."""

import re
import statistics
from collections.abc import Sequence
from itertools import combinations, permutations

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.detection import could_be, direction, likeliest_language
from pocketmt.corpus.keys import KEY_HEADINGS, key_and_text, mostly_keys, name_sentences
from pocketmt.corpus.languages import best_labels, is_language, language_name, side_of
from pocketmt.corpus.rows import NotACorpus, NothingToRead
from pocketmt.errors import InputError

Cells = Sequence[str]
Choice = tuple[int, int]

_ROLES = (
    {"source", "src", "original", "origen", "fuente", "input"},
    {"target", "tgt", "trg", "destino", "meta", "output", "reference", "translated"},
)
_FILLER = {"text", "texto", "sentence", "sentences", "segment", "phrase", "frase", "string"}
_FILLER |= {"translation", "translations", "traducción", "column", "col", "traduccion"}
_FILLER |= {"traducido", "traducida", "oración", "segmento", "version", "versión", "language"}
_FILLER |= {"idioma", "lengua"}
# As in "Texto en español". One of these at the end is a language code instead.
_LINKING_WORDS = re.compile(r"(?i)(?:^|(?<= ))(?:en|in|into|to|al|de|del|the|la|el) +(?=\w{4})")
# What Weblate, Pootle and the Translate Toolkit write beside `source` and `target`.
_CATALOGUE_COLUMNS = {"location", "fuzzy", "context", "translator_comments", "developer_comments"}
_LENGTH_AGREEMENT_LEAD = 0.15


def fold(label: str) -> str:
    """Normalise a column name for comparison."""
    return label.strip().casefold()


def named_columns(labels: Cells, settings: CorpusSettings) -> tuple[list[int], list[int]]:
    """Find the source and target columns in a header: by language, or else by role (`src`)."""
    cores = [_language_part(label, settings) for label in labels]
    languages = best_labels(cores, settings.source, settings.target)
    sources, targets = (
        [index for index, core in enumerate(cores) if core in languages[side]]
        or [index for index, label in enumerate(labels) if _role(label) == side]
        for side in (0, 1)
    )
    return sources, targets


def requested_columns(labels: Cells, settings: CorpusSettings) -> Choice | None:
    """The columns that --columns asks for, or None if `labels` lacks one of its names."""
    found = []
    for wanted in map(fold, (settings.columns or "").split(",")):
        matches = [
            index
            for index, label in enumerate(map(fold, labels))
            if wanted in (label, label.rpartition(".")[2])
        ]
        if wanted.isdecimal():
            found.append(int(wanted) - 1)
        elif wanted and matches:
            found.append(matches[0])
        else:
            return None
    return found[0], found[1]


def is_label(cell: str, settings: CorpusSettings) -> bool:
    """Whether a cell reads as a column's name rather than as a sentence."""
    core = _language_part(cell, settings)
    return (
        (bool(_words(cell)) and re.fullmatch(r"\d?", core) is not None)
        or _side(core, settings) is not None
        or re.fullmatch(r"[A-Za-z]+(_\w+|\d)", cell.strip()) is not None
    )


def is_catalogue(header: Cells | None, settings: CorpusSettings) -> bool:
    """Whether a table is a translation platform's export, whose `source` is the app's language."""
    labels = set(map(fold, header or ()))
    has_roles = {"source", "target"} <= labels and not settings.columns
    return has_roles and bool(labels & _CATALOGUE_COLUMNS)


def choose_columns(
    name: str, header: Cells | None, sample: Sequence[Cells], settings: CorpusSettings
) -> tuple[Choice, str]:
    """The source and target columns, and how they were found."""
    width = max(map(len, [header or (), *sample]))
    texts = [[row[index] if index < len(row) else "" for row in sample] for index in range(width)]
    sources, targets = named_columns(header or (), settings)
    by_header = (sources[0], targets[0]) if len(sources) == len(targets) == 1 else None
    languages = f"{language_name(settings.source)} and {language_name(settings.target)}"

    def swapped(choice: Choice) -> bool:
        return direction(texts[choice[0]], texts[choice[1]], settings.source, settings.target) < 0

    if settings.columns:
        choice = requested_columns(header or (), settings)
        if choice is None or max(choice) >= width:
            raise InputError(
                f"{name} has no columns {settings.columns}. {_describe(header, texts)} "
                "Correct --columns."
            )
        if by_header == choice[::-1] and swapped(choice):
            raise InputError(
                f"{name}: both the header and the text say that --columns {settings.columns} is "
                "the wrong way round. Drop --columns, or exchange --source and --target."
            )
        return choice, "as --columns says"

    if by_header and is_catalogue(header, settings) and swapped(by_header):
        return by_header[::-1], "going by the text"
    if by_header:
        fits = _fits(texts, by_header, settings) and not swapped(by_header)
        by_text = by_header if fits else _detect(texts, header, settings)
        if by_text in (by_header, None):
            return by_header, "going by the header"
        assert by_text is not None
        raise InputError(
            f"{name}: the header and the text disagree. {_describe(header, texts)} Pass --columns "
            f"{_flag_value(by_text)} to use the text, or --columns {_flag_value(by_header)} to use "
            "the header; or check --source and --target."
        )

    if not (sources and targets) and (by_text := _detect(texts, header, settings)):
        return by_text, "going by the text"
    if header and not (sources and targets) and sum(map(is_language, header)) > 1:
        error: type[InputError] = NothingToRead
    else:
        error = InputError if (sources and targets) or _may_hold_pairs(texts) else NotACorpus
    raise error(
        f"{name}: cannot tell which columns are {languages}. {_describe(header, texts)} Pass "
        "--columns SOURCE,TARGET (names, or numbers from 1), or check --source and --target."
    )


def _detect(
    texts: Sequence[Cells], header: Cells | None, settings: CorpusSettings
) -> Choice | None:
    """Pick the columns by language identification. Return None if it is ambiguous."""
    variety = [len(set(column)) for column in texts]
    labels = header or [cell for column in texts for cell in column[:1]]
    keyed = key_and_text(labels)  # Its other columns are notes.
    # Keys read as English, and a tag that every row repeats may read as anything.
    usable = [
        index
        for index, column in enumerate(texts)
        if not (mostly_keys(column) or _is_headed_as_keys(column, labels[index:]))
        and (not keyed or index in keyed)
        and (variety[index] > 1 or max(variety) < 3)
    ]
    prose = [index for index in usable if _is_prose(texts[index])]
    if len(prose) < 2:
        prose = [index for index in usable if _has_letters(texts[index])]
    sources = {index for index in prose if could_be(texts[index], settings.source)}
    targets = {index for index in prose if could_be(texts[index], settings.target)}
    # The lengths of sentences and their translations correlate; those of comments do not.
    ranked = sorted(
        (_length_agreement(texts[one], texts[two]), (one, two))
        for one, two in permutations(prose, 2)
        if one in sources
        and two in targets
        and direction(texts[one], texts[two], settings.source, settings.target) > 0
        and not any(
            name_sentences(list(zip(texts[a], texts[b], strict=True)))
            for a, b in ((one, two), (two, one))
        )
    )
    if not ranked or (len(ranked) > 1 and ranked[-1][0] - ranked[-2][0] < _LENGTH_AGREEMENT_LEAD):
        return None
    return ranked[-1][1]


def _is_headed_as_keys(column: Cells, labels: Cells) -> bool:
    """Keys that are phrases are the original text, and so may be a `name` beside a `nombre`."""
    is_headed = bool(labels) and fold(labels[0]) in {*KEY_HEADINGS} - {"name"}
    return is_headed and sum(" " in cell.strip() for cell in column) <= len(column) / 5


def _may_hold_pairs(texts: Sequence[Cells]) -> bool:
    """Whether two columns of sentences grow and shrink together, as translations do."""
    prose = [
        column
        for column in texts[:50]
        if len(column) >= 5
        and _is_prose(column)
        and sum(" " in x for x in column) > len(column) / 2
    ]
    return any(_length_agreement(*columns) > 0.5 for columns in combinations(prose, 2))


def _fits(texts: Sequence[Cells], choice: Choice, settings: CorpusSettings) -> bool:
    return all(
        _has_letters(texts[index]) and could_be(texts[index], language)
        for index, language in zip(choice, (settings.source, settings.target), strict=True)
    )


def _has_letters(column: Cells) -> bool:
    filled = [cell for cell in column if cell.strip()]
    return sum(any(map(str.isalpha, cell)) for cell in filled) > len(filled) / 2


def _is_prose(column: Cells) -> bool:
    """Whether a column holds sentences, rather than numbers, ids, credits or categories."""
    text = "".join(cell[:100] for cell in column[:200])
    coded = sum(character.isdigit() or character in "_/#" for character in text)
    varied = len(set(column)) > min(len(column) / 5, 50)
    return _has_letters(column) and varied and coded < len(text) / 8


def _length_agreement(first: Cells, second: Cells) -> float:
    try:
        return statistics.correlation(list(map(len, first)), list(map(len, second)))
    except statistics.StatisticsError:
        return 0.0


def _describe(header: Cells | None, texts: Sequence[Cells]) -> str:
    described = []
    for index, column in enumerate(texts[:8]):
        label = f" ({header[index].strip()[:30]!r})" if header and index < len(header) else ""
        if _has_letters(column):
            example = next(cell for cell in column if cell.strip())[:40]
            content = f"looks like {language_name(likeliest_language(column))} ({example!r})"
        else:
            content = "has no words"
        described.append(f"{index + 1}{label} {content}")
    return f"Column {'; column '.join(described)}{' and so on' if len(texts) > 8 else ''}."


def _flag_value(choice: Choice) -> str:
    return f"{choice[0] + 1},{choice[1] + 1}"


def _words(label: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label[:80])
    return [word for word in re.split(r"[\s_.:#()\[\]-]+", spaced.casefold()) if word]


def _core(label: str) -> str:
    """Strip the generic words from a column name: `text_es` gives `es`."""
    generic = _FILLER | _ROLES[0] | _ROLES[1]
    return "-".join(word for word in _words(label) if word not in generic)


def _language_part(label: str, settings: CorpusSettings) -> str:
    readings = (label, _core(label), _core(_LINKING_WORDS.sub("", label[:80])))
    return next((each for each in readings if _side(each, settings) is not None), readings[-1])


def _role(label: str) -> int | None:
    words = set(_words(_LINKING_WORDS.sub("", label[:80]))) - _FILLER
    return next((side for side in (0, 1) if words and words <= _ROLES[side]), None)


def _side(label: str, settings: CorpusSettings) -> int | None:
    return side_of(label[:80], settings.source, settings.target)
