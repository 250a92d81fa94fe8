"""A peer's own virtual environment, made in the temporary folder and kept for the next run."""

import subprocess
import tempfile
import venv
from pathlib import Path

SCRIPTS = Path(__file__).parent / "peers"


def peer_python(requirement: str, *others: str) -> Path:
    folder = Path(tempfile.gettempdir()) / f"pocketmt-{requirement.replace('==', '-')}"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    python = folder / "bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", requirement, *others], check=True)
    return python
