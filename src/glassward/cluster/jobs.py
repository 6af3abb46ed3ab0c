"""A function and its items, packed so that any Ray worker can run one of them.

The paths inside them are followed. Those that stand for a store's are mirrored on the worker, and
what it writes there is pushed. The others must be on a disk that the worker shares.
"""

import io
import pickle
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import ray
from ray import cloudpickle

from glassward.errors import InputError, ServiceError
from glassward.storage.mirror import Mirror, Stored, mirror_of, opened

_ROOT: ContextVar[Path] = ContextVar("the running task's mirror")


def _mirrored(key: str) -> Path:
    return _ROOT.get() / key


class _Packer(cloudpickle.Pickler):
    def __init__(self) -> None:
        self.file, self.arrays = io.BytesIO(), list[pickle.PickleBuffer]()
        self.mirror: Mirror | None = None
        self.mirrored, self.local = set[Path](), set[Path]()
        super().__init__(self.file, 5, buffer_callback=self.arrays.append)

    def reducer_override(self, thing: Any) -> Any:
        if not isinstance(thing, Path):
            return super().reducer_override(thing)
        if mirror := mirror_of(thing):
            self.mirror = mirror
            self.mirrored.add(thing)
            return _mirrored, (mirror.key(thing),)
        self.local.add(thing)
        return NotImplemented


class Job:
    """The function goes to the object store once, so its arrays are shared and not copied."""

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        (packer := _Packer()).dump((function, items))
        self._shared = [path for path in packer.local if path.is_dir()]
        self._root, self._session, self._folders, stored = None, "", list[str](), {}
        if mirror := packer.mirror:
            self._root, self._session = mirror.root, mirror.session
            self._folders = [mirror.key(path) for path in packer.mirrored if path.is_dir()]
            mirror.push(mirror.root / key for key in self._folders)
            stored = {
                mirror.key(path): each for path, each in mirror.below(packer.mirrored).items()
            }
        arrays = [np.frombuffer(each.raw(), np.uint8) for each in packer.arrays]
        self._reference = ray.put((packer.file.getvalue(), arrays, stored))

    def run(self, index: int, *more: Any) -> tuple[Any, dict[str, Stored]]:
        """The result for one item, and the objects that it added to the store."""
        packed, arrays, stored = ray.get(self._reference)
        for folder in (folder for folder in self._shared if not folder.is_dir()):
            raise InputError(
                f"The node {socket.gethostname()} cannot see {folder}. Put the data and --out on a "
                "disk that every node has at the same place, or give s3:// URLs."
            )
        written: dict[str, Stored] = {}
        with self._mirroring(stored, written):
            function, items = pickle.loads(packed, buffers=arrays)
            return function(items[index], *more), written

    @contextmanager
    def _mirroring(self, stored: dict[str, Stored], written: dict[str, Stored]) -> Iterator[None]:
        if not self._session:
            yield
            return
        with opened(self._session) as mirror, _ROOT.set(mirror.root):
            mirror.outline(stored)
            for key in self._folders:
                (mirror.root / key).mkdir(parents=True, exist_ok=True)
            yield
            written |= mirror.push([mirror.root])

    def answer(self, index: int, *more: Any) -> bytes:
        """The result as bytes. A plain fault is a result too, or Ray would log and wrap it."""
        try:
            return as_answer(index, *self.run(index, *more))
        except (InputError, ServiceError) as fault:
            return as_answer(index, type(fault)(str(fault)))

    def results(self, answers: Iterable[bytes]) -> list[Any]:
        """In the items' order. On the driver, which then sees the files that the tasks wrote."""
        results, written = in_order(answers)
        if self._root and (mirror := mirror_of(self._root)):
            mirror.outline(written)
        return results


def as_answer(index: int, result: Any, written: dict[str, Stored] | None = None) -> bytes:
    """A numbered result in the form that `in_order` reads."""
    return cloudpickle.dumps((index, result, written or {}))


def in_order(answers: Iterable[bytes]) -> tuple[list[Any], dict[str, Stored]]:
    results, written = {}, dict[str, Stored]()
    for answer in answers:
        index, results[index], own = cloudpickle.loads(answer)
        if isinstance(results[index], InputError | ServiceError):
            raise results[index]
        written |= own
    return [results[index] for index in range(len(results))], written
