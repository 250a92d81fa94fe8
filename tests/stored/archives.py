import json
import tarfile
from pathlib import Path

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
assert ARCHIVES


def unpack(archive, folder):
    """The workspace, and for each of its projects what the version that wrote it said."""
    with tarfile.open(archive) as stored:
        stored.extractall(folder, filter="data")
    return folder / "workspace", json.loads((folder / "workspace/expected.json").read_bytes())
