"""Downloading corpora. URLs can hold secrets, so messages use only the redacted `shown` name."""

import gzip
import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import httpx
import socksio
import tenacity

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.progress import with_progress
from pocketmt.corpus.rows import MAX_FILE_BYTES
from pocketmt.errors import InputError, Unreachable
from pocketmt.storage.files import atomic_file, file_digest, read_json, value_digest, write_json
from pocketmt.storage.locks import locked
from pocketmt.storage.remote import open_filesystem

log = logging.getLogger(__name__)
logging.getLogger("httpx").setLevel(logging.WARNING)  # At INFO it logs whole URLs.

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 1.0
_TIMEOUT = httpx.Timeout(60, connect=10)
_Result = TypeVar("_Result")


def fetch(url: str, shown: str, raw_folder: Path, settings: CorpusSettings) -> list[Path]:
    """Download an http(s) or s3 URL unless the local copy is current. `#sha256=…` pins it."""
    url, _, pinned = url.partition("#sha256=")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise InputError(f"{shown} is not a valid address. Check it.") from None
    if parts.scheme in ("http", "https"):
        copy = _local_path(raw_folder, shown, parts.query)
        return [fetch_http(url, shown, copy, pinned.lower() or None)]
    if parts.scheme == "s3":
        if "@" in parts.netloc or ":" in parts.netloc:
            raise InputError(
                f"{shown}: give S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                "not in the address."
            )
        return _retry(lambda: _fetch_s3(url, shown, raw_folder, settings, pinned.lower()))
    raise InputError(f"{shown}: only http, https and s3 addresses are read. Pass a local copy.")


def fetch_http(
    url: str, shown: str, copy: Path, sha256: str | None, immutable: bool = False
) -> Path:
    """Download `url` to `copy`, unless its SHA-256 or ETag shows that it is current.

    A download that was cut goes on where it stopped, if the server can tell that the file is the
    same, or if the address is `immutable`: it never serves another file.
    """
    if not (sha256 and copy.is_file() and file_digest(copy) == sha256):
        with _download_lock(copy, shown):
            _retry(lambda: _get_to_the_end(url, shown, copy, sha256, immutable or bool(sha256)))
    return copy


def get_json(url: str, query: Mapping[str, str], shown: str) -> Any:
    """Ask a web API. An answer that is not JSON gives None."""

    def attempt() -> Any:
        with _http_errors_explained(shown, "Check the network."), _client(shown) as client:
            response = client.get(url, params=query)
        _require_success(response, shown)
        with suppress(ValueError):
            return response.json()

    return _retry(attempt)


def _get_to_the_end(url: str, shown: str, copy: Path, sha256: str | None, immutable: bool) -> None:
    """A cut counts as a failed attempt only if resuming got no further."""
    partial = _Partial(copy)
    while True:
        before, partial.restarted = partial.size, False
        try:
            return _get(url, shown, partial, sha256, immutable)
        except Unreachable:
            if partial.restarted or partial.size <= before:
                raise


def _get(url: str, shown: str, partial: "_Partial", sha256: str | None, immutable: bool) -> None:
    copy, start = partial.copy, partial.size
    etag = None if sha256 else _etag_of(copy)
    headers = {"Accept-Encoding": "gzip"} | ({"If-None-Match": etag} if etag else {})
    validator = partial.validator()
    if start and (validator or immutable):
        headers |= {"Accept-Encoding": "identity", "Range": f"bytes={start}-"}
        headers |= {"If-Range": validator} if validator else {}
    advice = f"Check the address and the network, or download it yourself to {copy} and pass that."
    with (
        _http_errors_explained(shown, advice),
        _client(shown) as client,
        client.stream("GET", url, headers=headers) as response,
    ):
        status, given = response.status_code, response.headers
        if status == httpx.codes.NOT_MODIFIED and etag:
            log.info("%s has not changed.", shown)
            return partial.discard()
        resumed = status == httpx.codes.PARTIAL_CONTENT
        part = re.fullmatch(rf"bytes {start}-\d+/(\d+|\*)", given.get("Content-Range", ""))
        # Some servers take ranges and ignore If-Range.
        fits = part and (not validator or _validator(given) in (None, validator))
        if status == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE or (resumed and not fits):
            partial.discard()
            raise Unreachable(f"{shown} did not send the part that was asked for. {advice}")
        _require_success(response, shown)
        gzipped = given.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        if not resumed:
            partial.restart(None if gzipped else _validator(given))
        size = partial.size + int(given["Content-Length"]) if "Content-Length" in given else 0
        chunks = response.iter_raw() if gzipped else response.iter_bytes()
        if resumed and part and part[1] != "*":
            size = int(part[1])
            chunks = _at_least(size - start, chunks, f"{shown} sent only a part. {advice}")
        try:
            _save(chunks, size, shown, partial, given.get("ETag"), sha256, gzipped)
        finally:
            if gzipped:  # A range counts the file's own bytes, not those in transit.
                partial.discard()


def _at_least(size: int, chunks: Iterable[bytes], problem: str) -> Iterator[bytes]:
    """A server may end a range early. That counts as a cut, so the download goes on from there."""
    for chunk in chunks:
        size -= len(chunk)
        yield chunk
    if size > 0:
        raise Unreachable(problem)


def _validator(headers: httpx.Headers) -> str | None:
    """The value for If-Range, which takes no weak ETag."""
    etag = headers.get("ETag", "")
    return etag if etag.startswith('"') else headers.get("Last-Modified")


def _require_success(response: httpx.Response, shown: str) -> None:
    status = response.status_code
    answer = f"{shown} answered {status} {httpx.codes.get_reason_phrase(status)}."
    if status in (408, 429) or response.is_server_error:
        raise Unreachable(f"{answer} Try again later.")
    if status not in (httpx.codes.OK, httpx.codes.PARTIAL_CONTENT):
        raise InputError(f"{answer} Check the address, and any credentials in it.")


@contextmanager
def _http_errors_explained(shown: str, advice: str) -> Iterator[None]:
    try:
        yield
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise InputError(
            f"{shown} is not a valid address. Check it, and percent-encode any password."
        ) from None
    except (httpx.HTTPError, socksio.SOCKSError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreachable(
            f"{shown} could not be reached ({type(error).__name__}). {advice}"
        ) from None


def _client(shown: str) -> httpx.Client:
    try:
        return httpx.Client(follow_redirects=True, timeout=_TIMEOUT)
    except (ValueError, httpx.InvalidURL):
        raise InputError(
            f"{shown} cannot be fetched through the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY. "
            "Give a valid http://, https://, socks5:// or socks5h:// address there, or unset it."
        ) from None


def _fetch_s3(
    url: str, shown: str, raw_folder: Path, settings: CorpusSettings, sha256: str
) -> list[Path]:
    store, _ = open_filesystem(url)
    from botocore import exceptions

    try:
        copies = []
        for key, info in sorted(_s3_objects(store, url, settings).items()):
            copy = _local_path(raw_folder, f"s3://{key}", "")
            if _etag_of(copy) != info["ETag"] or (sha256 and file_digest(copy) != sha256):
                with _download_lock(copy, shown), store.open(key) as remote:
                    (partial := _Partial(copy)).restart(None)
                    chunks = iter(lambda: remote.read(2**22), b"")
                    _save(chunks, info["size"], f"s3://{key}", partial, info["ETag"], sha256)
            copies.append(copy)
    except FileNotFoundError:
        copies = []
    except (PermissionError, exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
        raise InputError(
            f"Access to {shown} was denied. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or "
            "AWS_PROFILE; for an instance role, set AWS_EC2_METADATA_DISABLED=false."
        ) from None
    except (OSError, exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise Unreachable(
            f"{shown} could not be reached ({type(error).__name__}). Check the network, "
            "and AWS_ENDPOINT_URL if you set it. S3 can use an HTTP proxy, but not a SOCKS one."
        ) from None
    if not copies:
        raise InputError(f"{shown} was not found, or holds no corpus files. Check the address.")
    return copies


def _s3_objects(store: Any, url: str, settings: CorpusSettings) -> dict[str, Any]:
    store.retries = 1  # The whole fetch is tried again instead.
    if "*" not in url and (info := store.info(url))["type"] == "file":
        return {info["name"]: info}
    found = store.glob(url, detail=True) if "*" in url else store.find(url, detail=True)
    return {
        key: info
        for key, info in found.items()
        if info["type"] == "file"
        and not naming.is_paperwork(key)
        and naming.looks_like_data(key, settings)
    }


def _retry(attempt: Callable[[], _Result]) -> _Result:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(Unreachable),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=FIRST_WAIT_SECONDS),
        before_sleep=lambda state: log.info(
            "Download attempt %d of %d failed; trying again.", state.attempt_number, ATTEMPTS
        ),
        reraise=True,
    )(attempt)


def _local_path(raw_folder: Path, shown: str, query: str) -> Path:
    """Choose a download's path. Its folder and file names are kept: they may name its language."""
    path = PurePosixPath(shown.partition("://")[2])
    folder, name = (
        re.sub(r"[^\w.-]|^\.", "_", unquote(part))[-100:] or "_"
        for part in (path.parent.name, path.name)
    )
    return raw_folder / value_digest([str(path.parent.parent), query])[:12] / folder / name


def _metadata_path(copy: Path) -> Path:
    return copy.with_name(f".{copy.name}.json")


def _etag_of(copy: Path) -> str | None:
    """Return the stored ETag, unless the local copy was changed after the download."""
    try:
        metadata = read_json(_metadata_path(copy))
        intact = metadata["format_version"] == 1 and metadata["sha256"] == file_digest(copy)
        return metadata["etag"] if intact else None
    except (OSError, ValueError, KeyError):
        return None


def _download_lock(copy: Path, shown: str) -> AbstractContextManager[object]:
    return locked(copy.with_name(f".{copy.name}.lock"), f"another run to download {shown}")


class _Partial:
    """The start of a download, which outlives the run. The caller holds its lock."""

    def __init__(self, copy: Path) -> None:
        self.copy, self.path = copy, copy.with_name(f".partial.{copy.name}")
        self._note = copy.with_name(f".partial.{copy.name}.json")
        self.restarted = False

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def validator(self) -> str | None:
        """The ETag or date that the server gave for the file."""
        with suppress(OSError, ValueError, KeyError):
            return read_json(self._note)["validator"]
        return None

    def restart(self, validator: str | None) -> None:
        self.discard()
        self.restarted = True
        write_json(self._note, {"validator": validator})

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self._note.unlink(missing_ok=True)


def _save(
    chunks: Iterable[bytes],
    size: int,
    shown: str,
    partial: _Partial,
    etag: str | None,
    sha256: str | None,
    gzipped: bool = False,
) -> None:
    """Complete a download. `gzipped` says that the chunks came with `Content-Encoding: gzip`."""
    start, copy = partial.size, partial.copy
    resuming = f", from {start / 1e6:.1f} MB" if start else ""
    log.info("Downloading %s%s%s.", shown, f" ({size / 1e6:.1f} MB)" if size else "", resuming)
    try:
        with closing(with_progress(chunks, start, size)) as counted:
            digest = _append(counted, size, shown, partial.path)
        if gzipped and digest != sha256:
            digest = _undo_content_encoding(partial.path, digest, shown, sha256)
        if sha256 and digest != sha256:
            raise InputError(
                f"{shown} has SHA-256 {digest}, not the expected {sha256}. It was "
                "changed or corrupted in transit: try again, or pass a copy that you trust."
            )
    except InputError as error:
        if not isinstance(error, Unreachable):
            partial.discard()
        raise
    with atomic_file(copy) as scratch:
        partial.path.replace(scratch)
    partial.discard()
    write_json(_metadata_path(copy), {"format_version": 1, "etag": etag, "sha256": digest})
    log.info("Saved %s (SHA-256 %s).", copy, digest)


def _undo_content_encoding(body: Path, digest: str, shown: str, sha256: str | None) -> str:
    """Leave the server's file at `body`, and return its digest.

    Servers put the same header on a .gz file sent as it is, and on any file compressed in transit.
    """
    with gzip.open(body) as content:
        is_gz_file = body.suffix.lower() in (".gz", ".tgz") and content.read(2) != b"\x1f\x8b"
        if is_gz_file and not sha256:
            return digest
        content.seek(0)
        with atomic_file(body) as scratch:
            decoded = _append(iter(lambda: content.read(2**22), b""), 0, shown, scratch)
    # If the pin fits neither, the download is refused with the digest that sha256sum would give.
    return digest if is_gz_file and decoded != sha256 else decoded


def _append(chunks: Iterable[bytes], size: int, shown: str, path: Path) -> str:
    """Add the chunks to a file, up to the size limit, and return the file's SHA-256."""
    with path.open("ab") as file:
        for chunk in chunks:
            file.write(chunk)
            if max(size, file.tell()) > MAX_FILE_BYTES:
                raise InputError(
                    f"{shown} is over the limit of {MAX_FILE_BYTES >> 30} GiB for one file. "
                    "Split it, and pass the parts."
                )
    return file_digest(path)
