"""A data folder as canonical Parquet buckets."""

import math
import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from glassward.cluster.loop import Loop
from glassward.errors import InputError
from glassward.hashing import hash_file
from glassward.sources.base import Source, Staging
from glassward.sources.canonical import ingest_bucket
from glassward.sources.intake import Intake
from glassward.storage.mirror import fetch_all

_SMALL_BYTES = 64 << 20
_WORTH_TWO_CORES = 0.25  # of a bucket


@dataclass(frozen=True)
class Ingested:
    buckets: int
    intake: Intake


def locate(source: Source, data: Path, stays: Collection[str] | None = None) -> list[Path]:
    """The files to read, for all stays or for some."""
    files = source.locate_stays(data, stays) if stays else source.locate(data)
    for file in files:
        try:
            file.open("rb").close()
        except OSError as error:
            raise InputError(f"{file} cannot be opened: {error.strerror}.") from None
    return files


def size(files: Sequence[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def is_small(files: Sequence[Path]) -> bool:
    """Whether one process would finish these before Ray has started."""
    return size(files) < _SMALL_BYTES


def fingerprint(files: Sequence[Path]) -> str:
    """A hash of the files' names and contents, wherever they lie."""
    fetch_all(files)
    return sha256(
        "".join(f"{file.name}\0{hash_file(file)}" for file in files).encode(errors="replace")
    ).hexdigest()


def ingest_files(
    source: Source, data: Path, files: Sequence[Path], out: Path, workers: Loop
) -> Ingested:
    """Write `stays/`, `events/` and the source's further tables under `out`."""
    shares = size(files) / source.bucket_bytes
    buckets = max(math.ceil(shares), 2 if shares > _WORTH_TWO_CORES else 1)
    with TemporaryDirectory(prefix="staging-", dir=out) as folder:
        staging = Staging(data, tuple(files), Path(folder), buckets)
        notes = workers.map("reading tables", operator.call, source.staging_jobs(staging))
        parts = workers.map(
            "building events", partial(ingest_bucket, source, staging, out), range(buckets)
        )
    intake = Intake.total([*parts, *(Intake(0, (), each) for each in notes)])
    intake.refuse_faults()
    return Ingested(buckets, intake)
