"""Embedding plots in pages. Build them on `Figure`, since pyplot never frees its figures."""

from __future__ import annotations

import base64
import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#2563a8", "#d9822b", "#8a94a0"


def data_uri(figure: Figure) -> str:
    """The figure as a PNG data URI, for `<img src>` or a Markdown image."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130, bbox_inches="tight", metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
