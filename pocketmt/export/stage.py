"""The export stage: convert, choose a precision, check the saved packages, make the bundle."""

from __future__ import annotations

import contextlib
import io
import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pocketmt.config.export import ExportSettings
from pocketmt.config.model import DecodingSettings
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.evaluation.metrics import chrf
from pocketmt.export.agreement import Agreement, check_agreement, check_constants
from pocketmt.export.assembly import assemble
from pocketmt.export.golden import write_golden
from pocketmt.models.storage import load_model
from pocketmt.runtime.bundle import seal
from pocketmt.runtime.translator import Translator
from pocketmt.store import Summary, read_table
from pocketmt.text.contract import TextContract

if TYPE_CHECKING:
    from pocketmt.export.candidates import Candidate

log = logging.getLogger(__name__)


def export(
    model_folder: Path,
    text_file: Path,
    train: Path,
    dev: Path,
    source: str,
    target: str,
    decoding: DecodingSettings,
    settings: ExportSettings,
    out: Path,
) -> Summary:
    """Write `out`/bundle. `train` is read only to keep its text out of the golden cases."""
    model, contract = load_model(model_folder), TextContract.load(text_file)
    rows = read_table(dev, ["source", "target"])
    sources, references = rows["source"].tolist(), rows["target"].tolist()
    bundle = out / "bundle"

    with tempfile.TemporaryDirectory(dir=out) as scratch:
        log.info("Converting the model to Core ML.")
        with _converter_silenced():
            from pocketmt.export.candidates import PRECISIONS, save_candidates

            wanted = PRECISIONS if settings.precision == "auto" else ("float32", settings.precision)
            saved = save_candidates(model, wanted, settings.rows, (source, target), Path(scratch))

        table = _score(saved, contract, decoding, sources, references)
        precision = choose_precision(table, settings)
        [chosen] = [candidate for candidate in saved if candidate.precision == precision]
        log.info("Chose %s. Comparing the saved packages with Keras.", precision)

        for package, constants in chosen.constants.items():
            check_constants(package, constants)
        model.set_weights(chosen.weights)
        agreement = check_agreement(
            chosen.stepper(), KerasStepper(model), contract.encode_sources(sources), decoding
        )
        packages = (chosen.encoder, chosen.decoder)
        assemble(bundle, packages, chosen.precision, model, text_file, (source, target), decoding)
        package_bytes = chosen.bytes

    write_golden(bundle, read_table(train, ["source"])["source"].tolist() + sources)
    seal(bundle)
    return {
        "precision": precision,
        "package_bytes": package_bytes,
        "precisions": table,
        "verification": _verification(agreement),
    }


def choose_precision(table: Sequence[Summary], settings: ExportSettings) -> str:
    if settings.precision != "auto":
        return settings.precision
    good_enough = [row for row in table if row["chrf_loss"] <= settings.max_chrf_loss]
    return min(good_enough, key=lambda row: row["bytes"])["precision"]


def _score(
    candidates: Sequence[Candidate],
    contract: TextContract,
    decoding: DecodingSettings,
    sources: list[str],
    references: list[str],
) -> list[Summary]:
    """Size against dev chrF. The first candidate is float32."""
    scores = []
    for candidate in candidates:
        translations = Translator(candidate.stepper(), contract, decoding).translate_many(sources)
        scores.append(round(chrf([each.text for each in translations], references), 2))
        log.info(
            "%s: %.2f MB, dev chrF %.2f", candidate.precision, candidate.bytes / 1e6, scores[-1]
        )
    return [
        {
            "precision": candidate.precision,
            "bytes": candidate.bytes,
            "chrf": score,
            "chrf_loss": round(scores[0] - score, 2),
        }
        for candidate, score in zip(candidates, scores, strict=True)
    ]


def _verification(agreement: Agreement) -> Summary:
    return {
        "sentences": agreement.sentences,
        "identical_translations": agreement.identical,
        "largest_logit_difference": round(agreement.largest_logit_difference, 4),
        "typical_logit_error": round(agreement.typical_logit_error, 5),
        "description": (
            "The saved packages were read back and run in pocketmt's NumPy interpreter, not in "
            "Apple's runtime. Against Keras with the same stored weights, they gave the same "
            f"translation for {agreement.identical} of {agreement.sentences} dev sentences, and no "
            f"compared logit differed by more than {agreement.largest_logit_difference:.2g}."
        ),
    }


@contextlib.contextmanager
def _converter_silenced() -> Iterator[None]:
    """coremltools draws progress bars, and warns of versions and platforms that do not matter."""
    logging.getLogger("coremltools").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
        yield
