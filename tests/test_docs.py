"""The manual's shape. `manual/` tests its samples."""

import re

import pytest
from manual.samples import PAGES, prose, read
from servers import ROOT

from glassward.study.reference import reference


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_study_file_page_matches_the_schema():
    assert read("docs/study-file.md") == reference()


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), (target, anchor)


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page}) |" not in read("README.md")] == []
