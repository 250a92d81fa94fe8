"""The flags that a row can get, with the text that explains each in the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """One row check: its title, what its flag means, and how to fix the data (`cure`)."""

    title: str
    meaning: str
    cure: str
    warn_above: float = 0.01
    """The share of rows above which the built-in suite warns."""
    is_fault: bool = True
    """If not, the flag blocks no corpus, and keeps no row out of dev and test."""


CHECKS = {
    "misaligned": Check(
        "Misaligned",
        "The two sides do not seem to say the same thing.",
        "Look for a column that was sorted alone, or a file that gained or lost lines.",
        warn_above=0.03,
    ),
    "untranslated": Check(
        "Untranslated",
        "One side is a copy of the other.",
        "Translate these rows, or leave them out of the export.",
    ),
    "swapped": Check(
        "Swapped sides",
        "Each side is in the other's language.",
        "Swap them back; if it is the whole file, check --source, --target and --columns.",
    ),
    "wrong_language": Check(
        "Wrong language",
        "A side reads as another language.",
        "Filter the export by language, and check --source and --target.",
        warn_above=0.02,
    ),
    "garbled": Check(
        "Garbled encoding",
        "Letters were lost, or decoded with the wrong encoding.",
        "Export again as UTF-8, from the original.",
    ),
    "markup": Check(
        "Markup",
        "A side holds tags or character entities.",
        "Export plain text.",
    ),
    "control_characters": Check(
        "Control characters",
        "A side holds invisible characters that are not text.",
        "Strip them when exporting.",
    ),
    "numbers": Check(
        "Numbers differ",
        "The sides give different numbers.",
        "Correct the side that is wrong.",
        warn_above=0.02,
    ),
    "urls": Check(
        "Addresses differ",
        "The sides give different web addresses.",
        "Correct the side that is wrong.",
    ),
    "placeholders": Check(
        "Placeholders differ",
        "A placeholder such as %@, %1$d or {name} is on one side only.",
        "Give both sides the same placeholders.",
    ),
    "length_ratio": Check(
        "Unequal lengths",
        "One side is far longer than the other.",
        "Look for missing or merged sentences.",
    ),
    "cut_short": Check(
        "Cut short",
        "One side is a whole sentence; the other is shorter and has no ending.",
        "Look for a length limit in the export.",
    ),
    "too_long": Check(
        "Too long",
        "A side is longer than validation.max_characters.",
        "Training splits them where it can. Align the sentences yourself to lose none.",
        is_fault=False,
    ),
    "duplicate": Check(
        "Duplicates",
        "The same pair occurs earlier in the corpus.",
        "Check that no file was given or appended twice.",
        warn_above=0.05,
    ),
    "near_duplicate": Check(
        "Near duplicates",
        "Another row is the same but for case, spacing or punctuation.",
        "Keep one spelling of each pair.",
        warn_above=0.05,
    ),
}
