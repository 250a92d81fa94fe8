"""Suggested next steps for the run report, each triggered by a weak result."""

from collections.abc import Iterator
from dataclasses import dataclass

from pocketmt.evaluation.results import Scores
from pocketmt.reports.run.record import RunRecord
from pocketmt.reports.run.wording import CHECKS, TYPING

GOOD_PASS_RATE = 0.95
GOOD_SHARE_KEPT = 0.9
_MANY_SEARCH_ERRORS = 0.1
_WIDE_GAP = 5.0  # in chrF
_FEWEST_SENTENCES = 20

_DEFAULT_ACTION = "Raise `augmentation.protected`, or train for longer."
_ACTIONS = {
    "language": "Add more pairs: the detector knows only the corpus's words.",
    "negation": "Add negated pairs, and put those that matter most in `release.must_keep`.",
    "no_loops": "Train for longer, or lower `decoding.alpha`.",
    "no_empty_output": "Look for untranslated rows in the data quality report.",
}


@dataclass(frozen=True)
class Advice:
    """A weakness that the run shows, and what to do about it."""

    finding: str
    action: str
    """Backquotes mark a setting or a command, so it must never contain the user's text."""
    section: str
    """The id of the report section that has the evidence."""


def advice(run: RunRecord) -> list[Advice]:
    """Apply every rule to a finished retraining run. The list is empty if none fires."""
    rules = (_starter, _errors, _behaviour, _typing, _weak_groups, _other_sets, _lengths)
    return [each for rule in rules for each in rule(run)]


def _starter(run: RunRecord) -> Iterator[Advice]:
    if run["settings"]["corpus"]["paths"] == ["starter"]:
        yield Advice(
            "The starter corpus is generated from a small grammar, so these scores say nothing "
            "about real text.",
            "Train on real text with `pocketmt run --corpus tatoeba`, or on your own.",
            "scores",
        )


def _errors(run: RunRecord) -> Iterator[Advice]:
    share, training = run["evaluation"]["errors"]["search_share"], run["training"]
    if share is None:
        return
    if share >= _MANY_SEARCH_ERRORS:
        yield Advice(
            f"{share:.1%} of the misses on dev are search errors.",
            "A wider beam may help: raise `decoding.max_slowdown`, or set `decoding.beam`.",
            "search",
        )
    if share >= 0.5:
        return
    finding = f"{1 - share:.1%} of the misses on dev are model errors, which no beam would fix"
    if training["best_step"] < training["steps"]:
        yield Advice(
            f"{finding}, and dev loss was lowest at step {training['best_step']:,} of "
            f"{training['steps']:,}.",
            "More steps will not help either: add data, or raise `model.dropout`.",
            "training",
        )
    else:
        yield Advice(
            f"{finding}, and dev loss was lowest at the very end of training.",
            "Train for longer with `training.steps`, or use a larger `preset`.",
            "training",
        )


def _behaviour(run: RunRecord) -> Iterator[Advice]:
    for name, check in run["behaviour"].items():
        if check["pass_rate"] is not None and check["pass_rate"] < GOOD_PASS_RATE:
            finding = (
                f"“{CHECKS[name]}” holds in only {check['passed']:,} of {check['cases']:,} cases."
            )
            yield Advice(finding, _ACTIONS.get(name, _DEFAULT_ACTION), "behaviour")


def _typing(run: RunRecord) -> Iterator[Advice]:
    findings = [
        f"Text {TYPING[style]} keeps only {found['kept']:.1%} of its chrF."
        for style, found in run["typing"].items()
        if found["kept"] is not None and found["kept"] < GOOD_SHARE_KEPT
    ]
    if findings:
        yield Advice(
            " ".join(findings), "Raise `augmentation.phone`, or train for longer.", "behaviour"
        )


def _weak_groups(run: RunRecord) -> Iterator[Advice]:
    whole, analysis = run["metrics"]["test"], run["analysis"]
    groupings = (
        (analysis["by_length"], "of", "Add pairs of the length that it does worst on."),
        (analysis["by_unknown_words"], "with", "Add pairs that cover your subject's vocabulary."),
        (
            analysis["by_corpus"],
            "from",
            "Check the weakest file's pairs; if they are correct, add more like them.",
        ),
    )
    for groups, joiner, action in groupings:
        weak = [each for each in groups.items() if _far_below(each[1], whole)]
        if weak:
            name, scores = min(weak, key=lambda each: each[1]["chrf"])
            finding = f"Test sentences {joiner} {name} score {_against(scores, whole)} overall."
            yield Advice(finding, action, "breakdown")


def _other_sets(run: RunRecord) -> Iterator[Advice]:
    test = run["metrics"]["test"]
    for name, scores in run["test_sets"].items():
        if "chrf" in scores and _far_below(scores, test):
            yield Advice(
                f"The set {name} scores {_against(scores, test)} on test.",
                "If your users write like that, add pairs of its kind to the corpus.",
                "scores",
            )


def _lengths(run: RunRecord) -> Iterator[Advice]:
    test = run["metrics"]["test"]
    if test["split"] > test["sentences"] / 100:
        yield Advice(
            f"{test['split']:,} test sentences were too long, and were translated in parts.",
            "Raise `text.max_length`.",
            "scores",
        )


def _far_below(scores: Scores, whole: Scores) -> bool:
    return (
        scores["sentences"] >= _FEWEST_SENTENCES
        and scores["chrf"] <= whole["chrf"] - _WIDE_GAP
        and scores["chrf_interval"][1] < whole["chrf_interval"][0]
    )


def _against(scores: Scores, whole: Scores) -> str:
    return f"{scores['chrf']:.1f} chrF, against {whole['chrf']:.1f}"
