from pocketmt.models.registry import ARCHITECTURES

FROM_SCRATCH = [name for name in ARCHITECTURES.names() if name != "marian"]
"""`marian` needs a checkpoint's vocabulary, so tests/pretrained covers it."""
