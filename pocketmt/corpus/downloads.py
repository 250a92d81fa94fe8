"""Downloading corpora. URLs can hold secrets, so messages use only the redacted `shown` name."""

import gzip
import hashlib
import logging
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import httpx
import socksio
import tenacity

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.rows import MAX_FILE_BYTES
from pocketmt.errors import InputError, Unreachable
from pocketmt.storage.files import atomic_file, file_digest, read_json, value_digest, write_json
from pocketmt.storage.remote import open_filesystem

log = logging.getLogger(__name__)
logging.getLogger("httpx").setLevel(logging.WARNING)  # At INFO it logs whole URLs.

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 1.0
_TIMEOUT = httpx.Timeout(60, connect=10)
_PROGRESS_SECONDS = 3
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


def fetch_http(url: str, shown: str, copy: Path, sha256: str | None) -> Path:
    """Download `url` to `copy`, unless its SHA-256 or ETag shows that it is current."""
    if not (sha256 and copy.is_file() and file_digest(copy) == sha256):
        _retry(lambda: _get(url, shown, copy, sha256))
    return copy


def _get(url: str, shown: str, copy: Path, sha256: str | None) -> None:
    etag = None if sha256 else _etag_of(copy)
    headers = {"Accept-Encoding": "gzip"} | ({"If-None-Match": etag} if etag else {})
    advice = f"Check the address and the network, or download it yourself to {copy} and pass that."
    try:
        with _client(shown) as client, client.stream("GET", url, headers=headers) as response:
            status = response.status_code
            if status == httpx.codes.NOT_MODIFIED and etag:
                log.info("%s has not changed.", shown)
                return
            answer = f"{shown} answered {status} {httpx.codes.get_reason_phrase(status)}."
            if status in (408, 429) or response.is_server_error:
                raise Unreachable(f"{answer} Try again later.")
            if status != httpx.codes.OK:
                raise InputError(f"{answer} Check the address, and any credentials in it.")
            size = int(response.headers.get("Content-Length", 0))
            gzipped = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
            chunks = response.iter_raw() if gzipped else response.iter_bytes()
            _save(chunks, size, shown, copy, response.headers.get("ETag"), sha256, gzipped)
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
                with store.open(key) as remote:
                    chunks = iter(lambda: remote.read(2**22), b"")
                    _save(chunks, info["size"], f"s3://{key}", copy, info["ETag"], sha256)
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


def _save(
    chunks: Iterable[bytes],
    size: int,
    shown: str,
    copy: Path,
    etag: str | None,
    sha256: str | None,
    gzipped: bool = False,
) -> None:
    """`gzipped` says that the chunks came with `Content-Encoding: gzip`."""
    log.info("Downloading %s%s.", shown, f" ({size / 1e6:.1f} MB)" if size else "")
    with atomic_file(copy) as scratch:
        digest = _write(_with_progress(chunks, size), size, shown, scratch)
        if gzipped and digest != sha256:
            digest = _undo_content_encoding(scratch, digest, shown, sha256)
        if sha256 and digest != sha256:
            raise InputError(
                f"{shown} has SHA-256 {digest}, not the expected {sha256}. It was "
                "changed or corrupted in transit: try again, or pass a copy that you trust."
            )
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
            decoded = _write(iter(lambda: content.read(2**22), b""), 0, shown, scratch)
    # If the pin fits neither, the download is refused with the digest that sha256sum would give.
    return digest if is_gz_file and decoded != sha256 else decoded


def _write(chunks: Iterable[bytes], size: int, shown: str, path: Path) -> str:
    """Write the chunks, up to the file size limit, and return their SHA-256."""
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            digest.update(chunk)
            if max(size, file.tell()) > MAX_FILE_BYTES:
                raise InputError(
                    f"{shown} is over the limit of {MAX_FILE_BYTES >> 30} GiB for one file. "
                    "Split it, and pass the parts."
                )
    return digest.hexdigest()


def _with_progress(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    done, reported = 0, time.monotonic()
    for chunk in chunks:
        yield chunk
        done += len(chunk)
        if time.monotonic() - reported > _PROGRESS_SECONDS:
            reported = time.monotonic()
            share = f" ({done / size:.0%})" if done <= size else ""
            log.info("Downloaded %.1f MB%s.", done / 1e6, share)
