"""Models, for the comparators that need one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _header as c
from ._c import Handle, StrPath, library, rotation, string
from ._gallery import Gallery, pointer_of
from ._job import Job, Running
from ._keywords import spell_out
from ._results import Result, absolute, check_output
from ._settings import refuse_negative

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model(Result):
    """The parameters of "gaussfit", "minhd+gaussfit" and "learned", from `train` or `load_model`."""

    def save(self, path: StrPath) -> None:
        check_output(path, c.IRB_OUTPUT_MODEL, self._inputs)
        Job().call(library.irb_model_save, self._pointer, string(path))


def load_model(path: StrPath) -> Model:
    model = Model("model", Handle(library.irb_model_free), absolute(path))
    Job().call(library.irb_model_load, string(path), model._pointer)
    return model


@spell_out
def train(
    gallery: Gallery,
    *,
    train_eyes: int | None = None,
    baseline: float | None = None,
    sigma: float | None = None,
    shifts: int | None = None,
    min_bits: int | None = None,
    rotate: str | None = None,
    **running: Unpack[Running],
) -> Model:
    """Fits a model to the first `train_eyes` eyes of a labelled gallery."""
    refuse_negative(baseline=baseline, sigma=sigma)
    options = library.irb_train_defaults()
    options.update(train_eyes=train_eyes, baseline=baseline, sigma=sigma)
    options.update(shifts=shifts, min_bits=min_bits, rotation=rotation(rotate))
    job, fitted = Job(**running), Handle(library.irb_model_free)
    job.call(library.irb_train, pointer_of(gallery), options, job.options, fitted)
    return Model("model", fitted, gallery._inputs)
