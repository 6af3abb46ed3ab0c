"""`glassward ingest` on simulated MIMIC-IV, beside DuckDB merely copying the files to Parquet.

For other sizes: python -m benchmarks.ingest 10 100
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.results import Disagreement, Timing, save
from benchmarks.usage import of_command
from glassward.simulator.writing import simulate

MILLIONS = (10,)
CHART_ROWS_A_STAY = 4_200

# Like the command, the copy starts a process of its own and may use every core.
COPY = """
import sys, duckdb
from pathlib import Path
data, out = map(Path, sys.argv[1:])
out.mkdir()
for file in data.rglob("*.csv.gz"):
    duckdb.read_csv(str(file), quotechar='"').write_parquet(str(out / f"{file.name}.parquet"))
"""


def run(millions: Sequence[float] = MILLIONS) -> Iterator[Timing]:
    for size in millions:
        with TemporaryDirectory(prefix="glassward-bench-") as folder:
            yield compare(size, Path(folder))


def compare(millions: float, folder: Path) -> Timing:
    data, ours, copy = folder / "data", folder / "ours", folder / "copy"
    work, stays = simulate_rows(millions, data)
    peer_seconds = of_command("duckdb", sys.executable, "-c", COPY, data, copy).seconds
    command = ("-m", "glassward", "ingest", "mimic-iv-sepsis", "--data", data, "--out", ours)
    ours_seconds = of_command("ingest", sys.executable, *command).seconds
    print(f"  {len(duckdb.read_parquet(str(copy / 'chartevents*'))):,} chart rows", flush=True)
    if len(duckdb.read_parquet(str(ours / "stays" / "*"))) != stays:
        raise Disagreement("The ingestion did not keep every stay.")
    return Timing(work, "duckdb copy", ours_seconds, peer_seconds)


def simulate_rows(millions: float, data: Path) -> tuple[str, int]:
    """Write MIMIC-IV's tables, and return their size in words and in stays."""
    work, stays = (
        f"about {millions:g} million chart rows",
        round(millions * 1e6 / CHART_ROWS_A_STAY),
    )
    simulate(stays, data, layout="mimic-iv")
    print(work, flush=True)
    return work, stays


def main(
    part: str, run: Callable[[Sequence[float]], Iterator[Timing]], usual: Sequence[float]
) -> None:
    """Run a part at the sizes on the command line."""
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{part}")
    parser.add_argument("millions", nargs="*", type=float, default=usual, help="of chart rows")
    save(Path(__file__).with_name("results.csv"), part, list(run(parser.parse_args().millions)))


if __name__ == "__main__":
    main("ingest", run, MILLIONS)
