"""What results have in common: their JSON, their text and their reports."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Sequence
from typing import Any

from . import _header as c
from ._c import Handle, StrPath, library, string, strings
from ._job import Job


def check_output(path: StrPath | None, kind: int, inputs: Sequence[StrPath]) -> None:
    """Refuses a path that does not suit an IRB_OUTPUT_ kind, or that would replace an input."""
    output = c.irb_output_path(string(path), kind)
    Job().call(library.irb_outputs_prepare, output, 1, *strings(inputs), None, None)


def absolute(*paths: StrPath | None) -> list[str]:
    """For remembering inputs, since the current folder may change."""
    return [os.path.abspath(path) for path in paths if path is not None]


class Result:
    """Something that the command line prints: `str` gives its text, and `to_dict` its JSON."""

    def __init__(self, noun: str, pointer: Any, inputs: Sequence[str] = ()) -> None:
        self._noun = noun  # as in the names of its C functions
        self._pointer = pointer
        self._inputs = list(inputs)  # the files that it came from

    def to_dict(self) -> dict[str, Any]:
        parsed: dict[str, Any] = json.loads(Job().text(self._function("json"), self._pointer))
        return parsed

    def __str__(self) -> str:
        return Job().text(self._function("text"), self._pointer)

    def __repr__(self) -> str:
        return str(self)

    def _function(self, verb: str) -> Any:
        return getattr(library, f"irb_{self._noun}_{verb}")


class Report(Result):
    """A result with advice and an HTML report, which is also how a notebook shows it."""

    def __str__(self) -> str:
        return self._render(c.IRB_FORMAT_TEXT)

    def to_html(self) -> str:
        return self._render(c.IRB_FORMAT_HTML)

    def save_report(self, path: StrPath) -> None:
        self._save(path, c.IRB_OUTPUT_REPORT, "report")

    def save_plots(self, folder: StrPath) -> None:
        """Writes each plot as NAME.svg, with its data in NAME.csv."""
        self._save(folder, c.IRB_OUTPUT_PLOTS, "plots")

    def save_table(self, path: StrPath) -> None:
        """Writes the error rates for a paper (.tex) or a spreadsheet (.csv)."""
        self._save(path, c.IRB_OUTPUT_PAPER_TABLE, "table")

    def _subjects(self) -> list[Any]:
        return [self._pointer]

    def _document(self) -> Handle:
        document = Handle(library.irb_document_free)
        document.value = Job().run(self._function("document"), *self._subjects())
        return document

    def _render(self, kind: int) -> str:
        return Job().text(library.irb_document_render, self._document(), kind, None)

    def _save(self, path: StrPath, kind: int, field: str) -> None:
        check_output(path, kind, self._inputs)
        files = c.irb_document_files(**{field: string(path)})
        Job().call(library.irb_document_save, self._document(), files)

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and the notebook's apart.
        style = "width: 100%; height: 45em; border: 0; resize: vertical"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'
