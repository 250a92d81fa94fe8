import os
from pathlib import Path

import pytest

from pocketmt.system.environment import set_library_defaults

set_library_defaults()
pytest_plugins = ["tests.bundles", "tests.contracts", "tests.pretrained.checkpoints"]


@pytest.fixture(scope="session")
def corpora():
    """The folder of reference corpora, which are other people's data and not in the repository."""
    folder = os.environ.get("POCKETMT_CORPORA")
    if not folder:
        pytest.skip("POCKETMT_CORPORA is not set")
    return Path(folder).resolve()


# These have few tests but take longest, so they must not be left for the end.
FIRST = ["flows", "server", "swift", "export", "training", "release"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share costly fixtures, so they stay together in one of xdist's processes."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))
    order = {name: at for at, name in enumerate(FIRST)}
    items.sort(key=lambda item: order.get(item.path.parent.name, len(FIRST)))
