"""Train from the folder that `pocketmt run --prepare` wrote, on TensorFlow or on JAX."""

import argparse
import logging
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from pocketmt.errors import PocketMTError
from pocketmt.system.environment import import_tensorflow_quietly, set_library_defaults
from pocketmt.training.handover import TRAINED, train_as_planned


def main() -> None:
    """Train from the folder on the command line, on JAX if it is installed."""
    parser = argparse.ArgumentParser("python -m pocketmt.training", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    backend = os.environ.setdefault("KERAS_BACKEND", "jax" if find_spec("jax") else "tensorflow")
    if backend not in ("jax", "tensorflow") or not find_spec(backend):
        parser.error(f"KERAS_BACKEND is {backend}. Set it to jax or tensorflow, and install that.")
    set_library_defaults()
    if backend == "tensorflow":
        import_tensorflow_quietly()
    logger = logging.getLogger("pocketmt")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.propagate = False
    try:
        summary = train_as_planned(folder)
    except PocketMTError as error:
        parser.exit(error.exit_status, f"Error: {error}\n")
    except OSError as error:
        parser.exit(2, f"Error: {error.filename or folder} cannot be used: {error.strerror}.\n")
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. Run it again to resume from the last checkpoint.\n")
    print(f"Dev loss {summary['dev_loss']} after {summary['steps']:,} steps.", file=sys.stderr)
    print(
        f"Copy {folder / TRAINED} back, and pass it to `pocketmt run --weights`.", file=sys.stderr
    )


if __name__ == "__main__":
    main()
