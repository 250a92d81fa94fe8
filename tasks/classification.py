"""The experiment on labelled text: one task reads the file, and one cross-validates."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.classification.results import ClassificationResult, LabelledFileResult
from pocketmt.config.data import CorpusSettings
from tasks.caching import cached_stage


@cached_stage("openpyxl", "beautifulsoup4", "py3langid")
def read_labelled(
    file: Path,
    name: str,
    columns: Sequence[str],
    language: str | None,
    settings: CorpusSettings,
    out: Path,
) -> LabelledFileResult:
    """Read texts and their labels. Results name the file, so `name` is part of the key."""
    from pocketmt.classification.cells import Columns
    from pocketmt.classification.reading import read_labelled

    return read_labelled(file, Columns(*columns), language, settings, out)


@cached_stage("scikit-learn", "scipy", "nltk", "simplemma", "ftfy", "regex")
def classify(
    labelled: Path,
    language: str,
    arms: Sequence[Sequence[str]] | None,
    vectors: Path | None,
    out: Path,
) -> ClassificationResult:
    """Cross-validate classifiers under each cleaning, and with each kind of features."""
    from pocketmt.classification.experiment import classify

    return classify(labelled, language, arms, vectors, out)
