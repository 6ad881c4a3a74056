"""Runs the examples of README.md and docs/.

A page's blocks fenced as `sh` or `python` run in order, in a scratch folder that starts with data/,
build/, and the synthetic, labelled gallery.npz and probes.npz. Its Python blocks share their
variables. A block that cannot run there, because it installs something or needs the reader's own
data or hardware, is fenced as `sh no-run` or `python no-run`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.unsanitized

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```([^\n]*)\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@each_page
def test_examples_run(page, irb, tmp_path, monkeypatch):
    synthetic = irb.synth(eyes=40, samples=5)
    synthetic[[i for i in range(200) if i % 5]].save("gallery.npz")
    synthetic[::5].save("probes.npz")
    (tmp_path / "data").symlink_to(ROOT / "data")
    (tmp_path / "build").symlink_to(BUILD)
    for folder in (Path(sys.executable).parent, BUILD):
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    variables = {}
    for language, code in blocks(page):
        if language == "sh":
            subprocess.run(["bash", "-euxo", "pipefail", "-c", code], check=True, timeout=300)
        elif language == "python":
            exec(compile(code, page.name, "exec"), variables)  # noqa: S102


@each_page
def test_no_example_escapes(page):
    """Neither a block of another language nor an indented one would run."""
    assert not {language for language, _ in blocks(page)} & {"", "bash", "shell", "console", "py"}
    prose = re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    assert not re.findall(r"^ {4,}(?:build/)?irisbatch.*|^ +```(?:sh|python)$", prose, re.MULTILINE)


@each_page
def test_options_and_links_exist(page, irisbatch):
    """All that can be checked of the commands that do not run."""
    text = page.read_text()
    unrun = [code.replace("\\\n", " ") for kind, code in blocks(page) if kind == "sh no-run"]
    lines = "\n".join(unrun + re.findall(r"`(irisbatch [^`]*)`", text))
    for command, rest in re.findall(
        r"(?<![/\w])irisbatch(?:-mpi)? (?!help)([a-z]+)([^|#\n]*)", lines
    ):
        known = re.findall(r"--[a-z-]+", irisbatch("help", command).stdout)
        assert set(re.findall(r"--[a-z-]+", rest)) <= set(known)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
