"""`glassward demo`."""

from pathlib import Path

from glassward.commands.run import RunResult, run
from glassward.output import claim
from glassward.simulator.writing import simulate
from glassward.storage.places import destination

_STAYS = 2400


def demo(out: str | Path = "runs/demo") -> RunResult:
    """Simulate a cohort in MIMIC-IV's layout into `out/data`, and run the `demo` study on it."""
    out = destination(out)
    with claim(out, "run"):
        data = simulate(_STAYS, out / "data", layout="mimic-iv", clutter=0.02)
    return run("demo", data, out)
