"""Sentences and tables about a run, shared by the terminal, the dashboard and the report."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from pocketmt.evaluation.results import (
    CheckResult,
    CoveragePoint,
    EmptySet,
    EvaluationResult,
    Gain,
    NamedSetScores,
    Sample,
    Scores,
    SetScores,
    TrialResult,
)
from pocketmt.export.results import ExportResult
from pocketmt.release.results import ComparisonResult, ReleaseResult, VerdictResult
from pocketmt.reports.tables import Table
from pocketmt.training.results import TrainingResult

CHECKS = {
    "numbers": "Numbers keep their value and place",
    "names": "Names are kept in place",
    "urls": "URLs are kept in place",
    "addresses": "E-mail addresses and @names are kept in place",
    "emoji": "Emoji are kept in place",
    "placeholders": "Format placeholders are kept in place",
    "placement": "Two items keep their roles",
    "glossary": "Glossary terms come out as listed, in place",
    "markup": "Tags stay around their word",
    "frames": "Bullets and quotation marks change no word",
    "language": "Text in the target language is marked",
    "negation": "Negation survives",
    "no_loops": "No loops",
    "no_empty_output": "No empty or untranslated output",
}
TYPING = {"capitals": "in ALL CAPITALS", "phone": "in lower case, without accents or end marks"}


def verdict_sentence(release: ReleaseResult) -> str:
    """Say what became of the run's candidate, and which release is current."""
    version, current = release["version"], release["current"]
    stays = f"Release {current} stays current." if current else "No release is current."
    match release["status"]:
        case "current" if release["changed"]:
            return f"Release {version} passed the gate and is now current."
        case "current":
            return f"Nothing changed: release {version} stays current."
        case "withdrawn":
            return f"These inputs give release {version}, which was withdrawn. {stays}"
    if release["reasons"]:
        return f"Release {version} was rejected. {' '.join(release['reasons'])} {stays}"
    return (
        f"Release {version} passed the gate, but the project is held after a rollback. {stays} "
        f"`pocketmt releases promote {version}` ends the hold."
    )


def comparison_sentence(comparison: ComparisonResult, general: bool = False) -> str:
    """Describe one chrF difference from another release, or from the model before adapting."""
    dev_set, version = comparison["dev_set"], comparison["version"]
    measure = f"On the dev set of release {dev_set}, chrF" if dev_set else "Dev chrF"
    rival = f"release {version}" if version else "the model before adapting"
    return (
        f"{'General dev chrF' if general else measure} against {rival}: {comparison['gain']:+.2f} "
        f"(95% interval {comparison['low']:+.2f} to {comparison['high']:+.2f}), "
        f"on {comparison['sentences']:,} sentences that neither trained on."
    )


def comparison_sentences(verdict: VerdictResult) -> Iterator[str]:
    """Describe the gate's comparisons: all on this dev set, and the worst on other ones."""
    yield from map(comparison_sentence, verdict["comparisons"])
    if before := verdict["before_adapting"]:
        yield comparison_sentence(before)
    if general := verdict["general"]:
        worst = comparison_sentence(min(general, key=lambda each: each["gain"]), general=True)
        yield worst + (f" That is the worst of {len(general)} comparisons." if general[1:] else "")
    if earlier := verdict["earlier_sets"]:
        worst = comparison_sentence(min(earlier, key=lambda each: each["gain"]))
        others = f" That is the worst of {len(earlier)} earlier sets." if earlier[1:] else ""
        yield worst + others
    if verdict["new_subject"]:
        yield "It begins a new subject, so the dev sets of earlier releases no longer count."


def history_sentence(dev_set: int, sentences: int) -> str:
    """Say which sentences all the releases of a project's history were scored on."""
    return (
        f"chrF is on the same {sentences:,} sentences for every release: those of release "
        f"{dev_set}'s dev set that none of them trained on."
    )


def format_score(scores: Scores, metric: Literal["bleu", "chrf"]) -> str:
    """A score with its interval, such as `41.2 (40.1 to 42.3)`."""
    low, high = scores["bleu_interval"] if metric == "bleu" else scores["chrf_interval"]
    return f"{scores[metric]:.1f} ({low:.1f} to {high:.1f})"


def format_gain(gain: Gain) -> str:
    """A signed gain with its interval, such as `+0.52 (-0.10 to +1.13)`."""
    return f"{gain['gain']:+.2f} ({gain['low']:+.2f} to {gain['high']:+.2f})"


def scores_table(metrics: Mapping[str, SetScores | EmptySet]) -> Table:
    """A row per set, and a second if it has several references. Empty sets are left out."""
    rows: list[tuple[str, Scores]] = []
    for name, scores in metrics.items():
        if "chrf" in scores:
            rows.append((name, scores))
            if several := scores["several_references"]:
                rows.append((f"{name}, all refs", several))
    return groups_table("Set", rows)


def groups_table(heading: str, groups: Iterable[tuple[str, Scores]]) -> Table:
    """A row of scores for each named group of sentences."""
    rows = [
        (
            name,
            f"{scores['sentences']:,}",
            format_score(scores, "bleu"),
            format_score(scores, "chrf"),
            f"{scores['exact_match']:.1%}",
        )
        for name, scores in groups
    ]
    header = (heading, "Sentences", "BLEU (95% interval)", "chrF (95% interval)", "Exact")
    return Table(header, rows)


def left_out_sentences(
    test_sets: Mapping[str, NamedSetScores | EmptySet], twins_kept: bool = False
) -> Iterator[str]:
    """Say how many rows of each named set were twins of training pairs, or were not pairs."""
    fate = "scored anyway" if twins_kept else "left out"
    for name, each in test_sets.items():
        if twins := each["twins"]:
            rest = "" if each["sentences"] else " That leaves nothing to score."
            yield f"Pairs of {name} with a twin in the training data, {fate}: {twins:,}.{rest}"
        if each["unusable"]:
            yield f"Rows of {name} that are not pairs, left out: {each['unusable']:,}."


def search_sentence(evaluation: EvaluationResult) -> str:
    """Say which search the bundle uses, and what it gains over greedy search."""
    decoding, gains = evaluation["decoding"], evaluation["beam_over_greedy"]
    if gains:
        return (
            f"The bundle searches with beam {decoding['beam']} and α {decoding['alpha']:g}. Its "
            f"chrF against greedy search is {format_gain(gains['dev'])} on "
            f"{gains['dev']['sentences']:,} dev sentences, and {format_gain(gains['test'])} on "
            f"{gains['test']['sentences']:,} of test, which had no part in the choice."
        )
    if len(evaluation["trials"]) == 1:
        return "The bundle searches greedily, as set by decoding.beam."
    return "The bundle searches greedily: no beam within the budget was shown to be better on dev."


def errors_sentence(evaluation: EvaluationResult) -> str:
    """Say how the misses on dev divide into search errors and model errors."""
    errors = evaluation["errors"]
    if errors["search_share"] is None:
        return "No dev translation that could be scored differs from its reference."
    return (
        f"{errors['search'] + errors['model']:,} dev translations match no reference. Of those, "
        f"{errors['search']:,} ({errors['search_share']:.1%}) are search errors, where the model "
        f"scores a reference above its output, and {errors['model']:,} are model errors."
    )


def trials_table(evaluation: EvaluationResult) -> Table:
    """The chrF and cost of each beam width and alpha that was tried."""

    def note(trial: TrialResult) -> str:
        if evaluation["decoding"].items() <= trial.items():
            return "chosen"
        return "" if trial["within_budget"] else "over the budget"

    rows = [
        (
            *((str(each["beam"]), f"{each['alpha']:g}") if each["beam"] > 1 else ("greedy", "")),
            f"{each['chrf']:.2f}",
            format_gain(each) if each["beam"] > 1 else "",
            f"{each['calls']:.1f} (×{each['slowdown']:.2f})",
            f"{each['milliseconds']:.1f}",
            note(each),
        )
        for each in evaluation["trials"]
    ]
    header = ("Beam", "α", "Dev chrF", "Over greedy (95% interval)", "Decoder calls", "ms", "")
    return Table(header, rows)


def behaviour_table(behaviour: Mapping[str, CheckResult]) -> Table:
    """The pass rate of each behaviour check, or why it was skipped."""
    rows = [
        (
            CHECKS[name],
            f"{each['passed']:,} of {each['cases']:,}" if each["cases"] else each["skipped"] or "",
            f"{each['pass_rate']:.1%}" if each["cases"] else "",
        )
        for name, each in behaviour.items()
    ]
    return Table(("Check", "Passed", "Rate"), rows)


def reliable_sentence(reliable: CoveragePoint | None) -> str:
    """Say how many test translations an app would show, and how good they are."""
    if not reliable:
        return "No test translation is marked reliable."
    return (
        f"{reliable['shown']:.0%} of the test translations are marked reliable, and those score "
        f"{reliable['chrf']:.1f} chrF."
    )


def training_sentence(training: TrainingResult) -> str:
    """Say how long training ran, and which checkpoint was kept."""
    return (
        f"{training['steps']:,} steps, {training['epochs']} epochs. The weights of step "
        f"{training['best_step']:,} are kept, with a dev loss of {training['dev_loss']:.3f}."
    )


def precision_table(export: ExportResult) -> Table:
    """The size and dev chrF of the packages at each weight precision."""
    rows = [
        (
            row["precision"] + (" (chosen)" if row["precision"] == export["precision"] else ""),
            f"{row['bytes'] / 1e6:.2f} MB",
            f"{row['chrf']:.2f}",
            f"{row['chrf_loss']:.2f}",
        )
        for row in export["precisions"]
    ]
    measure = f"chrF on {export['sentences']:,} of dev" if "sentences" in export else "Dev chrF"
    return Table(("Weights", "Both packages", measure, "Lost against float32"), rows)


def samples_table(samples: list[Sample]) -> Table:
    """Source sentences beside their translations and references."""
    rows = [(each["source"], each["translation"], each["target"]) for each in samples]
    return Table(("Source", "Translation", "Reference"), rows)
