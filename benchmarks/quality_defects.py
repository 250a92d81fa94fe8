"""Plant defects in Tatoeba, and count how many are flagged. Exits 1 if a target is missed.

    python benchmarks/quality_defects.py [SEED]

The checks were tuned on seeds 1 and 2024; the published figures use the default.
"""

import gzip
import json
import random
import sys

import numpy as np
import pandas as pd
from reference_data import Pair, corpora, tatoeba

from pocketmt.config.data import ValidationSettings
from pocketmt.quality.scoring import Scored, raise_flags, score_rows

SHARE = 0.02
# Garbling comes first: it needs the rows that have accents.
KINDS = ("garbled", "misaligned", "untranslated", "swapped", "wrong_language", "markup")
MARKUP = ("<p>{}</p>", "<b>{}</b>", "{}<br>", '<a href="/x">{}</a>', "&nbsp;{}", "[i]{}[/i]")


def foreign_sentences() -> list[str]:
    """The translated strings of an app, of three words or more, in neither Spanish nor English."""
    with gzip.open(corpora() / "formats/Localizable.xcstrings.gz") as file:
        entries = json.load(file)["strings"].values()
    found = set()
    for entry in entries:
        texts = {
            language: unit["stringUnit"]["value"]
            for language, unit in entry.get("localizations", {}).items()
            if "stringUnit" in unit
        }
        ours = {text for language, text in texts.items() if language[:2] in ("en", "es")}
        found |= {text for text in set(texts.values()) - ours if len(text.split()) >= 3}
    # A placeholder would give the row away.
    return sorted(text for text in found if "%" not in text)


def garble(text: str, rng: random.Random) -> str:
    if rng.random() < 0.25:
        return text.encode("cp1252", "replace").decode("utf-8", "replace")
    return text.encode().decode(rng.choice(["cp1252", "latin-1", "mac-roman"]), "replace")


def plant(pairs: list[Pair], rng: random.Random) -> tuple[list[Pair], np.ndarray]:
    planted, kinds, foreign = list(pairs), np.full(len(pairs), "", object), foreign_sentences()
    for kind in KINDS:
        free = [
            row
            for row, (source, _) in enumerate(pairs)
            if not kinds[row] and not (kind == "garbled" and source.isascii())
        ]
        for row in rng.sample(free, round(SHARE * len(pairs))):
            sides, side = list(pairs[row]), rng.randrange(2)
            match kind:
                case "garbled":
                    sides[0] = garble(sides[0], rng)
                case "misaligned":
                    sides[1] = rng.choice(pairs)[1]
                case "untranslated":
                    sides[side] = sides[1 - side]
                case "swapped":
                    sides.reverse()
                case "wrong_language":
                    sides[side] = rng.choice(foreign)
                case "markup":
                    sides[side] = rng.choice(MARKUP).format(sides[side])
            planted[row], kinds[row] = (sides[0], sides[1]), kind
    return planted, kinds


def score(pairs: list[Pair]) -> Scored:
    rows = pd.DataFrame(pairs, columns=["source", "target"]).assign(file="")
    return score_rows(rows, "es", "en")


def defects_are_found(pairs: list[Pair], rng: random.Random) -> bool:
    planted, kinds = plant(pairs, rng)
    flags = raise_flags(score(planted).scores, ValidationSettings())
    flagged = flags.drop(columns="duplicate").any(axis=1)
    print("| Planted | Rows | Flagged | By the check of that name |\n| --- | --- | --- | --- |")
    for kind in KINDS:
        rows = kinds == kind
        shares = f"{flagged[rows].mean():.1%} | {flags[kind][rows].mean():.1%}"
        print(f"| {kind} | {rows.sum():,} | {shares} |")
    untouched = kinds == ""
    print(f"| nothing | {untouched.sum():,} | {flagged[untouched].mean():.2%} | |")
    recall = min(flagged[kinds == kind].mean() for kind in KINDS)
    return bool(recall >= 0.9 and flagged[untouched].mean() <= 0.02)


def slips_are_found(pairs: list[Pair], rng: random.Random) -> bool:
    """Tatoeba is sorted, so neighbours are alike: the hard case."""
    sources, targets = zip(*pairs, strict=True)
    found = True
    for _ in range(3):
        lost = rng.randrange(len(pairs) * 2 // 5, len(pairs) * 4 // 5)
        slipped = list(zip(sources[:-1], targets[:lost] + targets[lost + 1 :], strict=True))
        starts = [shift.start for shift in score(slipped).shifts]
        print(f"Target {lost:,} removed: out of step from {starts}")
        found &= len(starts) == 1 and abs(starts[0] - lost) <= 5
    return found


if __name__ == "__main__":
    rng, pairs = random.Random(int(sys.argv[1]) if sys.argv[1:] else 3), tatoeba()
    sys.exit(not all([defects_are_found(pairs, rng), slips_are_found(pairs, rng)]))
