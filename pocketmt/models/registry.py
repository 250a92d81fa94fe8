"""The architectures by name. Keras is imported only when one is loaded."""

from __future__ import annotations

import pkgutil
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pocketmt.config.model import ModelSettings
from pocketmt.plugins import ARCHITECTURE_GROUP, Registry

if TYPE_CHECKING:
    from pocketmt.models.base import Seq2Seq

# Found by name and not imported here, so that a cache key covers only the one in use.
BUILT_IN = {
    name: EntryPoint(name, f"pocketmt.models.architectures.{name}:ARCHITECTURE", ARCHITECTURE_GROUP)
    for _, name, _ in pkgutil.iter_modules([str(Path(__file__).with_name("architectures"))])
}


def _find_fault(name: str, found: Any) -> str | None:
    from pocketmt.models.base import Seq2Seq

    if not (isinstance(found, type) and issubclass(found, Seq2Seq)):
        return "a subclass of Seq2Seq"
    methods = ("features", "encode", "step")
    missing = [each for each in methods if getattr(found, each) is getattr(Seq2Seq, each)]
    return f"a Seq2Seq that defines {' and '.join(missing)}" if missing else None


ARCHITECTURES: Registry[type[Seq2Seq]] = Registry(
    "architecture", ARCHITECTURE_GROUP, BUILT_IN, _find_fault
)


def build_model(
    settings: ModelSettings, vocabulary_size: int, max_length: int, output_size: int | None = None
) -> Seq2Seq:
    """An untrained model. Its decoder knows only the first `output_size` ids; by default, all."""
    architecture = ARCHITECTURES[settings.architecture]
    return architecture(settings, vocabulary_size, max_length, output_size or vocabulary_size)
