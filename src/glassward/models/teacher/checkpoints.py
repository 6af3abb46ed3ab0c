"""All that training needs to go on exactly as if it had not been interrupted."""

import io
from collections.abc import Mapping
from typing import Any

import torch


def _generator(device: torch.device) -> Any:
    return torch.cuda if device.type == "cuda" else torch


def checkpoint(
    parts: Mapping[str, Any], scores: list[float], steps: int, device: torch.device
) -> bytes:
    """`parts` are networks and optimisers."""
    states = {name: part.state_dict() for name, part in parts.items()}
    torch.save((states, scores, steps, _generator(device).get_rng_state()), file := io.BytesIO())
    return file.getvalue()


def restore(
    saved: bytes, parts: Mapping[str, Any], device: torch.device
) -> tuple[list[float], int]:
    """Load `parts` and the random state. Returns the scores so far, and the steps done."""
    states, scores, steps, random = torch.load(io.BytesIO(saved), "cpu", weights_only=True)
    for name, part in parts.items():
        part.load_state_dict(states[name])
    _generator(device).set_rng_state(random)
    return scores, steps
