"""Opens a vector file, detecting its compression and format from its content."""

import codecs
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from pocketmt.corpus.documents import DECOMPRESSORS
from pocketmt.embeddings.formats.base import Reader
from pocketmt.embeddings.formats.fasttext import MAGIC, FastTextReader
from pocketmt.embeddings.formats.text import TextReader
from pocketmt.embeddings.formats.word2vec import Word2VecReader, is_word2vec_binary
from pocketmt.errors import InputError

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_HEAD_BYTES = 2**16
# What people pass by mistake: how it begins, what it is, and the fix.
_OTHER_FILES = (
    (rb"\xff\xfe|\xfe\xff|([^\0]\0){4}|(\0[^\0]){4}", "UTF-16 text", "Save it as UTF-8"),
    (rb"(?s).{257}ustar", "a tar archive", "Unpack it, and use the vector file inside"),
    (rb"\x80[\x02-\x05]", "a Python pickle", "Save it with gensim's save_word2vec_format"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf", "packed with zstd or 7-Zip", "Unpack it, or use gzip"),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file with `git lfs pull`"),
    (rb"(?i)\s*<(!doctype|html)", "a web page", "Download the file that it links to"),
)


@contextmanager
def open_vectors(path: Path) -> Iterator[Reader]:
    """Open a reader for `path`. Read errors inside the block become InputError."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    with ExitStack() as stack:
        try:
            yield _choose_reader(_decompress(path, stack), path)
        except PermissionError:
            raise InputError(f"{path}: permission denied. Make the file readable.") from None
        except _DAMAGE as error:
            raise InputError(
                f"{path} cannot be read: it is damaged or cut short ({error}). "
                "Copy or download it again."
            ) from None


def _decompress(path: Path, stack: ExitStack) -> IO[bytes]:
    file: Any = stack.enter_context(path.open("rb", buffering=_HEAD_BYTES))
    if file.peek().startswith(b"PK\x03\x04"):
        file = stack.enter_context(_only_member(stack.enter_context(zipfile.ZipFile(file)), path))
    for magic, decompressor in DECOMPRESSORS.items():
        if re.match(magic, file.peek(16)):
            file = stack.enter_context(decompressor(file))
            break
    # Decompressors find line ends slowly by themselves.
    return file if isinstance(file, io.BufferedReader) else io.BufferedReader(file, _HEAD_BYTES)


def _only_member(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/", name)]
    if len(names) != 1:
        raise InputError(
            f"{path} holds {len(names)} files ({', '.join(names[:5])}). "
            "Unpack it, and use the one that you want."
        )
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise InputError(f"{path} cannot be unpacked ({error}). Unzip it yourself.") from None


def _choose_reader(file: IO[bytes], path: Path) -> Reader:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(MAGIC):
        return FastTextReader(file, path)
    if is_word2vec_binary(head):
        return Word2VecReader(file, path)
    for start, what, fix in _OTHER_FILES:
        if re.match(start, head.removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"{path} cannot be read: it is {what}. {fix}.")
    if b"\0" in head[:100]:
        raise InputError(
            f"{path} cannot be read: it is not a fastText, GloVe or word2vec file. Check the path."
        )
    return TextReader(file, path)
