"""Random numbers that follow a seed and a purpose."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """Never `default_rng(seed)` itself, which may be the very stream that simulated the table."""
    return np.random.default_rng([seed, crc32(purpose.encode()), number])
