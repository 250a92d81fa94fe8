"""How a benchmark ends."""

import sys
from typing import NoReturn


def conclude(targets: dict[str, bool]) -> NoReturn:
    """Say which targets were met, and exit with 1 if one was not."""
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    sys.exit(not all(targets.values()))
