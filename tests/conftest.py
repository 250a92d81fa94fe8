import os
from pathlib import Path

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@pytest.fixture(scope="session")
def corpora():
    """The folder of reference corpora, which are other people's data and not in the repository."""
    folder = os.environ.get("POCKETMT_CORPORA")
    if not folder:
        pytest.skip("POCKETMT_CORPORA is not set")
    return Path(folder).resolve()
