"""All-pairs statistics, whole or in shards."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _header as c
from ._c import Handle, StrPath, choice, library, string, strings
from ._errors import OutputError
from ._gallery import Gallery
from ._job import Job, Progress
from ._keywords import spell_out
from ._model import Model
from ._request import Evaluating, Request
from ._results import Report, Result, absolute, check_output

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Curves(NamedTuple):
    """One item for each of the 100,001 thresholds. A pair matches at or below a threshold.

    `genuine` and `impostor` count the scores above the threshold before, and up to this one.
    Without labels, `impostor` counts all pairs and the rates are NaN.
    """

    thresholds: NDArray[np.float64]
    genuine: NDArray[np.uint64]
    impostor: NDArray[np.uint64]
    fmr: NDArray[np.float64]
    fnmr: NDArray[np.float64]


class MatchResult(Report):
    """What `match` and `merge` find. `model` is the one given, or trained on the spot."""

    def __init__(self, inputs: Sequence[str], model: Model | None = None) -> None:
        super().__init__("match", Handle(library.irb_match_result_free), inputs)
        self.model = model

    def curves(self, comparator: str | None = None) -> Curves:
        """The exact histograms and error rates of a comparator, by default the first."""
        index = choice("comparator", comparator, self.to_dict()["settings"]["comparators"]) or 0
        size = c.IRB_SCORE_STEPS + 1
        counts, rates = np.empty((2, size), np.uint64), np.empty((2, size), np.float64)
        arrays = (array.ctypes.data for array in (*counts, *rates))
        library.irb_match_curves(self._pointer, index, *arrays)
        return Curves(np.arange(size) / c.IRB_SCORE_STEPS, *counts, *rates)

    def save_candidates(self, path: StrPath) -> None:
        """Writes the candidates of a run with `top` as CSV."""
        check_output(path, c.IRB_OUTPUT_CSV, self._inputs)
        Job().call(library.irb_write_candidates, string(path), self._pointer)

    def _subjects(self) -> list[Any]:
        return [self._pointer, self.model._pointer if self.model else None]


@spell_out
def match(
    gallery: Gallery,
    probes: Gallery | None = None,
    *,
    scores: StrPath | None = None,
    matrix: StrPath | None = None,
    pyeer: StrPath | None = None,
    bob: StrPath | None = None,
    checkpoint: StrPath | None = None,
    **options: Unpack[Evaluating],
) -> MatchResult:
    """Compares all pairs within a gallery, or each probe with each of its templates.

    `scores`, `matrix`, `pyeer` and `bob` are files to stream the scores to. A run that is stopped
    resumes from its `checkpoint`. The other keywords are those of `irisbatch match`.

    If a file cannot be written, the others are, and the `OutputError` has the `result`.
    """
    request = Request(gallery, probes, **options)
    request.fields.update(scores=string(scores), matrix=string(matrix), bob=string(bob))
    request.fields.part.update(checkpoint=string(checkpoint))
    if pyeer is not None:
        request.fields.pyeer_genuine = string(f"{os.fspath(pyeer)}_genuine.txt")
        request.fields.pyeer_impostor = string(f"{os.fspath(pyeer)}_impostor.txt")
    result = MatchResult(request.inputs)
    try:
        request.run(result._pointer)
    except OutputError as error:
        vars(error)["result"] = result if result._pointer else None
        raise
    finally:
        result.model = request.model
    return result


@spell_out
def match_shard(
    gallery: Gallery,
    probes: Gallery | None = None,
    *,
    shard: int,
    shards: int,
    out: StrPath,
    checkpoint: StrPath | None = None,
    **options: Unpack[Evaluating],
) -> Result:
    """Scores one share of the pairs, `shard` counting from 1, and writes a part for `merge`."""
    request, info = Request(gallery, probes, **options), c.irb_part_info()
    request.fields.part.update(shard=shard, shards=shards)
    request.fields.part.update(out=string(out), checkpoint=string(checkpoint))
    request.run(info=info)
    return Result("part", ctypes.pointer(info))


def merge(parts: Iterable[StrPath], *, progress: bool | Progress | None = None) -> MatchResult:
    """The result of a whole run, from all its parts in any order."""
    paths = list(parts)
    job, result = Job(progress=progress), MatchResult(absolute(*paths))
    job.call(library.irb_merge, *strings(paths), job.observer, result._pointer)
    return result
