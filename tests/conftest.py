"""Fixtures for the tests that drive the command line and the Python package as a user would."""

import importlib
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("IRB_BUILD", ROOT / "build")).resolve()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI has all that any test needs, so there a skip is a failure."""
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"


pytest_make_collect_report = pytest_runtest_makereport  # for a module that skips itself


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Python cannot load a library that was built with the address sanitizer."""
    for item in items:
        if "irb" in item.fixturenames:
            item.add_marker("unsanitized")


class Irisbatch:
    """Runs the program in the test's own folder and checks its exit status."""

    program = BUILD / "irisbatch"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, status=0, env=None):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, env=None):
        return json.loads(self(*arguments, "--json", env=env).stdout)

    def error(self, *arguments, status=1, env=None):
        """The message of a command that must fail and print no result."""
        done = self(*arguments, status=status, env=env)
        assert done.stdout == ""
        return done.stderr


@pytest.fixture
def irisbatch(tmp_path):
    return Irisbatch(tmp_path)


@pytest.fixture
def irb(monkeypatch, tmp_path):
    """The Python package as built, for this process and its children, in the test's own folder."""
    monkeypatch.syspath_prepend(BUILD / "python")
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    monkeypatch.chdir(tmp_path)
    return importlib.import_module("irisbatch")


@pytest.fixture
def peers():
    """Files written and scored by other tools, which are kept beside the project."""
    folder = ROOT.parent / "shared" / "peers"
    if not folder.is_dir():
        pytest.skip("../shared/peers is absent")
    return folder
