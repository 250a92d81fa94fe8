"""Sentences and tables about an ablation, shared by the terminal, the dashboard and the reports."""

from pocketmt.reports.html import percent
from pocketmt.reports.tables import Table
from pocketmt.storage.files import Summary


def cleaning_sentence(ablation: Summary) -> str:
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


def trained_arms(ablation: Summary) -> list[Summary]:
    """The best first."""
    trained = (arm for arm in ablation["arms"] if arm["gain"] is not None)
    return sorted(trained, key=lambda arm: -arm["gain"])


def ablation_table(ablation: Summary) -> Table:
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


def untried_sentences(ablation: Summary) -> list[str]:
    """What the experiment has no verdict on, and why."""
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
