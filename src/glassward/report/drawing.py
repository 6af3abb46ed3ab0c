"""The look that all figures share, and their files."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

_STYLE: Any = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a variable called $x$ stays as it is
    "svg.hashsalt": "glassward",
    "pdf.fonttype": 42,
    "figure.constrained_layout.use": True,
}


def short(text: str, most: int = 32) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def render(draw: Callable[[], Figure], folder: Path, name: str) -> str:
    """Save a figure as SVG, PDF and PNG, and return it as an address that a page can embed."""
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(_STYLE):
        figure = draw()
        figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
        _save_copies(figure, folder, name)
    return "data:image/svg+xml;base64," + b64encode((folder / f"{name}.svg").read_bytes()).decode()


def _save_copies(figure: Figure, folder: Path, name: str) -> None:
    figure.set_layout_engine("none")  # laying it out once is enough
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    figure.savefig(folder / f"{name}.png", dpi=300, pil_kwargs={"compress_level": 1})
