"""A lock in a store, which has none of its own. It lapses when its holder stops renewing it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from uuid import uuid4

from glassward.errors import ServiceError
from glassward.progress import console
from glassward.storage import objects

_RENEW_SECONDS = 3.0
_LAPSE_SECONDS = 20.0
_SETTLE_SECONDS = 0.5


class Taken(Exception):
    """Another process holds the lock."""


@contextmanager
def lease(key: str) -> Iterator[None]:
    """Watches for renewals, and compares no clocks, which may differ between machines."""
    if (found := objects.read(key)) is not None:
        console.print("Checking whether the folder's last writer is still at work ...", style="dim")
        for _ in range(round(_LAPSE_SECONDS / _SETTLE_SECONDS)):
            time.sleep(_SETTLE_SECONDS)
            if objects.read(key) != found:
                raise Taken
    objects.write(key, mine := uuid4().bytes)
    time.sleep(_SETTLE_SECONDS)  # of two that start together, the later write stands
    if objects.read(key) != mine:
        raise Taken
    done = Event()

    def renew() -> None:
        while not done.wait(_RENEW_SECONDS):
            with suppress(ServiceError):
                objects.write(key, uuid4().bytes)

    (renewing := Thread(target=renew, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        renewing.join()
        with suppress(ServiceError):
            objects.delete(key)
