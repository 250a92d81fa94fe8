"""Walking JSON and YAML, with the path and line of each value."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from pocketmt.corpus.plaintext import LineCounter
from pocketmt.corpus.rows import MAX_DEPTH, NotACorpus
from pocketmt.errors import InputError

Path = tuple[str | int, ...]

# Numbers stay as they were written, so that 1.50 is not turned into 1.5.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*+:)?|[{}\[\]]|[^\s,{}\[\]"]++', re.DOTALL)
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*+|/\*.*?(?:\*/|\Z))", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[}}\]])", re.DOTALL)
# Unquoted YAML that is a null, a flag, a number or a Ruby symbol. "Yes" and "No" are text here.
_NOT_TEXT = re.compile(r"|~|null|true|false|[-+]?\d+(?:\.\d+)?|:\w+")
_YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Leaf(NamedTuple):
    """A value that is not a list or an object."""

    path: Path
    line: int
    value: str
    is_text: bool


def plain_json(text: str) -> str:
    """Blank out comments and trailing commas, leaving everything else in its place."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0]

    if not re.search(r"(?<!:)//|/\*|,\s*+[}\]]", text):
        return text
    return _LAST_COMMA.sub(blank, _COMMENT.sub(blank, text))


def json_values(text: str, name: str) -> Iterator[tuple[Path, int, str]]:
    """Yield the path, position and first token of each value in valid JSON.

    The position of an object's member is that of its key.
    """
    path: list[str | int] = []
    position = 0
    for token in _JSON_TOKEN.finditer(text):
        if token[2]:
            path[-1], position = DECODER.decode(token[1]), token.start()
        elif token[0] in ("}", "]"):
            path.pop()
        else:
            if path and isinstance(path[-1], int):
                path[-1], position = path[-1] + 1, token.start()
            yield tuple(path), position, token[0]
            if token[0] in ("{", "["):
                _descend(path, token[0] == "[", name)


def json_leaves(text: str, name: str) -> Iterator[Leaf]:
    """Yield the leaves of a JSON object, or of an array of objects that have ids."""
    text = plain_json(text)
    try:
        is_object = _has_keys(DECODER.decode(text))
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" or text[error.pos] not in '{["':
            raise invalid_json(name, error) from None
        is_object = False
    except RecursionError:
        raise too_deep(name) from None
    if not is_object:
        raise NotACorpus(
            f"{name} is JSON Lines or a JSON array in one language, with no keys to join by. "
            "Put both languages in each row, or export one object of keys and texts for each."
        )
    counter = LineCounter(text)
    for path, position, token in json_values(text, name):
        if token not in ("{", "["):
            is_text = token.startswith('"')
            value = DECODER.decode(token) if is_text else token
            yield Leaf(path, counter.at(position), value, is_text)


def yaml_leaves(text: str, name: str) -> Iterator[Leaf]:
    """Yield the leaves of YAML. Only an alias of a single value is followed."""
    path: list[str | int] = []
    anchors: dict[str | None, str] = {}
    key_line = 0  # Of the key whose value comes next; 0 if a key comes next.
    for event in _yaml_events(text, name):
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        assert event.start_mark
        line, value, is_text = event.start_mark.line + 1, anchors.get(event.anchor, ""), True
        if isinstance(event, yaml.ScalarEvent):
            value, is_text = event.value, bool(event.style or not _NOT_TEXT.fullmatch(event.value))
            if event.anchor:
                anchors[event.anchor] = value
        opens = isinstance(event, yaml.CollectionStartEvent)
        if path and isinstance(path[-1], int):
            path[-1] += 1
        elif path and not key_line:
            if opens:
                raise NotACorpus(f"{name}, line {line}, is YAML whose key is not text. Quote it.")
            path[-1], key_line = value, line
            continue
        if opens:
            _descend(path, isinstance(event, yaml.SequenceStartEvent), name)
        elif path and (value or isinstance(event, yaml.ScalarEvent)):
            yield Leaf(tuple(path), key_line or line, value, is_text)
        key_line = 0


def invalid_json(name: str, error: json.JSONDecodeError) -> InputError:
    """Build the error for a syntax error."""
    return InputError(
        f"{name} is not valid JSON at line {error.lineno} ({error.msg.removesuffix(' at')}). "
        "Fix it, or export it again."
    )


def too_deep(name: str) -> InputError:
    """Build the error for nesting over the limit."""
    return InputError(f"{name} is over the limit of {MAX_DEPTH} nested levels. Export it flatter.")


def _has_keys(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, dict) and item.keys() & {"id", "key"} for item in value)
    return isinstance(value, dict)


def _descend(path: list[str | int], into_list: bool, name: str) -> None:
    path.append(-1 if into_list else "")
    if len(path) > MAX_DEPTH:
        raise too_deep(name)


def _yaml_events(text: str, name: str) -> Iterator[yaml.Event]:
    try:
        yield from yaml.parse(text, _YAML_LOADER)
    except (yaml.YAMLError, UnicodeError) as error:
        if "nesting depth" in str(error):
            raise too_deep(name) from None
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise InputError(
            f"{name} is not valid YAML{f' at line {mark.line + 1}' if mark else ''} ({cause}). "
            "Fix it, or export it again."
        ) from None
