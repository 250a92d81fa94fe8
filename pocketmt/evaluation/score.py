"""The score stage: the headline figures, from the saved packages."""

from pathlib import Path

from pocketmt.evaluation.translations import translate_and_score
from pocketmt.runtime.translator import Translator
from pocketmt.store import Summary, read_table

_SAMPLES = 8


def score(bundle: Path, dev: Path, test: Path, language: str, out: Path) -> Summary:
    """Test is only reported. Dev is translated too, for the release gate."""
    translator = Translator.load(bundle)
    metrics = {
        name: translate_and_score(translator, read_table(pairs), language, out / f"{name}.parquet")
        for name, pairs in (("dev", dev), ("test", test))
    }
    translated = read_table(out / "test.parquet", ["source", "target", "translation"])
    samples = translated.sample(min(_SAMPLES, len(translated)), random_state=0)
    return {"metrics": metrics, "samples": samples.to_dict("records")}
