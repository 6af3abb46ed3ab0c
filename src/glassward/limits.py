"""Sizes past which input is refused. Each is far above what full MIMIC-IV needs."""

STUDY_BYTES = 1 << 20
VARIABLES = 20_000
STAY_HOURS = 3 * 365 * 24
GRID_POINTS = 5_000

SMALLEST_COUNT = 10
"""Counts of patients below this are masked wherever they could leave the run folder."""


def masked(count: int) -> str:
    """A count as it may be shown.

    >>> masked(0), masked(7), masked(1200)
    ('0', '<10', '1,200')
    """
    return f"<{SMALLEST_COUNT}" if 0 < count < SMALLEST_COUNT else f"{count:,}"


def roughly(count: int) -> str:
    return f"about {round(count, -1):,}" if count >= SMALLEST_COUNT else masked(count)


def masked_alike(counts: list[int]) -> list[str]:
    """The parts of a total. If one is masked the others are rounded, or it would follow from them.

    >>> masked_alike([41, 7]), masked_alike([41, 12])
    (['about 40', '<10'], ['41', '12'])
    """
    hidden = any(0 < count < SMALLEST_COUNT for count in counts)
    return list(map(roughly if hidden else masked, counts))
