"""Any number of made-up pairs, of about 100 characters a side."""

from pathlib import Path

import numpy as np
from reference_data import tatoeba

_CLAUSES = 3
_BLOCK_ROWS = 100_000
_SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]


def write_made_up(folder: Path, rows: int, files: int = 1) -> Path:
    """Write TSV files that read as one corpus, and return their folder.

    Each pair is three of Tatoeba's statements joined by commas, so that nearly all are different.
    One in ten begins with an invented name, so that the vocabulary grows with the corpus.
    """
    statements = [pair for pair in tatoeba() if all(side.endswith(".") for side in pair)]
    sides = [
        np.array([text[:-1] for text in side], object) for side in zip(*statements, strict=True)
    ]
    syllables, rng = np.array(_SYLLABLES, object), np.random.default_rng(1)
    folder.mkdir(parents=True)
    for number in range(files):
        with (folder / f"pairs-{number}.tsv").open("w", encoding="utf-8") as file:
            file.write("es\ten\n")
            for start in range(0, rows // files, _BLOCK_ROWS):
                size = min(_BLOCK_ROWS, rows // files - start)
                chosen = rng.integers(len(statements), size=(size, _CLAUSES))
                names = rng.choice(syllables, (size, 3)).sum(axis=1)
                starts = [f"{x.title()}, " if at % 10 == 0 else "" for at, x in enumerate(names)]
                file.writelines(
                    f"{name}{', '.join(source)}.\t{name}{', '.join(target)}.\n"
                    for name, source, target in zip(
                        starts, *(x[chosen] for x in sides), strict=True
                    )
                )
    return folder
