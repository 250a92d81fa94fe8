"""Incremental XML parsing, with entities and network access disabled."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from lxml import etree

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.documents import Document
from pocketmt.corpus.plaintext import Text
from pocketmt.corpus.rows import NothingToRead
from pocketmt.errors import InputError

Element: TypeAlias = etree._Element
XML = "{http://www.w3.org/XML/1998/namespace}"
_CHUNK = 2**16
# Translation tools export Word's control characters, which XML forbids. They pass through the
# parser as the noncharacters that Unicode keeps for such private use.
_CONTROL = re.compile(r"[\x01-\x08\x0b\x0c\x0e-\x1f]|&#x0*(1?[0-9a-fA-F]);|&#0*([12]?\d|3[01]);")
_FIRST_PLACEHOLDER = 0xFDD0
_PLACEHOLDER = re.compile("[\ufdd1-\ufdef]")
# libxml2's messages for the faults that people make by editing or copying a file.
_CAUSES = {
    "EntityRef|CharRef": "it has a bare ampersand (&), which must be written &amp;",
    "invalid element name|Unescaped '<'": "it has a bare <, which must be written &lt;",
    r"Entity '(.*)' not defined": r"XML has no entity &\1;, so write the character itself",
    r"mismatch: (\S+) line (\d+) and (\S+)": r"<\1> from line \2 is still open at </\3>",
    "Premature end|Couldn't find end|not finished": "a tag is left open, or the file is cut short",
    "Extra content|declaration allowed only": "more follows the end, as when files are joined",
    "attribute|AttValue": "a tag is malformed, or a < in the text is not written &lt;",
    "depth": "it is over the limit of 256 nested elements",
}


def elements(
    document: Document, tags: tuple[str, ...], settings: CorpusSettings, notes: list[str]
) -> Iterator[Element]:
    """Yield each element with one of these local names, and clear it afterwards to save memory."""
    name = document.name
    declared = re.match(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", document.start())
    blocks = iter(Text(document, settings, notes, declared[1].decode() if declared else ""))
    # Two blocks, since the first may be as short as the declaration.
    text = next(blocks, "") + next(blocks, "")
    if not text.strip():
        raise NothingToRead(f"{name} is empty. Export or download it again.")
    # The declaration may name an encoding that no longer applies. Its line ends are kept.
    text = re.sub(r"\A\s*<\?xml\s[^>]*>", lambda found: "\n" * found[0].count("\n"), text)
    if re.search(r"<!DOCTYPE[^>\[]*\[(?s:.*?)<!ENTITY", text[:_CHUNK]):
        raise InputError(
            f"{name} defines XML entities, which are not expanded for safety. "
            "Export it without them."
        )
    cleaned = (_CONTROL.sub(_to_placeholder, block) for block in chain([text], blocks))
    chunks = (each[at : at + _CHUNK] for each in cleaned for at in range(0, len(each), _CHUNK))
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for chunk in chunks:
            parser.feed(chunk.encode("utf-8", "surrogateescape"))
            # lxml only logs an undefined entity, and then starts on a new document.
            for fault in parser.feed_error_log.filter_from_fatals():
                raise _malformed(name, fault.line, fault.message)
            for _, element in parser.read_events():
                if (entity := next(element.iter(etree.Entity), None)) is not None:
                    raise InputError(
                        f"{name}, line {element.sourceline}, uses the entity {entity.text}, "
                        "which XML does not define. Write the character itself."
                    )
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _malformed(name, error.lineno, error.msg) from None


def local_name(element: Element) -> str:
    """The element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def _malformed(name: str, line: int | None, message: str) -> InputError:
    message = re.sub(r", line \d+, column \d+$", "", " ".join(message.split()))
    found = ((re.search(pattern, message), cause) for pattern, cause in _CAUSES.items())
    cause = next((match.expand(cause) for match, cause in found if match), message)
    return InputError(
        f"{name}, line {line}, cannot be read as XML: {cause}. Fix it, or export it again."
    )


def _to_placeholder(found: re.Match[str]) -> str:
    code = int(found[1], 16) if found[1] else int(found[2] or ord(found[0]))
    return found[0] if chr(code) in "\0\t\n\r" else chr(_FIRST_PLACEHOLDER + code)


def restore_controls(text: str) -> str:
    """Put back the control characters that passed through the parser as placeholders."""
    return _PLACEHOLDER.sub(lambda found: chr(ord(found[0]) - _FIRST_PLACEHOLDER), text)


def unwrap(text: str, element: Element) -> str:
    """Remove the line wrapping that an XML formatter added, and restore control characters."""
    text = restore_controls(text)
    if "\n" not in text:
        return text
    stated = (node.get(f"{XML}space") for node in (element, *element.iterancestors()))
    preserved = next(filter(None, stated), None) == "preserve"
    return text if preserved else re.sub(r" ?\n[ \t]+", " ", text)
