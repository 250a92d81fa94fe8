"""The export stage: convert, choose a precision, check the saved packages, make the bundle."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pocketmt.config.release import DecodingSettings, ExportSettings, Precision
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.evaluation.calibration import calibrate
from pocketmt.evaluation.evaluate import ADAPTED_SENTENCES, CHOICE_SENTENCES
from pocketmt.evaluation.metrics import SentenceStats, chrf_stats
from pocketmt.evaluation.training_text import TrainingText
from pocketmt.evaluation.translations import stable_sample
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
from pocketmt.system.process import return_freed_memory
from pocketmt.text.masking import twin_digests

if TYPE_CHECKING:
    from pocketmt.export.candidates import Candidate

log = logging.getLogger(__name__)

_LARGE_MODEL = 20_000_000


def export(
    model_folder: Path,
    text_file: Path,
    trained: TrainingText,
    dev: Path,
    source: str,
    target: str,
    decoding: DecodingSettings,
    settings: ExportSettings,
    out: Path,
    general: Precision | None = None,
    glossary: Mapping[str, str] = {},
) -> ExportResult:
    """Write `out`/bundle. `trained` is read only to keep that text out of the golden cases.

    For an adapted model, `general` is the precision that was chosen before adapting.
    """
    model, contract = load_model(model_folder), TextContract.load(text_file)
    whole = read_table(dev, ["source", "target"])
    rows = stable_sample(whole, ADAPTED_SENTENCES if general else CHOICE_SENTENCES)
    sources, references = rows["source"].tolist(), rows["target"].tolist()
    bundle = out / "bundle"

    # Keras is several times quicker than the interpreter, which would take hours on a large model.
    quick = KerasStepper(model) if model.count_params() > _LARGE_MODEL else None

    def dev_chrf(candidate: Candidate) -> SentenceStats:
        if quick:
            model.set_weights(candidate.weights)
        translations = Translator(quick or candidate.stepper(), contract, decoding).translate_many(
            sources
        )
        return chrf_stats([each.text for each in translations], references)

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
            if general and settings.precision == "auto":
                wanted = PRECISIONS[: PRECISIONS.index(general) + 1]
            saved = save_candidates(model, wanted, settings.rows, (source, target), Path(scratch))
        if quick:
            # The converter's graphs are cycles that hold several copies of the weights.
            return_freed_memory()

        scores = _PrecisionScores(saved, dev_chrf, settings)
        chosen, agreement = _choose_and_check(scores, compare, settings, adapted=bool(general))
        packages = (chosen.encoder, chosen.decoder)
        # `model` now holds the chosen packages' weights, and is quicker than they are.
        as_shipped = Translator(KerasStepper(model), contract, decoding)
        shipped = contract.changed(confidence=calibrate(as_shipped, whole, settings.min_confidence))
        shipped = shipped.with_glossary(glossary)
        assemble(bundle, packages, chosen.precision, model, shipped, (source, target), decoding)
        package_bytes, table = chosen.bytes, scores.table()

    if settings.word_embedding:
        write_word_embedding(bundle, contract, load_model(model_folder).embedding.table)
    corpus = np.concatenate([trained.twins(), twin_digests(whole.source)[0]])
    # A word that is common in a sample of the targets is common in all of them.
    write_golden(bundle, corpus, trained.targets())
    seal(bundle)
    return {
        "precision": chosen.precision,
        "package_bytes": package_bytes,
        "precisions": table,
        "sentences": len(rows),
        "verification": _describe_agreement(agreement),
    }


def choose_precision(table: Sequence[PrecisionResult], settings: ExportSettings) -> str:
    """Return the configured precision, or for `auto` the smallest within `max_chrf_loss`."""
    if settings.precision != "auto":
        return settings.precision
    good_enough = [row for row in table if row["chrf_loss"] <= settings.max_chrf_loss]
    return min(good_enough, key=lambda row: row["bytes"])["precision"]


class _PrecisionScores:
    """The dev chrF of each candidate that is asked for. The first candidate must be float32."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        dev_chrf: Callable[[Candidate], SentenceStats],
        settings: ExportSettings,
    ) -> None:
        self.candidates: dict[str, Candidate] = {each.precision: each for each in candidates}
        """Those that are not ruled out, widest first."""
        self._dev_chrf, self._settings = dev_chrf, settings
        self._stats: dict[str, SentenceStats] = {}
        self._measure("float32")

    def smallest_good_enough(self) -> str:
        """Score every candidate, and apply `choose_precision`."""
        for precision in list(self.candidates):
            self._measure(precision)
        return choose_precision(self.table(), self._settings)

    def smallest_not_clearly_worse(self) -> str:
        """Score from the smallest up, and stop at one whose loss may be within the limit.

        A small sample's noise must not double the size of the packages from one week to the next.
        """
        for precision in reversed(list(self.candidates)[1:]):
            if stats := self._measure(precision):
                loss = self._stats["float32"].gain_over(stats)
                if loss.low <= self._settings.max_chrf_loss:
                    return precision
        return "float32"

    def table(self) -> list[PrecisionResult]:
        """The size and score of those that were scored and are not ruled out."""
        scores = {name: round(stats.score, 2) for name, stats in self._stats.items()}
        return [
            {
                "precision": name,
                "bytes": candidate.bytes,
                "chrf": scores[name],
                "chrf_loss": round(scores["float32"] - scores[name], 2),
            }
            for name, candidate in self.candidates.items()
            if name in scores
        ]

    def _measure(self, precision: str) -> SentenceStats | None:
        if precision not in self._stats:
            candidate = self.candidates[precision]
            try:
                stats = self._stats[precision] = self._dev_chrf(candidate)
            except Overflow:
                if self._settings.precision != "auto" or precision == "float32":
                    raise
                log.warning("%s is ruled out: the model's values overflow float16.", precision)
                del self.candidates[precision]
                return None
            log.info("%s: %.2f MB, dev chrF %.2f", precision, candidate.bytes / 1e6, stats.score)
        return self._stats[precision]


def _choose_and_check(
    scores: _PrecisionScores,
    compare: Callable[[Candidate], Agreement],
    settings: ExportSettings,
    adapted: bool,
) -> tuple[Candidate, Agreement]:
    """Choose a precision and verify it. With `auto`, rule out one that fails, and choose again."""
    auto = settings.precision == "auto"
    choose = scores.smallest_not_clearly_worse if auto and adapted else scores.smallest_good_enough
    while True:
        chosen = scores.candidates[precision := choose()]
        log.info("Chose %s. Comparing the saved packages with Keras.", precision)
        try:
            return chosen, compare(chosen)
        except (Disagreement, Overflow):
            if not auto or precision == "float32":
                raise
            log.warning("%s is ruled out: float16 arithmetic changes its results.", precision)
            del scores.candidates[precision]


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
