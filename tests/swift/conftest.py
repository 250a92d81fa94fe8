import shutil
import sys

import pytest

from tests.swift.parity import Harness


@pytest.fixture(scope="session")
def swift():
    if not shutil.which("swift"):
        pytest.skip("`swift` is not installed, so the Swift package was not built or tested")


@pytest.fixture(scope="session")
def harness(swift, request, tmp_path_factory):
    if sys.platform == "darwin":
        pytest.skip(
            "the Core ML stand-in would clash with the real Core ML, which is tested instead"
        )
    return Harness(request.getfixturevalue("tiny_bundle"), tmp_path_factory.mktemp("swift"))
