"""Whole objects in a store, named `bucket/key`. The usual `AWS_*` variables say where and who."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from shutil import copyfileobj

from pyarrow import fs

from glassward.errors import ServiceError

SCHEME = "s3://"
_CHUNK = 8 << 20


@cache
def _bucket(name: str) -> fs.FileSystem:
    return fs.FileSystem.from_uri(f"{SCHEME}{name}")[0]


@contextmanager
def _store(key: str) -> Iterator[fs.FileSystem]:
    try:
        yield _bucket(key.partition("/")[0])
    except OSError as error:
        if error.errno and error.strerror and "AWS" not in str(error):
            raise  # this machine's disk, and not the store
        raise ServiceError(
            f"The store failed at {SCHEME}{key}: {str(error).rpartition('AWS Error ')[2]} "
            "Check the bucket, AWS_ENDPOINT_URL and the credentials, on every node."
        ) from None


def listing(key: str) -> dict[str, int]:
    """The size of the object of this name, or of each one below it."""
    with _store(key) as store:
        found = [store.get_file_info(key)]
        if found[0].type == fs.FileType.Directory:
            found = store.get_file_info(fs.FileSelector(key, recursive=True))
    return {each.path: each.size for each in found if each.is_file}


def download(key: str, path: Path) -> None:
    with _store(key) as store, store.open_input_stream(key, None) as source, path.open("wb") as to:
        copyfileobj(source, to, _CHUNK)


def upload(path: Path, key: str) -> None:
    with path.open("rb") as source, _store(key) as store:
        try:
            with store.open_output_stream(key, None) as to:
                copyfileobj(source, to, _CHUNK)
        except OSError:
            delete(key)  # closing the stream has stored the part that was sent
            raise


def read(key: str) -> bytes | None:
    with (
        _store(key) as store,
        suppress(FileNotFoundError),
        store.open_input_stream(key, None) as source,
    ):
        return source.read()
    return None


def write(key: str, content: bytes) -> None:
    with _store(key) as store, store.open_output_stream(key, None) as to:
        to.write(content)


def delete(key: str) -> None:
    with _store(key) as store, suppress(FileNotFoundError):
        store.delete_file(key)


def delete_folder(key: str) -> None:
    with _store(key) as store, suppress(FileNotFoundError):
        store.delete_dir(key)
