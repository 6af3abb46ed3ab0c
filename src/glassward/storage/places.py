"""From what the user gives, a path or a URL, to the path that a command works on, and back."""

import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import fields, is_dataclass, replace
from functools import cached_property, wraps
from pathlib import Path
from typing import Any
from uuid import uuid4

from glassward.errors import InputError, ServiceError
from glassward.storage.mirror import Mirror, cache_of, opened
from glassward.storage.objects import SCHEME


class Url(str):
    """A place in a store. Like a path, it takes `/`.

    >>> Url("s3://runs/first") / "report.html"
    's3://runs/first/report.html'
    """

    def __truediv__(self, name: str) -> Url:
        return Url(f"{self}/{name}")


class _Command(ExitStack):
    @cached_property
    def mirror(self) -> Mirror:
        session = uuid4().hex
        self.callback(shutil.rmtree, cache_of(session), ignore_errors=True)
        mirror = self.enter_context(opened(session))
        # Also after a failure: files appear whole here, and its drafts must leave the store.
        self.callback(mirror.push, [mirror.root])
        return mirror

    def with_urls(self, result: Any) -> Any:
        if "mirror" not in vars(self) or not is_dataclass(result) or isinstance(result, type):
            return result
        values = {each.name: getattr(result, each.name) for each in fields(result)}
        urls = {
            name: Url(self.mirror.named(value))
            for name, value in values.items()
            if isinstance(value, Path) and value.is_relative_to(self.mirror.root)
        }
        return replace(result, **urls)


_COMMAND: ContextVar[_Command] = ContextVar("command")


def takes_urls[**Given, Result](command: Callable[Given, Result]) -> Callable[Given, Result]:
    """Inside `command`, `local_path` accepts S3 URLs. Its result's paths come back as URLs."""

    @wraps(command)
    def mirrored(*arguments: Given.args, **options: Given.kwargs) -> Result:
        with _Command() as running, _COMMAND.set(running):
            return running.with_urls(command(*arguments, **options))

    return mirrored


def local_path(given: Any) -> Path:
    if "://" not in (text := str(given)):
        return Path(given).expanduser().absolute()
    if not (running := _COMMAND.get(None)):
        raise InputError(f"{given} is a URL. Give a path on this machine or on a mounted disk.")
    if not text.startswith(SCHEME):
        raise InputError(f"{given} is not supported. Give a path, or a URL such as s3://bucket/x.")
    try:
        return running.mirror.attach(text.removeprefix(SCHEME).rstrip("/"))
    except ServiceError as error:  # nothing has been read yet, so a wrong name is likeliest
        raise InputError(str(error)) from None


def is_a_jobs_copy(path: Path) -> bool:
    """Whether `path` is in the copy of `--working-dir` that Ray deletes when the job ends."""
    return f"{os.sep}runtime_resources{os.sep}working_dir_files{os.sep}" in str(path)


def destination(given: Any) -> Path:
    """As `local_path`, for a place that results go to."""
    if is_a_jobs_copy(path := local_path(given)):
        raise InputError(
            f"{given} lies in the job's working folder, which Ray deletes when the job ends. "
            "Give --out an absolute path on a shared disk, or an s3:// URL."
        )
    return path
