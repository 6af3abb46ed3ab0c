"""`glassward init`."""

from pathlib import Path

from glassward.errors import InputError
from glassward.storage.places import local_path, takes_urls
from glassward.study.loading import builtin_studies, load_study
from glassward.study.template import template


@takes_urls
def init(name: str | None = None, data: str | Path | None = None) -> str:
    """A commented study file: the built-in study `name`, or a draft for the tables in `data`."""
    if name and not data:
        return template(load_study(name))
    if data and not name:
        from glassward.sources.tables.draft import draft_study

        return draft_study(local_path(data))
    raise InputError(
        f"Give either --data with your own tables, or one of: {', '.join(builtin_studies())}."
    )
