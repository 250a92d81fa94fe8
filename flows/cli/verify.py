"""`pocketmt verify`"""

from pathlib import Path
from typing import Annotated

import typer

from flows.cli.console import JsonOption, out, print_json
from pocketmt.errors import CheckFailed

_ENGINES = {
    "coreml": "Core ML",
    "interpreter": "the NumPy interpreter; run this on a Mac to use Core ML",
}


def verify(
    bundle: Annotated[Path, typer.Argument(help="A bundle's folder, or a zip of one.")],
    as_json: JsonOption = False,
) -> None:
    """Check a bundle's digests and golden cases. On a Mac, the cases run in Core ML."""
    from pocketmt.runtime.verification import engine_name, verify_bundle

    problems = verify_bundle(bundle.expanduser())
    engine = engine_name()
    facts = {"bundle": str(bundle), "ok": not problems, "engine": engine, "problems": problems}
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        error = CheckFailed(
            f"{bundle} failed verification (engine: {engine}):{listed}\n"
            "Copy or download the bundle again, or make a new release."
        )
        error.record = facts
        raise error
    if as_json:
        print_json(facts)
    else:
        out.print(f"{bundle} is intact, and its golden cases pass in {_ENGINES[engine]}.")
