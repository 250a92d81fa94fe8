"""A scatter plot of word vectors in two dimensions."""

import logging
import warnings
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from pocketmt.embeddings.pca import reduce_dimension
from pocketmt.embeddings.results import PlotResult
from pocketmt.embeddings.table import WordVectors, unit_length
from pocketmt.errors import InputError
from pocketmt.reports.plots import BLUE
from pocketmt.storage.files import atomic_file

log = logging.getLogger(__name__)

# Words are never formulas, and in an SVG they stay text, for the viewer's fonts to draw.
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none"}


def plot_words(vectors: WordVectors, path: Path) -> PlotResult:
    """Plot the normalised vectors' first two principal components, and return the points."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path} has an unsupported extension. Use .png, .svg or .pdf.")
    if len(vectors) < 3 or vectors.size < 2:
        raise InputError("A plot needs at least three words, with vectors of dimension 2 or more.")
    points, variance_kept = reduce_dimension(unit_length(vectors.matrix), 2)

    with rc_context(_STYLE), warnings.catch_warnings(record=True, action="always") as warned:
        figure = Figure(figsize=(9, 7))
        axes = figure.subplots()
        axes.scatter(points[:, 0], points[:, 1], s=14, color=BLUE)
        for word, point in zip(vectors.words, points, strict=True):
            axes.annotate(word, point, xytext=(4, 3), textcoords="offset points", fontsize=9)
        axes.set_title(f"Two principal components, {variance_kept:.0%} of the variance")
        axes.set(xticks=[], yticks=[])
        axes.set_aspect("equal", "datalim")
        axes.margins(0.1)
        with atomic_file(path) as scratch:
            figure.savefig(scratch, dpi=130, bbox_inches="tight")
    if path.suffix.lower() != ".svg" and any("Glyph" in str(w.message) for w in warned or []):
        log.warning("The plot's font lacks some of these letters. An .svg will show them.")
    return {
        "variance_kept": round(variance_kept, 4),
        "points": [
            {"word": word, "x": round(x, 4), "y": round(y, 4)}
            for word, (x, y) in zip(vectors.words, points.tolist(), strict=True)
        ],
    }
