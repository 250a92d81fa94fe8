"""Rule-based checks. Arrow scans every row, and Python sees only those that match."""

import re
import unicodedata
from collections.abc import Callable

import ftfy
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pocketmt.corpus.twins import digests, pair_digests
from pocketmt.text.masking import twin_digests

_VISIBLE = r"[^\s\p{Z}\p{C}]"
_MARKUP = (
    r"</[A-Za-z][\w:-]*\s*>|<[A-Za-z][\w:-]*(\s+[\w:-]+\s*=[^<>]*|\s*/)>|<!--"
    r"|(?i:<(a|b|br|div|em|h[1-6]|hr|i|li|p|span|strong|td|tr|u|ul)>)"
    r"|&([A-Za-z]{2,8}|#\d+|#[xX][0-9A-Fa-f]+);|\[/(b|i|u|url|quote|color|code)\]|\{\\an?\d\}"
)
# Not the joiners and direction marks, which some scripts need.
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\x{200b}\x{202a}-\x{202e}\x{feff}]"
_LOST_LETTER = r"\x{fffd}|(^|\s)\p{L}*\p{Ll}\?\p{Ll}+[.,!]?(\s|$)"
# UTF-8 read as Mac Roman, in the forms that ftfy leaves because they could be mathematics.
_MAC_ROMAN = r"\pL√[°∫]|√[°∫]\pL|¬[ø°][\pL√]"
# Mac Roman's á, é and ¿, and a Cyrillic or Greek word, when read as Windows-1252.
_OTHER_CODE_PAGE = (
    r"\p{Ll}[‡Ž]\p{Ll}|\p{Ll}Ž|\p{Ll}{2}‡([\s.,?!]|$)|(^|\s)À\p{Lu}\p{Ll}|[À-ÿ][à-ÿ]{4}"
)
_MAYBE_MOJIBAKE = r"[\x{80}-\x{25ff}]{2}|[ÃÂ] "
_SENTENCE_END = r"[.!?…。！？؟।][\p{P}\s]*$"
_OPEN_END = r"[\p{L}\p{M},]\s*$"

_URL = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z_a-z~]*[A-Za-z0-9]")
_PLACEHOLDER = re.compile(
    r"""(?<![\d%])%(?:\d+\$|\(\w+\))?
        (?:\#@\w+@ | @ | [-+0\#]?\d*(?:\.\d+)?(?:hh?|ll?|z)?[dfgisuxX])
    | \{\{\s*[\w.]+\s*\}\} | \{[\w.]*(?:[:!][^{}\s]*)?\}""",
    re.VERBOSE | re.ASCII,
)
_POSITION = re.compile(r"\d+\$")
_NUMBER = re.compile(r"\d+(?:[.,]\d+|[' \xa0\u202f]\d{3}(?!\d))*")
_SHORT_SENTENCE_BYTES = 12


def is_blank(texts: pa.Array) -> np.ndarray:
    """Return a (rows,) mask of the texts that have no visible character."""
    return ~_matches(texts, _VISIBLE)


def rule_scores(sources: pa.Array, targets: pa.Array, typical: slice = slice(None)) -> pd.DataFrame:
    """Measure each pair, one row each. `raise_flags` applies the thresholds.

    The usual length ratio and use of full stops are learned from the rows `typical`.
    """
    scores = pd.DataFrame(index=pd.RangeIndex(len(sources)))
    for side, texts in (("source", sources), ("target", targets)):
        scores[f"{side}_twin"], scores[f"{side}_masked"] = twin_digests(texts)
        scores[f"{side}_characters"] = pc.utf8_length(texts).to_numpy()
    scores["pair"] = pair_digests(digests(sources), digests(targets))
    scores["repeat"], scores["variant"] = find_duplicates(scores)
    scores["copied"] = (scores["source_twin"] == scores["target_twin"]) & _is_phrase(sources)

    source_size, target_size = _comparable_sizes(sources, targets, typical)
    # A few letters more or less mean nothing in a short sentence.
    ratio = (source_size + _SHORT_SENTENCE_BYTES) / (target_size + _SHORT_SENTENCE_BYTES)
    scores["length_ratio"] = np.maximum(ratio, 1 / ratio)
    scores["cut_short"] = _stops_early(sources, targets, source_size / target_size, typical)
    scores["cut_short"] |= _stops_early(targets, sources, target_size / source_size, typical)

    scores["markup"] = _in_either(sources, targets, _MARKUP)
    scores["control"] = _in_either(sources, targets, _CONTROL)
    scores["garbled"] = _is_garbled(sources) | _is_garbled(targets)
    for name, suspect, differ in (
        ("numbers", _digits_differ(sources, targets), _numbers_differ),
        ("urls", _in_either(sources, targets, r"://|www\."), _urls_differ),
        ("placeholders", _in_either(sources, targets, r"[%{]"), _placeholders_differ),
    ):
        scores[name] = _compare(sources, targets, suspect, differ)
    return scores


def find_duplicates(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Exact copies after the first, and all but one spelling of a pair, whatever their order.

    `rows` has the digests `pair`, `source_twin` and `target_twin`.
    """
    twins = pair_digests(rows["source_twin"].to_numpy(), rows["target_twin"].to_numpy())
    shared = pd.Index(twins, copy=False).duplicated(keep=False)
    pairs = pd.Series(rows["pair"].to_numpy()[shared])
    repeat, variant = np.zeros((2, len(rows)), bool)
    repeat[shared] = pairs.duplicated()
    variant[shared] = pairs != pairs.groupby(twins[shared], sort=False).transform("min")
    return repeat, variant & ~repeat


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _in_either(sources: pa.Array, targets: pa.Array, pattern: str) -> np.ndarray:
    return _matches(sources, pattern) | _matches(targets, pattern)


def _is_phrase(texts: pa.Array) -> np.ndarray:
    """Two words or more. "No.", "Hotel" and "1984" are often their own translations."""
    return _matches(texts, r"(^|\s)\PL?\pL\S*\s+\PL?\pL|\p{Lo}{4}")


def _comparable_sizes(
    sources: pa.Array, targets: pa.Array, typical: slice
) -> tuple[np.ndarray, np.ndarray]:
    """Return sizes in bytes, with the targets' scaled so that the median ratio is 1."""
    source, target = (pc.binary_length(texts).to_numpy().clip(1) for texts in (sources, targets))
    usual = np.median((source / target)[typical]) if len(source) else 1.0
    # No two scripts differ by more than this; a corpus that does is at fault throughout.
    return source, target * np.clip(usual, 1 / 3, 3)


def _stops_early(
    texts: pa.Array, others: pa.Array, relative_size: np.ndarray, typical: slice
) -> np.ndarray:
    closed, open_ended = _matches(others, _SENTENCE_END), _matches(texts, _OPEN_END)
    suspect = closed & open_ended
    if suspect[typical].sum() > closed[typical].sum() / 2:  # this side does not use full stops
        return np.zeros(len(texts), bool)
    return suspect & (relative_size < 0.8)


def _is_garbled(texts: pa.Array) -> np.ndarray:
    garbled = _matches(texts, f"{_LOST_LETTER}|{_MAC_ROMAN}|{_OTHER_CODE_PAGE}")
    suspects = _matches(texts, _MAYBE_MOJIBAKE)
    garbled[suspects] |= np.array(
        [ftfy.fix_encoding(text) != text for text in texts.filter(suspects).to_pylist()], bool
    )
    return garbled


def _digits_differ(sources: pa.Array, targets: pa.Array) -> np.ndarray:
    """Most rows with numbers have the same runs of digits, and need no closer look."""
    found = _in_either(sources, targets, r"\p{Nd}")
    source, target = (
        pc.ascii_trim_whitespace(pc.replace_substring_regex(texts.filter(found), r"\P{Nd}+", " "))
        for texts in (sources, targets)
    )
    found[found.copy()] = pc.not_equal(source, target).to_numpy(zero_copy_only=False)
    return found


def _compare(
    sources: pa.Array, targets: pa.Array, found: np.ndarray, differ: Callable[[str, str], bool]
) -> np.ndarray:
    pairs = zip(sources.filter(found).to_pylist(), targets.filter(found).to_pylist(), strict=True)
    found[found.copy()] = [differ(source, target) for source, target in pairs]
    return found


def _urls_differ(source: str, target: str) -> bool:
    return set(_URL.findall(source)) != set(_URL.findall(target))


def _placeholders_differ(source: str, target: str) -> bool:
    return _placeholders(source) != _placeholders(target)


def _placeholders(text: str) -> list[str]:
    """Without positions: a translator adds them to `%@ %d` in order to reorder it."""
    found = _PLACEHOLDER.findall(_URL.sub(" ", text))
    return sorted(_POSITION.sub("", placeholder).replace(" ", "") for placeholder in found)


def _numbers_differ(source: str, target: str) -> bool:
    in_source, in_target = _numbers(source), _numbers(target)
    if in_source - in_target and in_target - in_source:
        return True
    # A small or round number on one side only is usually spelt out on the other.
    return any(len(number.rstrip("0")) > 2 for number in in_source ^ in_target)


def _numbers(text: str) -> set[str]:
    """Digits only, in any script, so that 1,000.5 equals 1.000,5."""
    return {
        "".join(str(unicodedata.decimal(char)) for char in number if char.isdecimal()).lstrip("0")
        for number in _NUMBER.findall(_PLACEHOLDER.sub(" ", _URL.sub(" ", text)))
    } - {""}
