"""The look that all figures share, and their files."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from glassward.cluster.loop import Loop

Drawing = Callable[[], Figure]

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
_FORMATS: dict[str, Any] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"dpi": 300, "pil_kwargs": {"compress_level": 1}},
}


def short(text: str, most: int = 32) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def render(drawings: Mapping[str, Drawing], folder: Path, workers: Loop) -> dict[str, str]:
    """Save figures as SVG, PDF and PNG, and return each as an address that a page can embed."""
    folder.mkdir(parents=True, exist_ok=True)
    drawn, addresses = workers.map("drawing", _files_of, list(drawings.values())), {}
    for name, files in zip(drawings, drawn, strict=True):
        for ending, content in files.items():
            (folder / f"{name}.{ending}").write_bytes(content)
        addresses[name] = "data:image/svg+xml;base64," + b64encode(files["svg"]).decode()
    return addresses


def _files_of(draw: Drawing) -> dict[str, bytes]:
    files = {}
    with matplotlib.rc_context(_STYLE):
        figure = draw()
        for ending, options in _FORMATS.items():
            figure.savefig(file := BytesIO(), format=ending, **options)
            figure.set_layout_engine("none")  # laying it out once is enough
            files[ending] = file.getvalue()
    return files
