"""The S3 client's settings. These tests make no request."""

import os

import pytest

from pocketmt.errors import InputError
from pocketmt.storage.remote import open_filesystem


@pytest.mark.parametrize(
    ("variable", "disabled"), [(None, True), ("", True), ("1", True), ("False", False)]
)
def test_the_metadata_lookup_is_off_unless_the_user_turns_it_on(variable, disabled, monkeypatch):
    utils = pytest.importorskip("aiobotocore.utils")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", variable or "")
    if variable is None:
        del os.environ["AWS_EC2_METADATA_DISABLED"]
    files, path = open_filesystem("s3://models/es-en/")
    assert ("s3" in files.protocol, path) == (True, "models/es-en")
    assert utils.AioInstanceMetadataFetcher()._disabled is disabled


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_folder_is_local_whatever_its_name(scheme, tmp_path):
    files, path = open_filesystem(f"{scheme}{tmp_path}/zip::out/")
    assert ("file" in files.protocol, path) == (True, f"{tmp_path}/zip::out")


def test_other_addresses_are_refused_without_their_secrets():
    with pytest.raises(InputError, match=r"^ftp://\*\*\*@127.0.0.1/x is neither"):
        open_filesystem("ftp://ana:s3cret@127.0.0.1/x")
