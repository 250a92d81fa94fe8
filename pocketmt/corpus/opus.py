"""Corpora from OPUS: finding one for a language pair, and keeping to the version that was found."""

import logging
import os
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from pydantic import BaseModel, ValidationError, field_validator

from pocketmt.config.base import nearest
from pocketmt.config.locations import CORPUS_NAME
from pocketmt.corpus import downloads
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.errors import InputError, Unreachable
from pocketmt.storage.files import file_digest, read_record, write_json
from pocketmt.system.redaction import redact

log = logging.getLogger(__name__)

API_VARIABLE = "POCKETMT_OPUS_API"
FORMAT_VERSION = 1
_API = "https://opus.nlpl.eu/opusapi/"
_LATEST = "latest"
_PAIR_IN_URL = re.compile(r"/(\w+)-(\w+)\.txt\.zip$")
_MAX_LISTED = 10
_MAX_LICENCE_CHARACTERS = 300
_BROWSE = "Browse https://opus.nlpl.eu for more."

Languages = tuple[str, str]


class Download(BaseModel):
    """The record of a downloaded corpus, kept beside it."""

    format_version: int = FORMAT_VERSION
    corpus: str
    version: str
    file: str
    sha256: str
    licence: str | None


class _Entry(BaseModel):
    """One file in the API's answer."""

    corpus: str
    version: str
    url: str
    alignment_pairs: int = 0

    @field_validator("alignment_pairs", mode="before")
    @classmethod
    def _count_may_be_empty(cls, value: Any) -> Any:
        return value or 0

    @property
    def tags(self) -> tuple[str, ...]:
        """Its two languages, or none if its address does not tell."""
        return found.groups() if (found := _PAIR_IN_URL.search(self.url)) else ()


def fetch(request: str, languages: Languages, folder: Path) -> tuple[Path, Download]:
    """Return the zip for `NAME` or `NAME@VERSION`, and its record. Download it if need be.

    A plain name keeps to the version that it first found, and then needs no network. Only
    `NAME@latest` asks every time.
    """
    if not (parsed := re.fullmatch(f"({CORPUS_NAME})(?:@({CORPUS_NAME}))?", request)):
        raise InputError(f"opus:{request} is not valid. Write opus:NAME or opus:NAME@VERSION.")
    name, version = parsed.groups()
    folder = folder / name / "-".join(sorted(map(_tag, languages)))
    record = folder / (f"@{version}.json" if version else "current.json")
    cure = "Delete it, to download the corpus again."
    last = read_record(record, Download, FORMAT_VERSION, cure) if record.exists() else None
    copy = last and folder / last.file
    kept = (copy, last) if last and copy and _is_intact(copy, last) else None
    if kept and version != _LATEST:
        return kept
    try:
        entry = _find(name, version or (last.version if last else _LATEST), languages)
    except Unreachable as error:
        if not kept:
            raise
        log.warning("%s Using the copy of %s %s.", error, name, kept[1].version)
        return kept
    if kept and kept[1].version == entry.version:
        return kept
    found = _download(entry, folder)
    if last and (last.version, last.sha256) != (found.version, found.sha256):
        change = f"{last.version} ({last.sha256[:12]}) to {found.version} ({found.sha256[:12]})"
        log.warning("%s has changed in OPUS, from %s.", name, change)
    write_json(record, found.model_dump())
    return folder / found.file, found


def _is_intact(copy: Path, record: Download) -> bool:
    return copy.is_file() and file_digest(copy) == record.sha256


def _download(entry: _Entry, folder: Path) -> Download:
    # The server's text must not choose a path.
    file = re.sub(r"[^\w.-]|^\.", "_", f"{entry.corpus}-{entry.version}.zip")
    shown = f"{entry.corpus} {entry.version} from {redact(entry.url)}"
    copy = downloads.fetch_http(entry.url, shown, folder / file, None, immutable=True)
    try:
        with zipfile.ZipFile(copy) as archive:
            licence = _licence(archive)
    except (zipfile.BadZipFile, zlib.error):
        copy.unlink()
        raise InputError(f"{shown} is not a zip file, or is damaged. Try again later.") from None
    return Download(
        corpus=entry.corpus,
        version=entry.version,
        file=file,
        sha256=file_digest(copy),
        licence=licence,
    )


def _licence(archive: zipfile.ZipFile) -> str | None:
    """The README's `License:` line, or else how the LICENSE begins."""

    def text(stem: str) -> str:
        for name in archive.namelist():
            if Path(name).stem.upper() == stem:
                with archive.open(name) as file:
                    return file.read(2**16).decode("utf-8-sig", "replace")
        return ""

    line = re.search(r"(?im)^[ \t]*licen[cs]e:[ \t]*(\S.*)", text("README"))
    found = BeautifulSoup(f"<p>{line[1]}", "lxml").get_text().strip() if line else ""
    words = " ".join((found or text("LICENSE") or text("LICENCE")).split())
    if len(words) > _MAX_LICENCE_CHARACTERS:
        return f"{words[:_MAX_LICENCE_CHARACTERS]}… (see the corpus's LICENSE)"
    return words or None


def _find(name: str, version: str, languages: Languages) -> _Entry:
    """Try the tags as given, then the plain languages, then any one regional variant of them."""
    exact, plain = sorted(map(_tag, languages)), sorted(map(base_code, languages))
    for tags in dict.fromkeys([(*exact,), (*exact[::-1],), (*plain,), (*plain[::-1],)]):
        found = _ask(corpus=name, version=version, source=tags[0], target=tags[1])
        if found := [each for each in found if sorted(each.tags or tags) == sorted(tags)]:
            return _newest(found)
    releases = _ask(corpus=name)
    of_pair = [each for each in releases if sorted(map(base_code, each.tags)) == plain]
    wanted = [each for each in of_pair if version in (each.version, _LATEST)]
    variants = sorted({"-".join(each.tags) for each in wanted})
    if len(variants) == 1:
        log.info("%s is taken in the only variant that OPUS has: %s.", name, variants[0])
        return _newest(wanted)
    pair = " and ".join(map(language_name, languages))
    if variants:
        raise InputError(
            f"OPUS has {name} for {pair} as {', '.join(variants)}. Choose one with --source and "
            "--target, such as es-MX."
        )
    if of_pair:
        versions = ", ".join(sorted({each.version for each in of_pair}, key=_version_order))
        raise InputError(f"OPUS has no version {version} of {name} for {pair}. It has {versions}.")
    raise _not_found(name, bool(releases), pair, plain)


def _not_found(name: str, exists: bool, pair: str, codes: Sequence[str]) -> InputError:
    problem = f"OPUS has {name}, but not for {pair}." if exists else f"OPUS has no corpus {name}."
    listed = _ask(source=codes[0], target=codes[1], version=_LATEST)
    listed = listed or _ask(source=codes[1], target=codes[0], version=_LATEST)
    sizes = {x.corpus: x.alignment_pairs for x in sorted(listed, key=lambda x: -x.alignment_pairs)}
    if not sizes:
        return InputError(f"{problem} It lists nothing for {pair}: check --source and --target.")
    close = nearest(next((x for x in sizes if x.casefold() == name.casefold()), name), sizes)
    hint = f" {close}" if close.endswith("?") and not exists else ""
    largest = [f"{x} ({count:,} pairs)" if count else x for x, count in sizes.items()]
    return InputError(
        f"{problem}{hint} Its largest for {pair}: {', '.join(largest[:_MAX_LISTED])}. {_BROWSE}"
    )


def _ask(**query: str) -> list[_Entry]:
    """The line-aligned zips that match a query."""
    address = os.environ.get(API_VARIABLE) or _API
    shown = f"OPUS ({redact(address)})"
    answer = downloads.get_json(address, query | {"preprocessing": "moses"}, shown)
    try:
        entries = [_Entry.model_validate(each) for each in answer["corpora"]]
    except (TypeError, KeyError, ValidationError):
        raise Unreachable(
            f"{shown} did not answer with a list of corpora. Try again later, or download the "
            "corpus in Moses format and pass the zip."
        ) from None
    name = query.get("corpus")
    return [
        each
        for each in entries
        if each.url.endswith(".zip")
        and (name is None or each.corpus.casefold() == name.casefold())
        and query.get("version", _LATEST) in (each.version, _LATEST)
    ]


def _newest(entries: Sequence[_Entry]) -> _Entry:
    return max(entries, key=lambda each: (_version_order(each.version), each.alignment_pairs))


def _version_order(version: str) -> tuple[list[int], str]:
    return [int(number) for number in re.findall(r"\d+", version)], version


def _tag(language: str) -> str:
    """A language as OPUS writes it: `spa` is `es`, and `pt-br` is `pt_BR`."""
    region = re.search(r"[-_]([A-Za-z]{2}|\d{3})$", language)
    return base_code(language) + (f"_{region[1].upper()}" if region else "")
