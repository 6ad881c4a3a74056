"""A gallery that stays ready to be searched."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _header as c
from ._c import Handle, library
from ._errors import UsageError
from ._gallery import Gallery, pointer_of
from ._job import Job, new_worker
from ._keywords import spell_out
from ._request import Request, Scoring

if TYPE_CHECKING:
    from typing_extensions import Unpack

CANDIDATE = np.dtype(c.irb_candidate)


class Indexing(Scoring, total=False):
    comparator: str


class Found(NamedTuple):
    """Each probe's closest templates, best first. All are [probes, top].

    `index` counts templates in the order in which they were added. A place with no candidate has
    index -1 and score NaN. `shift`, `differing` and `valid` are those of the least distance.
    """

    index: NDArray[np.int32]  # type: ignore[assignment]  # it hides tuple.index
    score: NDArray[np.float64]
    shift: NDArray[np.int32]
    differing: NDArray[np.int32]
    valid: NDArray[np.int32]


class Index:
    """A copy of a gallery that stays packed, on its devices, between searches, and can grow.

    Threads may share an index. They take turns, and each search uses all the cores.
    """

    @spell_out
    def __init__(self, gallery: Gallery, **options: Unpack[Indexing]) -> None:
        request = Request(gallery, None, **options)
        self._pointer, self._turn = Handle(library.irb_index_free), threading.Lock()
        # A new thread would start OpenMP's threads anew, which can take as long as a search.
        self._worker, self._process = new_worker(), os.getpid()
        self._progress = request.job.progress
        arguments = gallery._pointer, request.options, request.job.options, self._pointer
        request.job.call(library.irb_index_create, *arguments)

    def __len__(self) -> int:
        with self._turn:
            return int(library.irb_index_count(self._pointer))

    def __repr__(self) -> str:
        return f"<irisbatch.Index of {len(self):,} templates>"

    def name(self, index: int) -> str:
        """The name of a template that a search found or, if it has none, its index as text."""
        if not 0 <= index < len(self):
            raise IndexError(f"{index} is not among the index's {len(self)} templates")
        with self._turn:
            name = library.irb_index_name(self._pointer, int(index))
        return str(index if name is None else name.decode())

    def add(self, more: Gallery) -> None:
        """Appends copies of more templates. If they are refused, the index is as it was."""
        self._call(Job(progress=False), library.irb_index_add, pointer_of(more))

    def search(self, probes: Gallery, top: int = 1) -> Found:
        """Finds each probe's `top` closest templates.

        A failed pair is no candidate, and nor is a template with the probe's name and bits.
        """
        pointer, job = pointer_of(probes), Job(progress=self._progress)
        if not 0 < top <= c.INT32_MAX:
            raise UsageError(f"top is {top}; it must be from 1 to 2^31 - 1")
        found = np.empty((len(probes), top), CANDIDATE)
        self._call(job, library.irb_index_search, pointer, top, job.observer, found.ctypes)
        return Found(*(found[field] for field in Found._fields))

    def _call(self, job: Job, function: Callable[..., int], *arguments: Any) -> None:
        # The turn is held by the job's own thread, which may outlive an interrupted caller.
        def in_turn(error: c.irb_error) -> int:
            with self._turn:
                return function(self._pointer, *arguments, error)

        if self._process != os.getpid():  # a forked child has none of its parent's threads
            self._worker, self._process = new_worker(), os.getpid()
        job.worker = self._worker
        job.call(in_turn)
