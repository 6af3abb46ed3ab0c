"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in the user's input. Its message names the place, the cause and the fix.

    The command line prints it without a traceback and exits with status 2.
    """


class ServiceError(Exception):
    """A service, such as the tracking server, failed. The command line exits with status 1."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a wrong word, or else lists the choices.

    >>> suggest("lactat", ["lactate", "urine"])
    "Did you mean 'lactate'?"
    >>> suggest("zzz", ["lactate", "urine"])
    'Choose from: lactate, urine.'
    """
    by_lower = {choice.lower(): choice for choice in choices}
    if near := get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[near[0]]!r}?"
    names = sorted(by_lower.values())
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
