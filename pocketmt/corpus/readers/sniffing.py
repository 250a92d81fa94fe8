"""Telling a file's format from its first bytes, and refusing those that have no reader."""

import re

from pocketmt.corpus import keys, naming
from pocketmt.corpus.documents import Document
from pocketmt.corpus.rows import NotACorpus
from pocketmt.errors import InputError

_SAMPLE_BYTES = 2**16
_SAMPLE_LINES = 200
_MOST = 0.8

_WRONG_FILES = {
    rb"(?i)\s*<(!doctype html|html)": "a web page. Use the address of the file itself",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file. Save it as .xlsx, with no password",
    rb"%PDF": "a PDF. Export the sentences as a table",
    rb"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull`",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an unsupported kind of archive. Unpack it",
}
_SIGNATURES = {
    r"PAR1": "parquet",
    r"PK\x03\x04": "xlsx",
    r'\s*\{\s*"sourceLanguage"': "xcstrings",
    r'[\s\[]*+\{\s*+"[^"\n]*"\s*:': "json",
    r'\s*+(#[^\n]*\n\s*+)*+(msgid|msgctxt)\s+"': "po",
}
_XML_ROOT = re.compile(
    r"((?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)*+)<(?:\w+:)?([\w-]+)", re.S
)
_XML_FORMATS = {"tmx": "tmx", "xliff": "xliff", "resources": "android", "plist": "stringsdict"}
_XML_NAMES = dict.fromkeys(("srcset", "refset", "tstset"), "SGML") | {"TS": "a Qt Linguist file"}
_TIME = r"\d+:\d\d(:\d\d)?[,.]\d+"
_UNSUPPORTED_STARTS = {
    rf"\s*+(WEBVTT|\[Script Info\]|(\d+\s+)?{_TIME}( *--> *|,){_TIME}[^\n,]*\n)": "subtitles",
    r"bplist0": "a compiled property list",
    r"\s*<\?php": "PHP",
    r"\s*(export default|module\.exports *=|(export )?const \w+ *=) *\{ *\n": "JavaScript",
}
# Only for one of two files that would otherwise be paired by line: a table may begin like these.
_STRUCTURED_STARTS = {
    r'\s*+(\[\s*+(\[\s*)?"[^"\n]*"\s*[,\]]|\{\s*\n|//[^{]*\{\s*")': "json",
    r"\s*+(#[^\n]*\n\s*+)*+(--- *\n|%YAML|[\w\"'-]+: *\n +[\w\"'-][^\n]*:)": "yaml",
    r'\s*+(/\*.*?\*/\s*+|//[^\n]*\n\s*+)*+"[^"\n]*"\s*=\s*"[^\n]*";': "strings",
}
_ID = r"(?=[\w:#/-]*[\d_.])[\w.:#/-]{1,200}(?<![.:])"
_KEYED_LINES = {
    "properties": r"\s*([\w.-]+) *=",
    "yaml": rf"\s*({_ID}|[a-z][\w-]*|\"[^\"]+\"(?=: \")): ",
    "keyed-table": rf"({_ID}(?=[,;|])|(?:{_ID}|[a-z][\w-]*)(?=\t[^\t]*$))",
}
_ID_AND_TEXT = re.compile(rf'"?({_ID})"?(?:\t[^\t]*|,(?:"(?:[^"]|"")*"|[^,]*)|;[^;]*)$')
_MARKUP_START = re.compile(r"\s*<[\w:-]+(\s[^<>]*)?>\s*(\n|<[\w:-]+\s[^<>]*\b(id|name|key)=)")
_HTML_START = re.compile(r"\s*<(p|br|a|b|i|div|span|li|ul|td|h\d)\b")
_MARKUP_LINE = re.compile(r"\s*<[\w:-]+\s[^<>]*\b(id|name|key)=")
# A program's or a game's strings, in any syntax: `key: "text",`, `L["key"] = "text"`, `key => …`.
_CODE_LINE = re.compile(
    r"""\s*(?:[^=:]{1,200}(?:=>?|:=)\s*["'`].*["'`]\s*[,;]?|\S{1,200}\s*:\s*["'`].*["'`]\s*,)\s*$"""
)
_SETTING = re.compile(r"\s*(\w[\w .'-]{0,80}?) *=(?!=)")
_LEADING_ID = re.compile(r"([A-Za-z][A-Za-z0-9]*+(?:[_.-][A-Za-z0-9]++)+)(?<=\d) ")
_SENTENCE = re.compile(r"""(?![\w.-]+\s*:|- )[^\s<>{}\[\]"'#/@][^=\t]*(?<![;{,])$""")
_ADVICE = {
    "subtitles": "Cues in two languages rarely match, so align them first, and export TMX or TSV.",
    "a compiled property list": "Use the project's source, or `plutil -convert xml1`.",
    "SGML": "Export its segments as plain text, one to a line.",
}


def top(document: Document) -> str:
    """The start of a file. It is enough for ASCII syntax in any encoding, including UTF-16."""
    start = document.start()[:_SAMPLE_BYTES].lstrip(b"\0\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    return re.sub(r"\r\n?", "\n", start.decode("utf-8", "replace"))


def by_signature(document: Document) -> str | None:
    """The format that a file's first bytes show. Raise if it is one that has no reader."""
    start, text = document.start()[:_SAMPLE_BYTES], top(document)
    for signature, what in _WRONG_FILES.items():
        if re.match(signature, start):
            raise InputError(f"{document.name} is {what}.")
    for pattern, found in _SIGNATURES.items():
        if re.match(pattern, text):
            return found
    root = _XML_ROOT.match(text)
    if root and root[2] in _XML_FORMATS:
        return _XML_FORMATS[root[2]]
    starts = (what for pattern, what in _UNSUPPORTED_STARTS.items() if re.match(pattern, text))
    suffix = naming.suffix_of(document.name)
    # A download from export.php may be anything.
    by_name = naming.UNSUPPORTED.get(suffix) if document.partner or suffix != ".php" else None
    kind = next(starts, None) or by_name
    if kind in ("PHP", "JavaScript") and not by_name and _are_sentences(text):
        return None
    if root and (re.search(r"<\?xml|<!DOC", root[1]) or root[2] in _XML_NAMES or suffix == ".xml"):
        kind = kind or _XML_NAMES.get(root[2], f"XML of another kind (<{root[2][:40]}>)")
    if kind:
        raise _unsupported(document, kind)
    return None


def by_lines(document: Document) -> str:
    """The format of one language's file that has no signature: `aligned` if it is plain lines."""
    text = top(document)
    # A corpus from the web may begin with anything.
    is_prose = _are_sentences(text)
    for pattern, found in _STRUCTURED_STARTS.items():
        if not is_prose and re.match(pattern, text, re.DOTALL):
            return found
    if keyed_header(document):
        return "keyed-table"
    lines = [line[:1000] for line in text.split("\n") if line.strip()]
    opens = _MARKUP_START.match(text) and not (is_prose and _HTML_START.match(text))
    if opens or sum(map(bool, map(_MARKUP_LINE.match, lines))) > (_MOST * len(lines)):
        raise _unsupported(document, "XML or SGML")
    entries = [line for line in lines if not re.match(r"\s*([#!;]|\[.*\]\s*$)", line)]
    settings = [line for line in entries if re.match(_KEYED_LINES["properties"], line)]
    has_sections = any(re.fullmatch(r"\s*\[.*\]\s*", line) for line in lines)
    are_quoted = all(re.search(r"""= *["'].*["']\s*$""", line) for line in settings)
    if len(settings) > max(_MOST * len(entries), 1) and (has_sections or are_quoted):
        raise _unsupported(document, "an INI or TOML file")
    for found, pattern in _KEYED_LINES.items():
        ids = {key[1] for line in entries if (key := re.match(pattern, line))}
        if len(ids) > max(_MOST * len(entries), 1):
            return found
    if sum("\t" in line.strip() for line in lines) > max(_MOST * len(lines), 1):
        raise InputError(
            f"{document.name} is a table, so its lines are not paired with another file's. Keep "
            "only the text, or an id and the text. If it holds pairs, pass --format tsv; if the "
            "tabs are part of the text, --format aligned."
        )
    if sum(map(bool, map(_CODE_LINE.match, entries))) > max(len(entries) / 4, 1) and not is_prose:
        raise _unsupported(document, "source code")
    for start in (_SETTING, _LEADING_ID):
        if len({x[1] for x in map(start.match, entries) if x}) > max(_MOST * len(entries), 2):
            raise NotACorpus(
                f"{document.name} is a list of keys and texts, so its lines are not paired with "
                "another file's. Put a tab after each key, and `key<TAB>text` on the first line; "
                "if the lines are whole sentences in the same order, pass --format aligned."
            )
    return "aligned"


def _are_sentences(text: str) -> bool:
    lines = [line[:1000].rstrip() for line in text.split("\n", _SAMPLE_LINES)[:-1] if line.strip()]
    return sum(map(bool, map(_SENTENCE.match, lines))) > max(0.7 * len(lines), 2)


def is_keyed_table(document: Document) -> bool:
    """Whether a table has two columns, of which the first is ids, or a header that says so."""
    if keyed_header(document):
        return True
    lines = [line[:1000] for line in top(document).split("\n") if line.strip()]
    ids = {found[1] for line in lines if (found := _ID_AND_TEXT.match(line))}
    return len(ids) > max(_MOST * (len(lines) - 1), 1)  # The first line may be a header.


def keyed_header(document: Document) -> tuple[str, int, int] | None:
    """The delimiter and the columns of keys and of texts, if the first line names them."""
    first = top(document).lstrip()[:1000].partition("\n")[0].replace('"', "")
    found = ((each, keys.key_and_text(first.split(each))) for each in "\t,;|")
    return next(((delimiter, *columns) for delimiter, columns in found if columns), None)


def _unsupported(document: Document, kind: str) -> NotACorpus:
    advice = _ADVICE.get(kind, "Export its text as XLIFF, TMX, PO or a table.")
    return NotACorpus(f"{document.name} is {kind}, which pocketmt does not read. {advice}")
