"""Sentences and tables about a run, shared by the terminal, the dashboard and the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketmt.store import Summary


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def verdict_sentence(release: Summary) -> str:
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


def comparison_sentence(comparison: Summary) -> str:
    return (
        f"Dev chrF against release {comparison['version']}: {comparison['gain']:+.2f} "
        f"(95% interval {comparison['low']:+.2f} to {comparison['high']:+.2f}), "
        f"on {comparison['sentences']:,} sentences that neither trained on."
    )


def cleaning_sentence(ablation: Summary) -> str:
    if ablation["chosen"]:
        return f"Training uses: {', '.join(ablation['chosen'])}."
    return "No step that can be released was shown to help, so the text is left as it is."


def ablation_table(ablation: Summary) -> Table:
    def gain(arm: Summary) -> str:
        if arm["verdict"] == "baseline":
            return ""
        return f"{arm['gain']:+.2f} ({arm['gain_low']:+.2f} to {arm['gain_high']:+.2f})"

    rows = [
        (arm["arm"], f"{arm['rows_touched']:,}", f"{arm['chrf']:.2f}", gain(arm), arm["verdict"])
        for arm in ablation["arms"]
    ]
    return Table(("Step", "Rows touched", "Dev chrF", "Gain (95% interval)", "Verdict"), rows)


def scores_table(metrics: Summary) -> Table:
    def figure(scores: Summary, name: str) -> str:
        low, high = scores[f"{name}_interval"]
        return f"{scores[name]:.1f} ({low:.1f} to {high:.1f})"

    rows = [
        (name, f"{scores['sentences']:,}", figure(scores, "bleu"), figure(scores, "chrf"))
        for name, scores in metrics.items()
    ]
    return Table(("Set", "Sentences", "BLEU (95% interval)", "chrF (95% interval)"), rows)


def precision_table(export: Summary) -> Table:
    rows = [
        (
            row["precision"] + (" (chosen)" if row["precision"] == export["precision"] else ""),
            f"{row['bytes'] / 1e6:.2f} MB",
            f"{row['chrf']:.2f}",
            f"{row['chrf_loss']:.2f}",
        )
        for row in export["precisions"]
    ]
    return Table(("Weights", "Both packages", "Dev chrF", "Lost against float32"), rows)


def samples_table(samples: list[Summary]) -> Table:
    rows = [(each["source"], each["translation"], each["target"]) for each in samples]
    return Table(("Source", "Translation", "Reference"), rows)


def stages_table(stages: Summary) -> Table:
    rows = [(name, each["status"], f"{each['seconds']:.0f}") for name, each in stages.items()]
    return Table(("Stage", "Status", "Seconds"), rows)
