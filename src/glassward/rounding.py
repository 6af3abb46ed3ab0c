"""Round numbers, for thresholds that people read."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# ..., 10, 5, 1, 0.5, 0.1, ..., each as a quotient that floats hold exactly.
_STEPS = [
    (unit * 10.0 ** max(power, 0), 10.0 ** max(-power, 0))
    for power in range(9, -10, -1)
    for unit in (5, 1)
]


def roundest(above: ArrayLike, at_most: ArrayLike) -> NDArray[np.float32]:
    """The roundest number in each range. `at_most` itself, if the range holds no rounder one.

    >>> [str(each) for each in roundest([3.6, 4, -0.3, 63.2], [4.1, 4.1, 0.2, 63.9167])]
    ['4.0', '4.1', '0.0', '63.5']
    """
    return _search(above, at_most)[0]


def coarseness(numbers: ArrayLike) -> NDArray[np.float64]:
    """The largest of ..., 10, 5, 1, 0.5, ... that divides each number; 0 if none does.

    >>> coarseness([65, 7.35, 200]).tolist()
    [5.0, 0.05, 100.0]
    """
    exact = np.asarray(numbers, np.float32)
    return _search(np.nextafter(exact, np.float32(-np.inf)), exact)[1]


def _search(above: ArrayLike, at_most: ArrayLike) -> tuple[NDArray[np.float32], NDArray]:
    low, high = np.asarray(above, np.float32), np.asarray(at_most, np.float32)
    found, step = high.copy(), np.zeros(high.shape)
    for times, over in _STEPS:
        if step.all():
            break
        nearest = np.round(high.astype(np.float64) * over / times)
        for count in (nearest, nearest - 1):
            number = (count * times / over + 0.0).astype(np.float32)
            fits = (step == 0) & (low < number) & (number <= high)
            found[fits], step[fits] = number[fits], times / over
    return found, step


def shown(number: float) -> str:
    """The shortest text that names a float32 exactly.

    >>> shown(np.float32(4.1)), shown(65.0)
    ('4.1', '65')
    """
    return np.format_float_positional(np.float32(number), trim="-")
