"""The examples and links of README.md and docs/. examples.py says how examples are run."""

import re

import pytest
from conftest import ROOT
from examples import blocks, run_examples, unknown_options

pytestmark = pytest.mark.unsanitized

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_examples_run(page, irb, tmp_path, monkeypatch):
    run_examples(page.read_text(), page.name, irb, tmp_path, monkeypatch)


@each_page
def test_no_example_escapes(page):
    """Neither a block of another language nor an indented one would run."""
    text = page.read_text()
    assert not {language for language, _ in blocks(text)} & {"", "bash", "shell", "console", "py"}
    prose = re.sub(r"^```.*?^```$", "", text, flags=re.DOTALL | re.MULTILINE)
    assert not re.findall(r"^ {4,}(?:build/)?irisbatch.*|^ +```(?:sh|python)$", prose, re.MULTILINE)


@each_page
def test_options_and_links_exist(page, irisbatch):
    text = page.read_text()
    assert not unknown_options(text, irisbatch)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
