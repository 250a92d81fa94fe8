"""A trained model's size, quality and speed as Core ML packages, with no bundle made."""

import tempfile
import time
from pathlib import Path

from pocketmt.config.release import DecodingSettings, Precision
from pocketmt.contract.text_contract import TextContract
from pocketmt.evaluation.translations import TRANSLATIONS, headline_scores, translate_pairs
from pocketmt.export.results import MeasureResult
from pocketmt.export.silence import converter_silenced
from pocketmt.models.storage import load_model
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table, write_table


def measure(
    model_folder: Path,
    text_file: Path,
    held_out: dict[str, Path],
    languages: tuple[str, str],
    decoding: DecodingSettings,
    precision: Precision,
    rows: int,
    out: Path,
) -> MeasureResult:
    """Convert a model and score its packages on each held-out set.

    Each set's translations go to `out`/NAME.parquet.
    """
    with tempfile.TemporaryDirectory(dir=out) as scratch, converter_silenced():
        from pocketmt.export.candidates import save_candidates

        model = load_model(model_folder)
        [saved] = save_candidates(model, [precision], rows, languages, Path(scratch))
        packages, package_bytes = saved.stepper(), saved.bytes

    translator = Translator(packages, TextContract.load(text_file), decoding)
    # CPU time, so that concurrent jobs do not affect the speed.
    started = time.process_time()
    tables = {
        name: translate_pairs(translator, read_table(pairs)) for name, pairs in held_out.items()
    }
    seconds = time.process_time() - started
    for name, table in tables.items():
        write_table(out / f"{name}.parquet", table, TRANSLATIONS)
    return {
        "precision": precision,
        "package_bytes": package_bytes,
        "sentences_per_second": round(sum(map(len, tables.values())) / seconds, 1),
        "metrics": {name: headline_scores(table, languages[1]) for name, table in tables.items()},
    }
