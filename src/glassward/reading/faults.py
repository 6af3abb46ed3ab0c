"""Handing files to DuckDB, and turning its complaints about them into messages for the user."""

import glob
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path

import duckdb

from glassward.errors import InputError
from glassward.storage.mirror import fetched

_AGAIN = "Download or export it again."
_GZIP_FAULTS = (BadGzipFile, EOFError, zlib.error)


def literal_path(path: Path) -> str:
    """A path for DuckDB, which would otherwise take [ ] * ? as a pattern and ~ as home."""
    return glob.escape(str(fetched(path.absolute())))


def check_file(path: Path) -> None:
    """Refuse a file that is plainly no table: empty, a web page, a workbook or an archive."""
    try:
        with fetched(path).open("rb") as file:
            start = file.read(512)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    if not start:
        raise InputError(f"{path} is empty. {_AGAIN}")
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", start, re.IGNORECASE):
        raise InputError(
            f"{path} is a web page, not a table. A download without a login saves the login "
            "page under the file's name: log in and download it again."
        )
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook or a zip archive. Save its table as CSV.")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` inside this block into an `InputError` that names it."""
    try:
        yield
    except (duckdb.Error, OSError, *_GZIP_FAULTS) as error:
        text = str(error)
        if isinstance(error, _GZIP_FAULTS) or re.search(r"(?i)gzip stream|gzip comp", text):
            fault = f" is cut short or damaged: it does not unpack to its end. {_AGAIN}"
        elif line := re.search(r"CSV Error on Line: (\d+)", text):
            fault = f", line {line[1]}: {_row_fault(text)}"
        elif "CSV Parser" in text or "sniffing" in text:
            fault = f" is not regular CSV: its quotes or line ends are mixed up. {_AGAIN}"
        elif column := re.search(r'Referenced column "(.*?)" (was )?not found', text):
            fault = f" has no column {column[1]!r}. Check that it is the right table."
        elif _is_about_parquet(error, path):
            fault = f" is not a whole Parquet file: it is cut short or damaged. {_AGAIN}"
        else:
            raise
        check_file(path)
        raise InputError(f"{path}{fault}") from error


def _row_fault(text: str) -> str:
    if width := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
        return width_fault(int(width[2]), int(width[1]))
    if "unterminated quote" in text:
        return quote_fault()
    if "Invalid unicode" in text:
        return "the text is not UTF-8. Save the file as UTF-8."
    if cell := re.search(r'converting column "(.*?)"\. Could not convert string "(.*?)" to', text):
        return f"column {cell[1]!r} cannot hold {cell[2]!r}. Correct the value."
    return f"the row cannot be read. {_AGAIN}"


def quote_fault() -> str:
    """What to say of a row whose quotes do not pair up."""
    return (
        "a quoted value does not end at a separator. Close the quote, and double any quote "
        f"inside it. If this is the last row, the file may be cut short. {_AGAIN}"
    )


def width_fault(found: int, expected: int) -> str:
    """What to say of a row with the wrong number of fields."""
    if found > expected:
        return (
            f"the row has more fields than the header's {expected}. "
            "Put quotes around values that hold the separator."
        )
    return (
        f"the row has {found} of the header's {expected} fields. "
        f"Complete or remove the row. If it is the last, the file may be cut short. {_AGAIN}"
    )


def _is_about_parquet(error: Exception, path: Path) -> bool:
    # A full disk or a lack of memory is no fault of the file that is being read.
    # DuckDB raises its bare base class for metadata that cannot be decoded.
    return path.suffix.lower() == ".parquet" and bool(
        type(error) is duckdb.Error
        or re.search(
            r"(?i)magic bytes|too small|footer|thrift|TProtocol|decompress|corrupt|"
            r"failed to read|out of buffer|invalid string encoding|invalid data",
            str(error),
        )
    )
