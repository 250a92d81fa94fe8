"""The settings that take a path or an address, and what a value given for one means."""

import glob
import os
import re
import shlex
from pathlib import Path
from typing import Any

from pocketmt.config.model import TRAINING_METHODS
from pocketmt.errors import InputError
from pocketmt.system.paths import user_path
from pocketmt.system.redaction import redact

NAMED_CORPORA = ("starter", "tatoeba")
OPUS = "opus:"
COMMAND = "command:"
CORPUS_NAME = r"\w[\w.-]*"
MAPPINGS = ("evaluation.test_sets", "evaluation.baselines", "corpus.weights", "corpus.named")
"""The settings whose keys are the user's own names, which may hold dots."""
_NAMED_LOCATIONS = ("evaluation.test_sets.", "evaluation.baselines.")
_NESTED = ("corpus.named.", "evaluation.baselines.")
_CORPUS, _TEACHERS = "corpus.paths", "corpus.teachers"
_OPTIONAL_CORPORA = ("corpus.domain", "corpus.monolingual")
_LOCATIONS = (
    "corpus.dev",
    "corpus.test",
    "corpus.general_dev",
    "corpus.general_test",
    "validation.suites",
    "text.tagger",
    "embeddings.vectors",
    "embeddings.target_vectors",
    "export.glossary",
    "release.must_keep",
    "release.publish",
    "release.git",
)
_ADDRESSES = ("cluster.scheduler",)
_NOT_PATHS = (*NAMED_CORPORA, *TRAINING_METHODS)
_OFF = ("false", "no", "n", "off", "0", "disabled", "none", "null", "nil", "~", "", "[]", "{}")
_ON = ("true", "yes", "y", "on", "1", "enabled")


def resolve_locations(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`values`, by dotted name, with paths made absolute and `false` or the like made None."""
    found: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, dict) and (name in MAPPINGS or name.startswith(_NESTED)):
            found |= resolve_locations(
                {f"{name}.{key}": each for key, each in value.items()}, folder
            )
        elif name == "base.model":
            found[name] = _model_location(_optional_model(name, value), folder)
        elif name == _TEACHERS:
            teachers = value if isinstance(value, list | tuple) else [value]
            named = (_optional_model(name, each) for each in teachers)
            found[name] = [_teacher(each, folder) for each in named if each]
        elif name in _OPTIONAL_CORPORA or (name == _CORPUS and value is not None):
            paths = value if isinstance(value, list | tuple) else [value]
            if name != _CORPUS and len(paths) == 1 and _word(paths[0]) in _OFF:
                paths = []
            found[name] = [_corpus_entry(name, each, folder) for each in paths]
        elif name == "release.signing_keys":
            paths = value if isinstance(value, list | tuple) else [value]
            found[name] = [_absolute(each, folder) for each in paths if _optional(name, each)]
        elif name in _LOCATIONS or name.startswith(_NAMED_LOCATIONS):
            found[name] = _absolute(_optional(name, value), folder)
        else:
            found[name] = _optional(name, value) if name in _ADDRESSES else value
    return found


def split_name(entry: str, folder: Path = Path()) -> tuple[str | None, str]:
    """Split `[NAME=]X`. A path that exists in `folder`, such as `year=2025/a.tsv`, has no name."""
    named = re.fullmatch(f"({CORPUS_NAME})=(.*)", entry, re.DOTALL)
    # Path.glob refuses some patterns that users write, such as `a**`.
    if not named or os.path.lexists(folder / entry) or glob.glob(entry, root_dir=folder):  # noqa: PTH207
        return None, entry
    return named[1], named[2]


def is_starter(paths: Any) -> bool:
    """Whether a value of `corpus.paths` is the starter corpus alone."""
    entries = paths if isinstance(paths, list | tuple) else []
    return [split_name(str(entry))[1] for entry in entries] == ["starter"]


def disambiguate_path(relative: str) -> str:
    """A relative path, with `./` before it if it would otherwise be read as something else."""
    is_plain = relative not in _NOT_PATHS and _word(relative) not in _OFF + _ON
    has_prefix = re.match(f"{CORPUS_NAME}=|{OPUS}", relative)
    return (
        relative if is_plain and not (has_prefix or _is_collection(relative)) else f"./{relative}"
    )


def split_teacher(entry: str) -> tuple[str | None, str]:
    """Split `[LANGUAGE=]TEACHER`."""
    found = re.fullmatch(r"([a-z]{2,3}(?:[-_]\w+)?)=(.*)", entry, re.DOTALL)
    return (found[1], found[2]) if found else (None, entry)


def _optional_model(name: str, value: Any) -> Any:
    """Here 1 is a release's number, and does not mean true."""
    return str(value) if str(value).isdecimal() and int(value) else _optional(name, value)


def _model_location(value: Any, folder: Path) -> Any:
    """A path is made absolute. What begins like one is never sent to a model hub as a name."""
    if not isinstance(value, str):
        return value
    first = value.partition("/")[0]
    is_path = first in ("", "~") or os.path.lexists(folder / first)
    return _absolute(value, folder) if is_path else value


def _teacher(entry: Any, folder: Path) -> Any:
    """Several words, or a file, are a command. Its words that name files are made absolute."""
    if not isinstance(entry, str):
        return entry
    language, teacher = split_teacher(entry)
    path = os.path.expanduser(teacher)  # noqa: PTH111
    if _is_file(folder, teacher):
        teacher = COMMAND + shlex.quote(teacher)
    if os.path.isdir(folder / path) or not (teacher.startswith(COMMAND) or " " in teacher):  # noqa: PTH112
        teacher = _model_location(teacher, folder)
    else:
        try:
            words = shlex.split(teacher.removeprefix(COMMAND))
        except ValueError as error:
            raise InputError(f"The teacher's command cannot be read: {error}.") from None
        words = [x if not _is_file(folder, x) else _absolute(x, folder) for x in words]
        teacher = COMMAND + shlex.join(words)
    return f"{language}={teacher}" if language else teacher


def _is_file(folder: Path, word: str) -> bool:
    # pathlib raises an error for a word that is too long to be a name.
    return os.path.isfile(folder / os.path.expanduser(word))  # noqa: PTH111, PTH113


def _optional(name: str, value: Any) -> Any:
    if _word(value) in _OFF:
        return None
    if _word(value) in _ON or _is_collection(value):
        raise _not_a_location(name, value, "give one path or address, or false for none")
    return value


def _corpus_entry(setting: str, value: Any, folder: Path) -> Any:
    name, value = split_name(value, folder) if isinstance(value, str) else (None, value)
    # Unset would mean training on the starter corpus. `no` is the Norwegian side's folder.
    if value != "no" and _word(value) in _OFF + _ON:
        raise _not_a_location(setting, value, "name files, folders or URLs")
    return f"{name}={_absolute(value, folder)}" if name else _absolute(value, folder)


def _not_a_location(name: str, value: Any, advice: str) -> InputError:
    message = f"{name} cannot be {redact(str(value)) or 'empty'}: {advice}."
    if isinstance(value, str) and value and name not in _ADDRESSES:
        message += f" For a file or folder of that name, write ./{redact(value)}"
    return InputError(message)


def _word(value: Any) -> str:
    """Files and `--set` give text, perhaps still in quotes. Flow parameters can give any JSON."""
    return str(value).strip(" \"'").lower()


def _is_collection(value: Any) -> bool:
    word = _word(value)
    return word[:1] + word[-1:] in ("[]", "{}")


def _absolute(location: Any, folder: Path) -> Any:
    if not isinstance(location, str) or location in _NOT_PATHS or _is_remote(location):
        return location
    # Links are not followed: a link's own name may be what tells the format and language.
    return os.path.normpath((folder / user_path(location)).absolute())


def _is_remote(location: str) -> bool:
    """A URL, a corpus in OPUS, or git's user@host:path."""
    first = location.partition("/")[0]
    return "://" in location or location.startswith(OPUS) or ("@" in first and ":" in first)
