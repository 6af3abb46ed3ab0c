"""Run the usual benchmarks, or the named ones, and update results.csv."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.results import Disagreement, save

# Each is a module here whose `run()` yields timings.
USUAL = ["student", "grid", "teacher", "bootstrap", "windows", "cohort", "graph", "commands"]
PARTS = [*USUAL, "ingest", "explanations", "refuters"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="part", help=f"any of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or USUAL
    if unknown := [part for part in parts if part not in PARTS]:
        parser.error(f"no part is named {unknown[0]!r}. Choose from: {', '.join(PARTS)}.")

    path = Path(__file__).with_name("results.csv")
    for part in parts:
        timings = []
        try:
            for timing in import_module(f"benchmarks.{part}").run():
                print(f"  => {timing.ratio:.1f}x as fast as {timing.peer}", flush=True)
                timings.append(timing)
        except Disagreement as error:
            sys.exit(f"{part}: {error} Its results were not saved.")
        save(path, part, timings)
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
