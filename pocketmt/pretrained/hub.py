"""Downloading a checkpoint from huggingface.co, or from the mirror that HF_ENDPOINT names."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from pocketmt.errors import InputError, Unreachable
from pocketmt.pretrained import checkpoint

log = logging.getLogger(__name__)

_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)


def is_hub_name(text: str) -> bool:
    """Whether it has the form `OWNER/NAME` or `OWNER/NAME@REVISION`."""
    return _NAME.fullmatch(text) is not None


def download(name: str, cache: Path) -> Path:
    """Fetch the files that pocketmt reads, all of one commit. The folder is named after that."""
    from huggingface_hub import _CACHED_NO_EXIST, errors, hf_hub_download, try_to_load_from_cache

    repository, _, revision = name.partition("@")

    def fetch(file: str, at: str) -> Path | None:
        # What a commit was found to lack is not asked for again, so a second run needs no network.
        if at and try_to_load_from_cache(repository, file, cache, at) is _CACHED_NO_EXIST:
            return None
        with suppress(errors.RemoteEntryNotFoundError):
            return Path(hf_hub_download(repository, file, revision=at or None, cache_dir=cache))
        return None

    try:
        if not (config := fetch(checkpoint.CONFIG, revision)):
            raise InputError(f"{name} has no {checkpoint.CONFIG}, so it is no Marian model.")
        checkpoint.read_config(config, name)
        commit = config.parent.name
        log.info("Fetching %s at revision %s.", repository, commit)
        for file in (*checkpoint.REQUIRED_FILES, *checkpoint.OPTIONAL_FILES):
            fetch(file, commit)
        if not any(fetch(file, commit) for file in checkpoint.WEIGHT_FILES):
            raise checkpoint.only_a_pickle(repository, repository.partition("/")[2])
    except InputError:
        raise
    except Exception as error:  # Its HTTP client, and so the errors' classes, vary by version.
        raise _explain(name, error) from error
    return config.parent


def _explain(name: str, error: Exception) -> InputError:
    from huggingface_hub.errors import HFValidationError

    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    status = getattr(response, "status_code", None)
    if isinstance(error, HFValidationError) or status in (401, 403, 404):
        return InputError(
            f"{name} is no folder or project here, and huggingface.co does not give a model of "
            f"that name{f' (HTTP {status})' if status else ''}. Check it; for a private model, set "
            "HF_TOKEN."
        )
    return Unreachable(
        f"{name} could not be downloaded from huggingface.co. Check the network and the disk, or "
        "download it elsewhere and give its folder."
    )
