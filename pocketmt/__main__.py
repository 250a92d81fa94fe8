"""The `pocketmt` command's entry point."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def pin_installed_packages() -> None:
    """Load our `flows` and `tasks`, even when a user's files of those names are on the path."""
    beside_this_package = [str(Path(__file__).parent.parent)]
    for name in ("tasks", "flows"):
        spec = importlib.machinery.PathFinder.find_spec(name, beside_this_package)
        if name not in sys.modules and spec and spec.loader:
            sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules[name])


def main() -> None:
    pin_installed_packages()
    from flows.cli.app import main as run_command

    run_command()


if __name__ == "__main__":
    main()
