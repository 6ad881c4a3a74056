"""Seeded Ising reconstruction, and the two studies built on it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as c
from ._c import Handle, StrPath, choice, doubles, fill, library, string
from ._errors import InputError, UsageError
from ._gallery import Gallery, pointer_of
from ._job import Job, Running
from ._keywords import spell_out
from ._results import Report, Result, absolute, check_outputs

if TYPE_CHECKING:
    from typing_extensions import Unpack

METHODS = [name.decode() for name in takewhile(bool, map(library.irb_ising_method_name, count()))]


class Sampling(Running, total=False):
    method: str | None
    repeats: int | None
    snapshots: int | None
    interval: int | None
    seed: int | None


class Seeding(Sampling, total=False):
    fraction: float | None
    seed_mask: ArrayLike | StrPath | None


class Reconstructing(Seeding, total=False):
    jv: float | None
    jh: float | None
    marginals: bool


def prepare(
    gallery: Gallery,
    options: c.irb_ising_options,
    /,
    *,
    method: str | None = None,
    repeats: int | None = None,
    snapshots: int | None = None,
    interval: int | None = None,
    seed: int | None = None,
    fraction: float | None = None,
    seed_mask: ArrayLike | StrPath | None = None,
    jv: float | None = None,
    jh: float | None = None,
    marginals: bool = False,
    **running: Unpack[Running],
) -> tuple[Job, list[str]]:
    """Fills `options`, and returns the job and its input files."""
    job, shape = Job(**running), library.irb_gallery_shape(pointer_of(gallery))
    options.update(method=choice("method", method, METHODS), repeats=repeats, seed=seed)
    options.update(snapshots=snapshots, interval=interval, marginals=marginals)
    options.update(fraction=fraction, jv=jv, jh=jh)
    if seed_mask is None:
        return job, gallery._inputs
    if fraction is not None:
        raise UsageError("seed_mask and fraction both choose the seeds; give one of them")
    if isinstance(seed_mask, (str, os.PathLike)):
        loaded = Handle()
        job.call(library.irb_ising_load_seed_mask, string(seed_mask), shape, loaded)
        job.kept.append(loaded)
        options.seed_mask = loaded
        return job, gallery._inputs + absolute(seed_mask)
    if np.shape(seed_mask) not in (gallery.shape, gallery.shape[1:]):
        raise InputError(f"seed_mask is {np.shape(seed_mask)}, but a template is {gallery.shape}")
    bits = np.ascontiguousarray(np.broadcast_to(seed_mask, gallery.shape), np.bool_)
    job.kept.append(bits)
    options.seed_mask = bits.ctypes.data
    return job, gallery._inputs


class Reconstruction(Result):
    """Item i is repeat i % repeats of template i // repeats.

    The arrays are [items, planes, rings, angles]. `probability` is None without `marginals`.
    """

    def __init__(
        self,
        figures: c.irb_ising_result,
        originals: Gallery,
        packed: dict[str, NDArray[np.uint8]],
        probability: NDArray[np.float32] | None,
    ) -> None:
        super().__init__("ising_result", ctypes.pointer(figures))
        self._originals, self._packed, self._repeats = originals, packed, figures.settings.repeats
        self.probability = probability

    def _unpack(self, key: str) -> NDArray[np.bool_]:
        angles = self._originals.shape[-1]
        return np.unpackbits(self._packed[key], axis=-1, count=angles).view(np.bool_)

    @cached_property
    def codes(self) -> NDArray[np.bool_]:
        return self._unpack("codes")

    @cached_property
    def seeds(self) -> NDArray[np.bool_]:
        """The bits that were held fixed."""
        return self._unpack("seeds")

    @cached_property
    def starts(self) -> NDArray[np.bool_]:
        """The first states: the seeds, and random bits elsewhere."""
        return self._unpack("starts")

    @cached_property
    def gallery(self) -> Gallery:
        """The reconstructions, each with its original's mask, label and name."""
        originals = np.arange(len(self._originals)).repeat(self._repeats).tolist()
        _, *others = self._originals._arguments(originals)
        made = Gallery(self.codes, *others)
        made._inputs = self._originals._inputs
        return made


@spell_out
def reconstruct(gallery: Gallery, **keywords: Unpack[Reconstructing]) -> Reconstruction:
    """Grows whole templates from some of their bits, and keeps them in memory."""
    options = library.irb_ising_defaults()
    job, _ = prepare(gallery, options, **keywords)
    work, room = Handle(library.irb_ising_job_free), Handle(library.irb_ising_batch_free)
    job.call(library.irb_ising_job_create, gallery._pointer, options, job.options, work)
    job.call(library.irb_ising_batch_create, work, 0, room)
    batch = ctypes.cast(room, ctypes.POINTER(c.irb_ising_batch)).contents

    items, (planes, rings, angles) = library.irb_ising_job_items(work), gallery.shape
    packed_shape = items, planes, rings, (angles + 7) // 8
    arrays: dict[str, NDArray[Any]] = {
        key: np.empty(packed_shape, np.uint8) for key in ("codes", "seeds", "starts")
    }
    if options.marginals:
        arrays["probability"] = np.empty((items, *gallery.shape), np.float32)
    tally = c.irb_ising_tally()

    def run_batches(error: c.irb_error) -> int:
        for first in range(0, items, batch.capacity):
            size = min(batch.capacity, items - first)
            if status := library.irb_ising_job_run(work, first, size, batch, tally, error):
                return int(status)
            for key, array in arrays.items():
                fill(array[first : first + size], getattr(batch, key))
        return int(c.IRB_OK)

    job.kept += [gallery, room]
    job.call(run_batches)
    figures = library.irb_ising_job_result(work, tally)
    return Reconstruction(figures, gallery, arrays, arrays.get("probability"))


@spell_out
def reconstruct_to_files(
    gallery: Gallery,
    out: StrPath | None,
    *,
    pictures: StrPath | None = None,
    **keywords: Unpack[Reconstructing],
) -> Result:
    """The same in bounded memory, writing what `irisbatch reconstruct` writes."""
    options, figures = library.irb_ising_defaults(), c.irb_ising_result()
    job, inputs = prepare(gallery, options, **keywords)
    check_outputs([out], inputs)
    outputs = c.irb_ising_outputs(string(out), string(pictures))
    job.call(library.irb_reconstruct, gallery._pointer, options, outputs, job.options, figures)
    return Result("ising_result", ctypes.pointer(figures))


class CouplingStudy(Report):
    def __init__(self, inputs: Sequence[str], jv: Sequence[float], jh: Sequence[float]) -> None:
        super().__init__("coupling_study", Handle(library.irb_coupling_study_free), inputs)
        self.jv: NDArray[np.float64] = np.array(jv)
        self.jh: NDArray[np.float64] = np.array(jh)

    @property
    def distance(self) -> NDArray[np.float64]:
        """The mean distance of a reconstruction to its original, [jv, jh]."""
        means = [point["mean"] for point in self.to_dict()["grid"]]
        return np.array(means, np.float64).reshape(len(self.jv), len(self.jh))


@spell_out
def study_coupling(
    gallery: Gallery,
    *,
    templates: int | None = None,
    jv: float | Iterable[float] | None = None,
    jh: float | Iterable[float] | None = None,
    **keywords: Unpack[Seeding],
) -> CouplingStudy:
    """Finds the couplings that reconstruct best, over a grid."""
    options = library.irb_coupling_defaults().update(templates=templates)
    job, inputs = prepare(gallery, options.ising, **keywords)
    if jv is not None:
        options.jv, options.jv_count = doubles(jv)
    if jh is not None:
        options.jh, options.jh_count = doubles(jh)
    study = CouplingStudy(inputs, options.jv[: options.jv_count], options.jh[: options.jh_count])
    job.call(library.irb_study_coupling, gallery._pointer, options, job.options, study._pointer)
    return study


class SeedsStudy(Report):
    def __init__(self, inputs: Sequence[str]) -> None:
        super().__init__("seeds_study", Handle(library.irb_seeds_study_free), inputs)

    @property
    def match_rates(self) -> NDArray[np.float64]:
        """[fractions, 1001]: the share of reconstructions within i / 1000 of their originals."""
        return np.array([row["reconstructed"]["curve"] for row in self.to_dict()["fractions"]])


@spell_out
def study_seeds(
    gallery: Gallery,
    *,
    templates: int | None = None,
    fraction: float | Iterable[float] | None = None,
    jv: float | None = None,
    jh: float | None = None,
    threshold: float | None = None,
    shifts: int | None = None,
    search: bool = True,
    **keywords: Unpack[Sampling],
) -> SeedsStudy:
    """Finds how many seed bits identify an eye."""
    options = library.irb_seeds_defaults()
    options.update(templates=templates, threshold=threshold, shifts=shifts, search=search)
    job, inputs = prepare(gallery, options.ising, jv=jv, jh=jh, seed_mask=None, **keywords)
    if fraction is not None:
        options.fractions, options.fraction_count = doubles(fraction)
    study = SeedsStudy(inputs)
    job.call(library.irb_study_seeds, gallery._pointer, options, job.options, study._pointer)
    return study
