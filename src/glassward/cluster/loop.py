"""The plainest way to hand out work, which all others stand in for."""

from collections.abc import Callable, Sequence

from glassward.progress import bar


class Loop:
    def map[Item, Result](
        self, title: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """`function` of each item, in the items' order."""
        results = []
        with bar(title, len(items)) as advance:
            for item in items:
                results.append(function(item))
                advance(1)
        return results
