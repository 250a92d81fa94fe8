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


def rule_scores(sources: pa.Array, targets: pa.Array, roles: np.ndarray) -> pd.DataFrame:
    """Measure each pair, one row each. `raise_flags` applies the thresholds."""
    scores = pd.DataFrame(index=pd.RangeIndex(len(sources)))
    for side, texts in (("source", sources), ("target", targets)):
        scores[f"{side}_twin"], scores[f"{side}_masked"] = twin_digests(texts)
        scores[f"{side}_characters"] = pc.utf8_length(texts).to_numpy()
    scores["pair"] = pair_digests(digests(sources), digests(targets))
    scores["repeat"], scores["variant"] = _duplicates(scores.assign(role=roles))
    scores["copied"] = (scores["source_twin"] == scores["target_twin"]) & _is_phrase(sources)

    source_size, target_size = _comparable_sizes(sources, targets)
    # A few letters more or less mean nothing in a short sentence.
    ratio = (source_size + _SHORT_SENTENCE_BYTES) / (target_size + _SHORT_SENTENCE_BYTES)
    scores["length_ratio"] = np.maximum(ratio, 1 / ratio)
    scores["cut_short"] = _stops_early(sources, targets, source_size / target_size)
    scores["cut_short"] |= _stops_early(targets, sources, target_size / source_size)

    scores["markup"] = _matches(sources, _MARKUP) | _matches(targets, _MARKUP)
    scores["control"] = _matches(sources, _CONTROL) | _matches(targets, _CONTROL)
    scores["garbled"] = _is_garbled(sources) | _is_garbled(targets)
    scores["numbers"] = _compare(sources, targets, r"\p{Nd}", _numbers_differ)
    scores["urls"] = _compare(sources, targets, r"://|www\.", _urls_differ)
    scores["placeholders"] = _compare(sources, targets, r"[%{]", _placeholders_differ)
    return scores


def _matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _duplicates(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Exact copies after the first, and all but one spelling of a pair, whatever their order."""
    chosen = rows.groupby(["role", "source_twin", "target_twin"], sort=False)["pair"]
    repeat = rows.duplicated(["role", "pair"])
    return repeat, (rows["pair"] != chosen.transform("min")) & ~repeat


def _is_phrase(texts: pa.Array) -> np.ndarray:
    """Two words or more. "No.", "Hotel" and "1984" are often their own translations."""
    return _matches(texts, r"(^|\s)\PL?\pL\S*\s+\PL?\pL|\p{Lo}{4}")


def _comparable_sizes(sources: pa.Array, targets: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return sizes in bytes, with the targets' scaled so that the median ratio is 1."""
    source, target = (pc.binary_length(texts).to_numpy().clip(1) for texts in (sources, targets))
    usual = np.median(source / target) if len(source) else 1.0
    # No two scripts differ by more than this; a corpus that does is at fault throughout.
    return source, target * np.clip(usual, 1 / 3, 3)


def _stops_early(texts: pa.Array, others: pa.Array, relative_size: np.ndarray) -> np.ndarray:
    closed, open_ended = _matches(others, _SENTENCE_END), _matches(texts, _OPEN_END)
    suspect = closed & open_ended
    if suspect.sum() > closed.sum() / 2:  # this side does not use full stops
        return np.zeros(len(texts), bool)
    return suspect & (relative_size < 0.8)


def _is_garbled(texts: pa.Array) -> np.ndarray:
    garbled = _matches(texts, f"{_LOST_LETTER}|{_MAC_ROMAN}")
    suspects = _matches(texts, _MAYBE_MOJIBAKE)
    garbled[suspects] |= np.array(
        [ftfy.fix_encoding(text) != text for text in texts.filter(suspects).to_pylist()], bool
    )
    return garbled


def _compare(
    sources: pa.Array, targets: pa.Array, hint: str, differ: Callable[[str, str], bool]
) -> np.ndarray:
    found = _matches(sources, hint) | _matches(targets, hint)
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
