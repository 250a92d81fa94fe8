"""A model's scores beside its baselines, for the terminal, dashboard, report and model card."""

from collections.abc import Iterator, Sequence

from pocketmt.evaluation.results import Baseline, ComparedSet
from pocketmt.reports.tables import Table, markdown_table, markdown_text

_TITLES = {
    "domain": "The domain",
    "general": "General text",
    "held_out": "Held-out corpus text",
    "supplied": "The supplied test set",
}
_SCOPES = {
    "domain": "The model is adapted to a domain, and is scored first on held-out text of its kind.",
    "held_out": (
        "No domain was given, so the first scores are on text held out from the training corpus. "
        "Other kinds of text may score far lower."
    ),
    "supplied": (
        "No domain was given, so the first scores are on a test set that was supplied with the "
        "corpus. Other kinds of text may score far lower."
    ),
}


def set_title(scored: ComparedSet) -> str:
    """Say what kind of text a set is, or give the user's name for it."""
    return _TITLES.get(scored["kind"], scored["name"])


def scope_sentence(scoreboard: Sequence[ComparedSet]) -> str:
    """Say what the leading scores are scores of."""
    return _SCOPES[scoreboard[0]["kind"]]


def baselines_table(scored: ComparedSet) -> Table:
    """The model and its baselines on one set. One that covers only a part has its own model row."""
    total = scored["sentences"]
    rows = [_row("This model", total, scored["bleu"], scored["chrf"])]
    rows += [row for each in scored["baselines"] for row in _baseline_rows(each, total)]
    return Table((set_title(scored), "Sentences", "BLEU", "chrF", "Model's chrF lead (95%)"), rows)


def scoreboard_markdown(scoreboard: Sequence[ComparedSet]) -> str:
    """The scope sentence and a table for each set."""
    tables = (markdown_table(baselines_table(each)) for each in scoreboard)
    return "\n\n".join([markdown_text(scope_sentence(scoreboard)), *tables])


def _baseline_rows(baseline: Baseline, total: int) -> Iterator[tuple[str, ...]]:
    kind, scores = baseline["kind"], baseline["scores"]
    label = {
        "source": "The source unchanged",
        "release": f"Release {baseline['name']}",
        "before_adapting": "Before adapting",
        "system": baseline["name"],
    }[kind]
    if not scores:
        reason = "too few are in its file" if kind == "system" else "it trained on them"
        yield (label, "", "", "", f"not compared: {reason}")
        return
    count, is_part = scores["sentences"], scores["sentences"] < total
    if kind == "release" or is_part:
        label += ", on those in its file" if kind == "system" else ", on those it did not train on"
    lead = f"{scores['gain']:+.1f} ({scores['low']:+.1f} to {scores['high']:+.1f})"
    yield _row(label, count, scores["bleu"], scores["chrf"], lead)
    if is_part:
        yield _row("This model, on the same", count, scores["model_bleu"], scores["model_chrf"])


def _row(label: str, sentences: int, bleu: float, chrf: float, lead: str = "") -> tuple[str, ...]:
    return (label, f"{sentences:,}", f"{bleu:.1f}", f"{chrf:.1f}", lead)
