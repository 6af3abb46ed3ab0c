"""What can be known of the samples without running them. test_pages.py runs them."""

import re

import pytest
import typer
import yaml
from manual.reader import BASE_STUDY, WAYS
from manual.samples import PAGES, blocks, spans, words
from manual.stand_ins import STAND_INS, make_knows_it, matching, the_module_is_a_program
from servers import ROOT

from glassward.cli import app
from glassward.study.loading import load_study

COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES)


def is_run(block, page):
    if block.file:
        return any(block.file.split("/")[0] in words(c) for b in blocks(page) for c in b.commands)
    if block.language == "sh":
        return all(matching(STAND_INS | WAYS, command) for command in block.commands)
    return block.language in ("python", "yaml")


@each_page
def test_no_block_is_left_unrun(page):
    assert [block.text for block in blocks(page) if not is_run(block, page)] == []


@each_page
def test_commands_have_such_options(page):
    """Also those within sentences, which may leave out what is required."""
    typed = [command for block in blocks(page) for command in block.commands]
    for _, name, *rest in (words(c) for c in typed + spans(page) if c.startswith("glassward ")):
        known = {flag for each in COMMANDS[name].params for flag in each.opts}
        assert {word for word in rest if word.startswith("--")} <= known, name


@each_page
def test_settings_are_valid(page):
    for block in blocks(page):
        if block.language == "yaml":
            assert load_study(BASE_STUDY | yaml.safe_load(block.text))
    for span in spans(page):
        if found := re.fullmatch(r"(?:--set )?((\w+\.\w+|preset|analyses)=.+)", span):
            assert load_study("mimic-iv-los", [found[1]])  # it has every key that the pages name


@each_page
def test_tools_named_in_sentences_exist(page):
    for span in spans(page):
        if span.startswith("make "):
            make_knows_it(span)
        elif span.startswith("python -m "):
            the_module_is_a_program(span)
        elif span.startswith("pytest "):
            assert all((ROOT / word).exists() for word in words(span) if "/" in word)
