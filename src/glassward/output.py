"""Writing for users: files that appear whole or not at all, in folders that are ours."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from glassward.errors import InputError, ServiceError
from glassward.storage import objects
from glassward.storage.lease import Taken, lease
from glassward.storage.mirror import fetched, mirror_of, push

MARKER = ".glassward"
_LOCK = ".glassward.lock"
_DRAFT = ".glassward-draft-"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", _LOCK}


@contextmanager
def claim(folder: Path, purpose: str) -> Iterator[None]:
    """Hold `folder`, which must be new, empty, or made earlier for the same purpose."""
    marker = folder / MARKER
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if marker.is_file() and (earlier := fetched(marker).read_text("utf-8")) != purpose:
            raise InputError(f"{folder} holds the output of `glassward {earlier}`. Choose another.")
        foreign = sorted({path.name for path in folder.iterdir()} - _LITTER)
        if foreign and not marker.is_file():
            raise InputError(
                f"{folder} holds files that Glassward did not write, such as {foreign[0]}. "
                "Choose a new or empty folder."
            )
        lock = _lock(folder)
    except Timeout, Taken:
        raise InputError(
            f"Another run is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    with lock, _naming_a_full_disk(folder):
        if not marker.is_file():
            marker.write_text(purpose, encoding="utf-8")
        for stale in folder.glob(f"{_DRAFT}*"):
            shutil.rmtree(stale)
        push(folder)
        yield


def _lock(folder: Path) -> ExitStack:
    """One that dies with its holder."""
    with ExitStack() as held:
        if mirror := mirror_of(folder):
            held.enter_context(lease(mirror.key(folder / _LOCK)))
            if not mirror.is_current(folder, but=folder / _LOCK):
                raise Taken
            mirror.own(folder, but=folder / _LOCK)
            held.callback(push, folder)
        else:
            held.enter_context(FileLock(folder / _LOCK).acquire(timeout=0))
        return held.pop_all()


@contextmanager
def _naming_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # By its text, since Arrow, DuckDB and Ray each wrap it in an error of their own.
        if os.strerror(errno.ENOSPC) not in str(error):
            raise
        raise ServiceError(
            f"A disk is full: that of {folder}, or of the temporary folder (TMPDIR). Free some "
            "space and run the command again. Finished stages are kept."
        ) from None


@contextmanager
def workshop(folder: Path) -> Iterator[Path]:
    """A hidden place in `folder` that is gone when the block ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        place = TemporaryDirectory(prefix=_DRAFT, dir=folder)
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    with place as name, _naming_a_full_disk(folder):
        try:
            yield Path(name)
        finally:
            # The mirror does not know what Ray itself, or a task that failed, wrote there.
            if mirror := mirror_of(folder):
                objects.delete_folder(mirror.key(Path(name)))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place to write a file or folder, which takes the place of `path` if the block ends well."""
    with workshop(path.parent) as place:
        draft = place / path.name
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(place / f"old {path.name}")
        draft.replace(path)


def publish(drafts: Iterable[Path], out: Path) -> None:
    """Copy finished files and folders into `out`, each appearing whole."""
    for finished in drafts:
        with replacing(out / finished.name) as draft:
            (shutil.copytree if finished.is_dir() else shutil.copyfile)(fetched(finished), draft)


def write_table(path: Path, rows: pa.RecordBatchReader) -> None:
    """Parquet or CSV, by the file's ending."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".parquet":
        with pq.ParquetWriter(path, rows.schema) as writer:
            for batch in rows:
                writer.write_batch(batch)
        return
    options = pyarrow.csv.WriteOptions(quoting_header="none")
    with (
        pa.output_stream(path) as file,
        pyarrow.csv.CSVWriter(file, rows.schema, write_options=options) as writer,
    ):
        for batch in rows:
            writer.write_batch(
                pa.record_batch([_for_spreadsheets(c) for c in batch.columns], rows.schema)
            )


def write_records(path: Path, kind: Any, records: Iterable[Any]) -> None:
    """A table with a column for each field of the dataclass `kind`."""
    listed = list(records)
    columns = {each.name: [getattr(row, each.name) for row in listed] for each in fields(kind)}
    write_table(path, pa.table(columns).to_reader())


def _for_spreadsheets(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, column)
    if not pa.types.is_string(column.type):
        return column
    # A spreadsheet would run such a text as a formula; the apostrophe is its mark for plain text.
    formula = pc.match_substring_regex(column, r"^([=@\t\r]|[+-].*[^0-9.])")
    return pc.if_else(formula, pc.binary_join_element_wise("'", column, ""), column)
