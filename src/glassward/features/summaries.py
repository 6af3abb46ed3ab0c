"""What the trees see: summaries of each variable over the window behind a prediction."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from glassward.features.grid import Grid, Index
from glassward.features.spec import SUMMARIES, FeatureSpec

RECENT_HOURS = 6


def summarise(grid: Grid, stay: Index, hour: Index, spec: FeatureSpec) -> NDArray[np.float32]:
    """A row of `spec.feature_names` for each stay index and hour."""
    out = np.empty((len(stay), len(spec.feature_names)), np.float32)
    width = len(spec.series) * len(spec.summaries)
    ends = grid.offsets[stay] + hour
    _summarise(
        np.require(grid.values, np.float32, ["C", "W"]),
        ends - np.minimum(hour, spec.window_hours),
        ends,
        np.array([channel.adds_up for channel in spec.series]),
        np.array([SUMMARIES.index(name) for name in spec.summaries]),
        out,
    )
    out[:, width : width + len(spec.statics)] = grid.statics[stay]
    if spec.hourly:
        out[:, -1] = hour
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def _summarise(values: Any, starts: Any, ends: Any, adds_up: Any, chosen: Any, out: Any) -> None:
    # Each window is summed afresh, in float64, so a row depends on its own hours and on nothing
    # else. Most hours hold no value, so each variable's measurements are queued, and the queue is
    # kept while one window slides into the next. Time `t` counts back from the prediction hour.
    variables, size = values.shape[1], 1
    for sample in range(len(starts)):
        while size <= 2 * (ends[sample] - starts[sample]):
            size *= 2
    when, what = np.empty((variables, size)), np.empty((variables, size))
    heads, tails = np.zeros(variables, np.int64), np.zeros(variables, np.int64)
    wrap = (size - 1) & 0x7FFFFFFF  # provably not negative, so Numba indexes without a check
    found, start, end = np.empty(11), 0, 0
    for sample in range(len(starts)):
        if not start <= starts[sample] <= end <= ends[sample]:
            heads[:] = 0
            tails[:] = 0
            start = end = starts[sample]
        for row in range(start, starts[sample]):
            leaving = values[row]
            for v in range(variables):
                heads[v] += leaving[v] == leaving[v]
        for row in range(end, ends[sample]):
            entering = values[row]
            for v in range(variables):
                when[v, tails[v] & wrap], what[v, tails[v] & wrap] = row, entering[v]
                tails[v] += entering[v] == entering[v]
        start, end = starts[sample], ends[sample]
        hours, now, cells = end - start, end - 1.0, out[sample]
        for v in range(variables):
            head, tail = heads[v], tails[v]
            total = squares = products = early_total = x = times = time_squares = t = 0.0
            low, high, recent_n = np.inf, -np.inf, 0
            for k in range(head, tail):
                x, t = what[v, k & wrap], when[v, k & wrap] - now
                total += x
                squares += x * x
                products += x * t
                times += t
                time_squares += t * t
                low, high = (x if x < low else low), (x if x > high else high)
                early_total = early_total if t > -RECENT_HOURS else total
                recent_n += t > -RECENT_HOURS
            n = tail - head
            for k in range(11):
                found[k] = np.nan
            found[5] = 1 - n / hours
            if n > 0:
                # An amount, such as urine, is averaged over hours and not over entries.
                found[0], found[1], found[2] = x, low, high
                found[3] = total / (hours if adds_up[v] else n)
                found[6], found[9] = what[v, head & wrap], 0 - t
            if recent_n > 0:
                over = min(hours, RECENT_HOURS) if adds_up[v] else recent_n
                found[8] = (total - early_total) / over
            if n > 1:
                varies = low < high
                rise = n * products - times * total
                found[4] = rise / (n * time_squares - times * times) if varies else 0.0
                spread = np.sqrt(max(squares / n - (total / n) ** 2, 0.0))
                found[7], found[10] = (spread if varies else 0.0), x - what[v, (tail - 2) & wrap]
            for k in range(len(chosen)):
                cells[np.uint64(v * len(chosen) + k)] = found[np.uint64(chosen[k])]
