"""Turns the keywords of the matching functions into the library's arguments."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._c import Handle, StrPath, doubles, library, rotation, string, strings
from ._errors import UsageError
from ._gallery import Gallery, pointer_of
from ._job import Job, Running, log
from ._model import Model, load_model, train
from ._results import absolute, check_outputs

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Comparing(Running, total=False):
    """Which pairs are scored, and how."""

    shifts: int | None
    min_bits: int | None
    rotate: str | None
    comparator: str | Sequence[str]
    typical_bits: float | None
    model: Model | StrPath | None
    train_eyes: int | None
    baseline: float | None
    sigma: float | None
    same_side: bool
    cross_session: bool
    pairs: ArrayLike | StrPath | None
    skip_unknown: bool


class Evaluating(Comparing, total=False):
    """What is worked out from the scores."""

    threshold: float | Iterable[float]
    top: int | None
    fpir: float | Iterable[float]
    audit: int | None
    resamples: int | None
    seed: int | None


class Request:
    """Checks the options and the outputs, and then loads or trains whatever the run needs."""

    def __init__(
        self,
        gallery: Gallery,
        probes: Gallery | None,
        outputs: Sequence[StrPath | None] = (),
        /,
        *,
        shifts: int | None = None,
        min_bits: int | None = None,
        rotate: str | None = None,
        comparator: str | Sequence[str] = (),
        typical_bits: float | None = None,
        model: Model | StrPath | None = None,
        train_eyes: int | None = None,
        baseline: float | None = None,
        sigma: float | None = None,
        same_side: bool = False,
        cross_session: bool = False,
        pairs: ArrayLike | StrPath | None = None,
        skip_unknown: bool = False,
        threshold: float | Iterable[float] = (),
        top: int | None = None,
        fpir: float | Iterable[float] = (),
        audit: int | None = None,
        resamples: int | None = None,
        seed: int | None = None,
        **running: Unpack[Running],
    ) -> None:
        self.job = Job(**running)
        self.galleries = pointer_of(gallery), None if probes is None else pointer_of(probes)
        self.inputs = gallery._inputs + ([] if probes is None else probes._inputs)
        options = self.options = library.irb_match_defaults()
        options.update(shifts=shifts, min_bits=min_bits, rotation=rotation(rotate))
        options.update(typical_bits=typical_bits, same_side=same_side, cross_session=cross_session)
        options.update(top=top, audit_length=audit, resamples=resamples, seed=seed)
        names = [comparator] if isinstance(comparator, str) else comparator
        options.comparators, options.comparator_count = strings(names)
        options.thresholds, options.threshold_count = doubles(threshold)
        options.fpirs, options.fpir_count = doubles(fpir)
        self.job.call(library.irb_match_check, options)

        if isinstance(pairs, (str, os.PathLike)):
            self.load_pairs(pairs, skip_unknown)
        elif pairs is not None:
            self.list_pairs(pairs)
        self.model = model if model is None or isinstance(model, Model) else load_model(model)
        self.inputs += self.model._inputs if self.model else []
        check_outputs(outputs, self.inputs)

        training: Any = {"train_eyes": train_eyes, "baseline": baseline, "sigma": sigma}
        if not self.model and library.irb_match_needs_model(options):
            geometry: Any = {"shifts": shifts, "min_bits": min_bits, "rotate": rotate}
            self.model = train(gallery, **training, **geometry, **running)
            eyes = len(self.model.to_dict()["training_eyes"])
            log.warning("no model was given, so one was trained on the first %d eyes", eyes)
        elif any(value is not None for value in training.values()):
            raise UsageError(
                "train_eyes, baseline and sigma are for training on the spot, which happens only "
                "for a comparator that needs a model and without one"
            )
        options.model = self.model._pointer if self.model else None

    def load_pairs(self, path: StrPath, skip_unknown: bool) -> None:
        listed, count = Handle(), ctypes.c_size_t()
        arguments = *self.galleries, skip_unknown, self.job.observer, listed, count
        self.job.call(library.irb_pairs_load, string(path), *arguments)
        self.options.pairs, self.options.pair_count = listed, count
        self.job.kept.append(listed)
        self.inputs += absolute(path)

    def list_pairs(self, pairs: ArrayLike) -> None:
        given = np.asarray(pairs)
        if given.dtype.kind not in "iu" or given.shape[1:] != (2,):
            raise UsageError(f"pairs are {given.dtype} {given.shape}, not indices (pairs, 2)")
        listed = np.ascontiguousarray(given, np.uint32)
        if (listed != given).any():
            raise UsageError("pairs hold an index that is negative or too large")
        self.options.pairs, self.options.pair_count = listed.ctypes.data, len(listed)
        self.job.kept.append(listed)

    def call(
        self, function: Callable[..., int], *after: Any, paths: Sequence[StrPath] = ()
    ) -> None:
        shared = *self.galleries, self.options, self.job.options
        self.job.call(function, *map(string, paths), *shared, *after)
