"""The export stage: convert, choose a precision, check the saved packages, make the bundle."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pocketmt.config.release import DecodingSettings, ExportSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.decoding.stepper import Stepper
from pocketmt.evaluation.metrics import chrf
from pocketmt.export.agreement import Agreement, Disagreement, check_agreement, check_constants
from pocketmt.export.assembly import assemble
from pocketmt.export.golden import write_golden
from pocketmt.export.results import ExportResult, PrecisionResult, VerificationResult
from pocketmt.export.silence import converter_silenced
from pocketmt.export.word_embedding import write_word_embedding
from pocketmt.models.storage import load_model
from pocketmt.runtime.bundle import seal
from pocketmt.runtime.package_stepper import Overflow
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table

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
) -> ExportResult:
    """Write `out`/bundle. `train` is read only to keep its text out of the golden cases."""
    model, contract = load_model(model_folder), TextContract.load(text_file)
    rows = read_table(dev, ["source", "target"])
    sources, references = rows["source"].tolist(), rows["target"].tolist()
    bundle = out / "bundle"

    def dev_chrf(packages: Stepper) -> float:
        translations = Translator(packages, contract, decoding).translate_many(sources)
        return chrf([each.text for each in translations], references)

    def compare(candidate: Candidate) -> Agreement:
        for package, constants in candidate.constants.items():
            check_constants(package, constants)
        model.set_weights(candidate.weights)
        return check_agreement(
            candidate.stepper(),
            KerasStepper(model, normalised=False),
            contract.encode_pairs(sources, references)[0],
            lambda stepper, ids: Translator(stepper, contract, decoding).search(ids),
        )

    with tempfile.TemporaryDirectory(dir=out) as scratch:
        log.info("Converting the model to Core ML.")
        with converter_silenced():
            from pocketmt.export.candidates import PRECISIONS, save_candidates

            wanted = PRECISIONS if settings.precision == "auto" else ("float32", settings.precision)
            saved = save_candidates(model, wanted, settings.rows, (source, target), Path(scratch))

        table = _score_precisions(saved, dev_chrf, settings)
        chosen, agreement = _choose_and_check(saved, table, compare, settings)
        packages = (chosen.encoder, chosen.decoder)
        assemble(bundle, packages, chosen.precision, model, text_file, (source, target), decoding)
        package_bytes = chosen.bytes

    if settings.word_embedding:
        # `model` now holds compressed weights.
        write_word_embedding(bundle, contract, load_model(model_folder).embedding.table)
    trained = read_table(train, ["source", "target"])
    write_golden(bundle, trained["source"].tolist() + sources, trained["target"].tolist())
    seal(bundle)
    return {
        "precision": chosen.precision,
        "package_bytes": package_bytes,
        "precisions": table,
        "verification": _describe_agreement(agreement),
    }


def choose_precision(table: Sequence[PrecisionResult], settings: ExportSettings) -> str:
    """Return the configured precision, or for `auto` the smallest within `max_chrf_loss`."""
    if settings.precision != "auto":
        return settings.precision
    good_enough = [row for row in table if row["chrf_loss"] <= settings.max_chrf_loss]
    return min(good_enough, key=lambda row: row["bytes"])["precision"]


def _choose_and_check(
    candidates: Sequence[Candidate],
    table: list[PrecisionResult],
    compare: Callable[[Candidate], Agreement],
    settings: ExportSettings,
) -> tuple[Candidate, Agreement]:
    """Choose a precision and verify it. With `auto`, drop one that fails from `table` and retry."""
    while True:
        precision = choose_precision(table, settings)
        [chosen] = [candidate for candidate in candidates if candidate.precision == precision]
        log.info("Chose %s. Comparing the saved packages with Keras.", precision)
        try:
            return chosen, compare(chosen)
        except (Disagreement, Overflow):
            if settings.precision != "auto" or precision == "float32":
                raise
            log.warning("%s is ruled out: float16 arithmetic changes its results.", precision)
            table[:] = [row for row in table if row["precision"] != precision]


def _score_precisions(
    candidates: Sequence[Candidate],
    dev_chrf: Callable[[Stepper], float],
    settings: ExportSettings,
) -> list[PrecisionResult]:
    """Measure each candidate's size and dev chrF. The first must be float32."""
    table: list[PrecisionResult] = []
    for candidate in candidates:
        precision, size = candidate.precision, candidate.bytes
        try:
            score = round(dev_chrf(candidate.stepper()), 2)
        except Overflow:
            if settings.precision != "auto" or not table:
                raise
            log.warning("%s is ruled out: the model's values overflow float16.", precision)
            continue
        log.info("%s: %.2f MB, dev chrF %.2f", precision, size / 1e6, score)
        loss = round(table[0]["chrf"] - score, 2) if table else 0.0
        table.append({"precision": precision, "bytes": size, "chrf": score, "chrf_loss": loss})
    return table


def _describe_agreement(agreement: Agreement) -> VerificationResult:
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
