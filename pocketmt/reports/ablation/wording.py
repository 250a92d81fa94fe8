"""Sentences and tables about an ablation, shared by the terminal, the dashboard and the reports."""

from pocketmt.ablation.results import AblationResult, ArmResult
from pocketmt.reports.html import percent
from pocketmt.reports.tables import Table


def cleaning_sentence(ablation: AblationResult) -> str:
    """Say which steps were adopted or forced, and whether the verdict was reused."""
    won = [step for step in ablation["chosen"] if step not in ablation["forced"]]
    sentences = []
    if won:
        sentences.append(f"The evidence supports {', '.join(won)}.")
    elif ablation["arms"]:
        sentences.append("No step that can be released was shown to help, so none is adopted.")
    if ablation["forced"]:
        sentences.append(f"ablation.force applies {', '.join(ablation['forced'])}.")
    if ablation["reused_from"]:
        sentences.append(
            f"This verdict is from {ablation['reused_from']}; the corpus has not drifted since."
        )
    return " ".join(sentences)


def trained_arms(ablation: AblationResult) -> list[ArmResult]:
    """List the arms that were trained, highest gain first."""
    trained = (arm for arm in ablation["arms"] if arm["gain"] is not None)
    return sorted(trained, key=lambda arm: -(arm["gain"] or 0))


def ablation_table(ablation: AblationResult) -> Table:
    """Tabulate the baseline and each trained arm, with its gain and verdict."""
    rows = [
        (
            arm["arm"],
            "" if arm["share_changed"] is None else percent(arm["share_changed"]),
            f"{arm['chrf']:.1f}",
            f"{arm['gain']:+.1f} ({arm['low']:+.1f} to {arm['high']:+.1f})",
            f"{arm['detectable']:.1f}",
            arm["verdict"],
        )
        for arm in trained_arms(ablation)
    ]
    if baseline := ablation["baseline"]:
        rows.insert(0, ("baseline", "", f"{baseline['chrf']:.1f}", "", "", ""))
    header = ("Arm", "Rows changed", "Dev chrF", "Gain (95% interval)", "Could see", "Verdict")
    return Table(header, rows)


def untried_sentences(ablation: AblationResult) -> list[str]:
    """Say which arms and steps have no verdict, and why."""
    small = [arm for arm in ablation["arms"] if arm["verdict"] == "changes too little"]
    some = [f"{a['arm']} ({percent(a['share_changed'])})" for a in small if a["share_changed"]]
    lists = {
        "Not trained, since they change too few rows": some,
        "Not trained, since they change nothing": [
            a["arm"] for a in small if not a["share_changed"]
        ],
        "No arm had these steps": ablation["not_tried"],
    }
    return [f"{why}: {', '.join(names)}." for why, names in lists.items() if names]
