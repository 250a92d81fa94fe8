"""The experiment on labelled text in words and tables, for the terminal, page and dashboard."""

from pocketmt.classification.results import LabelledResult, TrialResult
from pocketmt.reports.tables import Table

HEADINGS = {
    "steps": "Cleaning steps, against no cleaning",
    "features": "Features, against counts",
    "top_words": "Only the most telling words, against all words",
}


def results_of(summary: LabelledResult, table: str) -> list[TrialResult]:
    """Select the trials of one table, named by a key of `HEADINGS`."""
    return [result for result in summary["results"] if result["table"] == table]


def by_model(results: list[TrialResult]) -> dict[str, list[TrialResult]]:
    """Group trials by `model_name`, keeping their order."""
    names = dict.fromkeys(map(model_name, results))
    return {name: [each for each in results if model_name(each) == name] for name in names}


def model_name(result: TrialResult) -> str:
    """Name the classifier, and its features unless those are what the trial varies."""
    name = result["classifier"][0].upper() + result["classifier"][1:]
    return name if result["table"] == "features" else f"{name} on {result['features']}"


def tables(summary: LabelledResult) -> dict[str, Table]:
    """Build a table for each kind of trial and each model, keyed by its heading."""
    return {
        f"{heading}: {model}": Table(
            ("Arm", "Accuracy", "Macro F1", "Gain", "Verdict"), list(map(_cells, results))
        )
        for table, heading in HEADINGS.items()
        for model, results in by_model(results_of(summary, table)).items()
    }


def _cells(result: TrialResult) -> tuple[str, ...]:
    scores = f"{result['accuracy']:.2f}", f"{result['macro_f1']:.2f}"
    return result["arm"], *scores, gain(result), result["verdict"]


def gain(result: TrialResult) -> str:
    """Format a gain with its margin, such as `+0.42 ± 0.30`; blank if nothing was compared."""
    low, high = result["gain_low"], result["gain_high"]
    if low is None or high is None:
        return ""
    return f"{result['gain']:+.2f} ± {(high - low) / 2:.2f}"


def conclusions(summary: LabelledResult) -> list[str]:
    """Summarise which steps helped or hurt, feature selection, and the best accuracy."""
    steps = by_model(results_of(summary, "steps"))
    best = max(summary["results"], key=lambda result: result["accuracy"])
    cleaning = f" with {best['arm']}" if best["arm"] in summary["effects"] else ""
    commonest = 100 * max(summary["labels"].values()) / summary["rows"]
    return [
        *(_describe_steps(model, results) for model, results in steps.items()),
        *_describe_top_words(summary),
        f"The highest accuracy is {best['accuracy']:.1f}%, from {best['classifier']} on "
        f"{best['features']}{cleaning}. Always giving the commonest label scores {commonest:.1f}%.",
    ]


def _describe_steps(model: str, results: list[TrialResult]) -> str:
    def named(verdict: str) -> str:
        found = [f"{r['arm']} ({r['gain']:+.1f})" for r in results if r["verdict"] == verdict]
        return f" {verdict.capitalize()}: {', '.join(found)}." if found else ""

    verdicts = named("helps") + named("hurts") or " No step is shown to help or to hurt."
    return f"{model} scores {results[0]['accuracy']:.1f}% with no cleaning.{verdicts}"


def _describe_top_words(summary: LabelledResult) -> list[str]:
    """Describe feature selection for the better of the two models."""
    baselines = [each for each in results_of(summary, "steps") if each["verdict"] == "baseline"]
    best = max(baselines, key=lambda result: result["accuracy"])
    results = by_model(results_of(summary, "top_words")).get(model_name(best), [])
    scores = ", ".join(f"{each['accuracy']:.1f}% with the {each['arm']}" for each in results)
    sentence = (
        f"Of {summary['vocabulary']:,} different words, {best['classifier']} scores {scores} "
        f"and {best['accuracy']:.1f}% with all."
    )
    return [sentence] if results else []
