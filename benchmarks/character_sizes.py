"""Convert the two character configs, untrained, and print their sizes.

python benchmarks/character_sizes.py
"""

import tempfile
import time
from pathlib import Path

from pocketmt.config.loading import load_settings
from pocketmt.export.silence import converter_silenced
from pocketmt.runtime.bundle import total_bytes
from pocketmt.system.environment import import_tensorflow_quietly, set_library_defaults

CONFIGS = Path(__file__).parent.parent / "configs"
ALPHABET = 93


def main() -> None:
    set_library_defaults()
    import_tensorflow_quietly()
    with converter_silenced():
        from pocketmt.export.candidates import save_candidates
        from pocketmt.models.registry import build_model

    for path in sorted(CONFIGS.glob("char-*.yaml")):
        settings = load_settings(path, {}, CONFIGS)
        model = build_model(settings.model, ALPHABET, settings.text.max_length)
        started = time.process_time()
        with tempfile.TemporaryDirectory() as scratch, converter_silenced():
            [saved] = save_candidates(model, ["float16"], 4, ("es", "en"), Path(scratch))
            encoder, decoder = (total_bytes(each) / 1e6 for each in (saved.encoder, saved.decoder))
        print(
            f"{path.name}: {model.count_params():,} parameters, {encoder:.2f} + {decoder:.2f} MB "
            f"in float16, converted in {time.process_time() - started:.0f} s of CPU"
        )


if __name__ == "__main__":
    main()
