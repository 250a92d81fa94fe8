"""Attention maps as a picture."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from pocketmt.evaluation.attention import CAUTION, AttentionMap
from pocketmt.storage.files import atomic_file

log = logging.getLogger(__name__)

_INCHES_PER_TOKEN = 0.3
# For scripts that matplotlib's own font lacks, where they are installed.
_FALLBACK_FONTS = ("Arial Unicode MS", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Unifont")


def save_attention(maps: Sequence[AttentionMap], path: Path) -> None:
    """Save a PNG with a heat map for each sentence."""
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
    with (
        rc_context({"font.family": fonts, "text.parse_math": False}),
        warnings.catch_warnings(record=True, action="always") as warned,
        atomic_file(path) as scratch,
    ):
        _draw(maps).savefig(scratch, format="png", dpi=130, bbox_inches="tight")
    if any("missing from" in str(each.message) for each in warned):
        log.warning("Some tokens are drawn as boxes: no font has them. Install Noto Sans CJK.")


def _draw(maps: Sequence[AttentionMap]) -> Figure:
    heights = [1.3 + _INCHES_PER_TOKEN * len(each.output) for each in maps]
    width = 2.5 + _INCHES_PER_TOKEN * max(len(each.source) for each in maps)
    figure = Figure(figsize=(width, sum(heights) + 0.4), layout="constrained")
    panels = figure.subplots(len(maps), height_ratios=heights, squeeze=False)[:, 0]
    for axes, each in zip(panels, maps, strict=True):
        image = axes.imshow(each.weights, cmap="Blues", vmin=0, vmax=1)
        axes.set_xticks(range(len(each.source)), each.source, rotation=90)
        axes.set_yticks(range(len(each.output)), each.output)
        axes.xaxis.tick_top()
    figure.colorbar(image, ax=panels[-1], label="Weight", shrink=0.8)
    figure.supxlabel(CAUTION.replace(". ", ".\n"), fontsize=9)
    return figure
