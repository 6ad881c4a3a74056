"""Galleries: from arrays, open-iris's objects, files, folders and the generator."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Optional, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as c
from ._c import Handle, StrPath, library, rotation, string, strings, view
from ._errors import InputError, UsageError
from ._job import Job, Progress, Running
from ._keywords import spell_out
from ._results import Result, absolute, check_output

if TYPE_CHECKING:
    from typing_extensions import Unpack

Texts = Optional[Iterable[Any]]  # strings or whole numbers, one for each template

FIELDS = {
    "labels": c.IRB_LABEL,
    "names": c.IRB_NAME,
    "sides": c.IRB_SIDE,
    "sessions": c.IRB_SESSION,
}
OPEN_IRIS_SHIFTS = 15
ROTATIONS = "rings", "whole"


class IrisTemplate(Protocol):
    """open-iris's class: for each wavelet, an array of [rings, angles, real and imaginary]."""

    iris_codes: list[NDArray[Any]]
    mask_codes: list[NDArray[Any]]


class Layout(TypedDict, total=False):
    """Which bit of an array is which, where its shape does not say."""

    format: str | None
    axes: str | Sequence[str] | None
    shape: str | Sequence[int] | None
    mask_means: str | None
    scales: int | None


class Gallery(Result):
    """Templates of one shape, copied into the library's packed form. It never changes.

    `codes` and `masks` hold bits, [N, planes, rings, angles] or [N, rings, angles], and mask 1 is
    valid; the keywords from `format` on describe other layouts. In their place, `codes` may be a
    list of open-iris's `IrisTemplate`s. A label names the eye. `shifts` is the largest shift that
    matching tries by default, and `rotate` how it turns them: "rings" or "whole". `columns` maps
    further names to a value for each template.
    """

    @spell_out
    def __init__(
        self,
        codes: ArrayLike | Sequence[IrisTemplate],
        masks: ArrayLike | None = None,
        labels: Texts = None,
        names: Texts = None,
        sides: Texts = None,
        sessions: Texts = None,
        shifts: int | None = None,
        trust_input: bool = False,
        *,
        rotate: str | None = None,
        columns: Mapping[str, Iterable[Any]] | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        bits: Any = codes
        from_open_iris = len(bits) and hasattr(next(iter(bits)), "iris_codes")
        if from_open_iris:
            if masks is not None:
                raise UsageError("open-iris's templates hold their own masks; name labels=")
            bits, masks = planes_of(bits, "iris_codes"), planes_of(bits, "mask_codes")
        if any(isinstance(each, np.ma.MaskedArray) for each in (bits, next(iter(bits), None))):
            raise UsageError("codes is a masked array; give codes.data, and ~codes.mask as masks")
        if masks is None and layout.get("mask_means"):
            raise UsageError("mask_means needs masks")
        if layout.get("scales") and layout.get("format") != "masek":
            raise UsageError('scales needs format="masek"')
        self._start()
        job = Job(progress=False)
        options = load_options(job, {**layout, "trust_input": trust_input})
        mask_view = None if masks is None else view(masks)
        job.call(library.irb_gallery_from_arrays, view(bits), mask_view, options, self._pointer)
        if from_open_iris:
            library.irb_gallery_set_shifts(self._pointer, OPEN_IRIS_SHIFTS)
            Job().call(library.irb_gallery_set_origin, self._pointer, b"format open-iris")
        if shifts is not None:
            self._set_shifts(shifts)
        if rotate is not None:
            library.irb_gallery_set_rotation(self._pointer, rotation(rotate))
        self._set_texts(names=names, labels=labels, sides=sides, sessions=sessions)
        self._set_columns({} if columns is None else columns)

    def _start(self, inputs: Sequence[str] = ()) -> None:
        super().__init__("gallery_info", Handle(library.irb_gallery_free), inputs)
        self._cache: dict[int, NDArray[np.str_]] = {}

    @classmethod
    def _empty(cls, inputs: Sequence[str] = ()) -> Gallery:
        """One whose pointer the library is about to fill."""
        gallery = cls.__new__(cls)
        gallery._start(inputs)
        return gallery

    def _set_shifts(self, shifts: int) -> None:
        checked = c.irb_match_options().update(shifts=shifts).shifts
        library.irb_gallery_set_shifts(self._pointer, checked)
        if self.shifts != checked:
            raise UsageError(f"shifts is {shifts}, not from 0 to half the {self.shape[2]} angles")

    def _set_column(self, key: str, column: int, values: Iterable[Any]) -> None:
        try:
            array = view(text_array(values, any_value=column >= c.IRB_FIELDS))
            Job().call(library.irb_gallery_set_texts, self._pointer, column, array)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    def _set_texts(self, **fields: Texts) -> None:
        for key, texts in fields.items():
            if texts is not None:
                self._set_column(key, FIELDS[key], texts)

    def _set_columns(self, columns: Mapping[str, Iterable[Any]]) -> None:
        for name, values in columns.items():
            column = ctypes.c_int()
            arguments = self._pointer, str(name).encode(), ctypes.byref(column)
            Job().call(library.irb_gallery_add_column, *arguments)
            if library.irb_gallery_text(self._pointer, column, 0) is not None:
                raise UsageError(f"the column {name!r} is given twice")
            self._set_column(name, column.value, values)

    def __len__(self) -> int:
        return int(library.irb_gallery_count(self._pointer))

    @property
    def shape(self) -> tuple[int, int, int]:
        """A template's planes, rings and angles."""
        shape = library.irb_gallery_shape(self._pointer)
        return shape.planes, shape.rings, shape.angles

    @property
    def shifts(self) -> int:
        return int(library.irb_gallery_shifts(self._pointer))

    @property
    def codes(self) -> NDArray[np.bool_]:
        """A fresh copy, [N, planes, rings, angles]."""
        return self._bits(range(len(self)), of_masks=False)

    @property
    def masks(self) -> NDArray[np.bool_]:
        return self._bits(range(len(self)), of_masks=True)

    @property
    def labels(self) -> NDArray[np.str_] | None:
        """Like all its text, an array that may not be written to."""
        return self._column(c.IRB_LABEL)

    @property
    def names(self) -> NDArray[np.str_] | None:
        return self._column(c.IRB_NAME)

    @property
    def sides(self) -> NDArray[np.str_] | None:
        return self._column(c.IRB_SIDE)

    @property
    def sessions(self) -> NDArray[np.str_] | None:
        return self._column(c.IRB_SESSION)

    @property
    def columns(self) -> dict[str, NDArray[np.str_]]:
        """All its text, under name, eye, side, session and your own headings, as for a DataFrame."""
        found = {}
        for column in range(c.IRB_MAX_COLUMNS):
            if (name := library.irb_gallery_column_name(self._pointer, column)) is None:
                break
            if (texts := self._column(column)) is not None:
                found[name.decode()] = texts
        return found

    @property
    def origin(self) -> str | None:
        """What made the templates, as "encoder masek" or "format osiris", if that is known."""
        origin = library.irb_gallery_origin(self._pointer)
        return None if origin is None else str(origin.decode())

    @property
    def rotate(self) -> str:
        """How matching turns the templates by default: "rings" or "whole"."""
        return ROTATIONS[int(library.irb_gallery_rotation(self._pointer))]

    @property
    def failures(self) -> list[tuple[str, str]]:
        """The name and the reason of each failure to enrol."""
        count = library.irb_gallery_failure_count(self._pointer)
        failures = (library.irb_gallery_failure(self._pointer, i) for i in range(count))
        return [(failure.name.decode(), failure.reason.decode()) for failure in failures]

    def _bits(self, indices: Sequence[int], of_masks: bool) -> NDArray[np.bool_]:
        bits = np.empty((len(indices), *self.shape), np.bool_)
        for index, row in zip(indices, bits):
            outputs = (None, row.ctypes.data) if of_masks else (row.ctypes.data, None)
            library.irb_gallery_get_bits(self._pointer, index, *outputs)
        return bits

    def _column(self, column: int) -> NDArray[np.str_] | None:
        if column not in self._cache:
            if library.irb_gallery_text(self._pointer, column, 0) is None:
                return None
            width = library.irb_gallery_get_texts(self._pointer, column, None, 0)
            texts = np.zeros(len(self), f"U{width}")
            library.irb_gallery_get_texts(self._pointer, column, texts.ctypes.data, width)
            texts.flags.writeable = False
            self._cache[column] = texts
        return self._cache[column]

    def _arguments(self, indices: Sequence[int]) -> tuple[Any, ...]:
        """Those that would make a gallery of some of these templates, without any check."""
        bits = [self._bits(indices, of_masks) for of_masks in (False, True)]
        fields = map(self._column, FIELDS.values())
        texts = (None if field is None else field[list(indices)] for field in fields)
        return *bits, *texts, self.shifts, True

    def __getitem__(self, which: slice | ArrayLike) -> Gallery:
        """A gallery of the templates that an index, a slice, or an array of either kind picks."""
        every: Any = np.arange(len(self), dtype=np.uintp)
        picked, part = np.ascontiguousarray(every[which]).ravel(), Gallery._empty(self._inputs)
        job = Job()
        job.kept.append(picked)
        arguments = self._pointer, picked.ctypes.data, len(picked), part._pointer
        job.call(library.irb_gallery_select, *arguments)
        return part

    def where(self, *conditions: str) -> Gallery:
        """A gallery of the templates that meet every condition, as "sensor=A" or "usable>0.7"."""
        part = Gallery._empty(self._inputs)
        Job().call(library.irb_gallery_where, self._pointer, *strings(conditions), part._pointer)
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        fields = ("name", "eye", "side", "session")
        columns = {name: texts for name, texts in self.columns.items() if name not in fields}
        trusted = library.irb_gallery_is_trusted(self._pointer)
        state = self._inputs, columns, self.origin, self.rotate, self.failures, trusted
        return Gallery, self._arguments(range(len(self))), state

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):  # pickled by release 0.1.0
            self._inputs = state["_inputs"]
            return
        self._inputs, columns, origin, rotate, failures, trusted = state
        self._set_columns(columns)
        Job().call(library.irb_gallery_set_origin, self._pointer, string(origin))
        library.irb_gallery_set_rotation(self._pointer, rotation(rotate))
        library.irb_gallery_set_trusted(self._pointer, trusted)
        for name, reason in failures:
            arguments = self._pointer, name.encode(), reason.encode()
            Job().call(library.irb_gallery_add_failure, *arguments)

    def save(self, path: StrPath) -> None:
        """Writes a packed .npz, whole or not at all, readable by its owner alone."""
        check_output(path, c.IRB_OUTPUT_GALLERY, self._inputs)
        Job().call(library.irb_gallery_save, self._pointer, string(path))


def pointer_of(gallery: Gallery) -> Handle:
    if not isinstance(gallery, Gallery):
        raise TypeError(f"expected a Gallery, not {type(gallery).__name__}; see Gallery and load")
    pointer: Handle = gallery._pointer
    return pointer


def concatenate(galleries: Iterable[Gallery]) -> Gallery:
    """Joins galleries of one shape and origin, in order. A name may be in only one of them."""
    if isinstance(galleries, Gallery):
        raise TypeError("expected a list of galleries, not one Gallery")
    parts = list(galleries)
    pointers = (ctypes.c_void_p * len(parts))(*(pointer_of(part).value for part in parts))
    joined = Gallery._empty([path for part in parts for path in part._inputs])
    Job().call(library.irb_gallery_concatenate, pointers, len(parts), joined._pointer)
    return joined


def planes_of(templates: Iterable[IrisTemplate], key: str) -> NDArray[Any]:
    """Planes are in the order of open-iris's files: by wavelet, then real and imaginary."""
    wavelets = [getattr(template, key) for template in templates]
    shapes = {(len(arrays), *array.shape) for arrays in wavelets for array in arrays}
    if len(shapes) != 1:
        raise InputError(f"{key} must be of one shape, not {sorted(shapes)}")
    _, rings, angles, _ = shapes.pop()
    return np.moveaxis(np.array(wavelets), -1, 2).reshape(len(wavelets), -1, rings, angles)


def text_array(texts: Iterable[Any], any_value: bool = False) -> NDArray[Any]:
    """A column of the user's own may have `any_value`: fractions, and None or NaN for none."""
    if isinstance(texts, np.ndarray) and texts.dtype.kind in "iufSU":
        return texts
    if isinstance(texts, (str, os.PathLike, Mapping, set)):
        raise InputError(f"it is a {type(texts).__name__}, not a list in the templates' order")
    items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in texts]
    for index, item in enumerate(items):
        if isinstance(item, float) and item.is_integer():
            items[index] = int(item)
        elif any_value and (item is None or (isinstance(item, Real) and np.isnan(float(item)))):
            items[index] = ""
        # NumPy would spell a missing label "nan", and all of those would be one eye.
        elif not any_value and not isinstance(item, (str, bytes, Integral)):
            raise InputError(f"item {index} is {item!r}, not text or a whole number")
    return np.array([item.decode() if isinstance(item, bytes) else str(item) for item in items])


class Reading(Layout, total=False):
    """How files are read and labelled: the command line's input options."""

    labels: StrPath | None
    name_column: str | None
    eye_column: str | None
    eye_pattern: str | None
    naming: str | None
    masks: StrPath | None
    code_suffix: str | None
    mask_suffix: str | None
    code_key: str | None
    mask_key: str | None
    circles: StrPath | None
    trust_input: bool


def load_options(job: Job, reading: Mapping[str, Any]) -> c.irb_load_options:
    options = c.irb_load_options(observer=job.observer, memory=job.options.memory)
    for key, value in reading.items():
        if key in ("axes", "shape") and isinstance(value, (tuple, list)):
            value = ",".join(map(str, value))
        options.update(
            **{key: value if key in ("scales", "threads", "trust_input") else string(value)}
        )
    return options


def prepare_to_read(path: StrPath, job: Job, reading: Any) -> tuple[Gallery, c.irb_load_options]:
    inputs = absolute(path, *map(reading.get, ("labels", "masks", "circles")))
    return Gallery._empty(inputs), load_options(job, reading)


@spell_out
def load(
    path: StrPath,
    *,
    encoder: str | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: bool | Progress | None = None,
    **reading: Unpack[Reading],
) -> Gallery:
    """Reads a gallery file, another tool's templates, or a folder of images to encode."""
    job = Job(memory=memory, progress=progress)
    gallery, options = prepare_to_read(path, job, dict(reading, encoder=encoder, threads=threads))
    job.call(library.irb_gallery_load, string(path), options, gallery._pointer)
    return gallery


@spell_out
def load_both(
    gallery: StrPath,
    probes: StrPath,
    *,
    encoder: str | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: bool | Progress | None = None,
    **reading: Unpack[Reading],
) -> tuple[Gallery, Gallery]:
    """Reads a gallery and its probes, and refuses a label row or a mask that would serve both."""
    job = Job(memory=memory, progress=progress)
    first, options = prepare_to_read(gallery, job, dict(reading, encoder=encoder, threads=threads))
    second, _ = prepare_to_read(probes, job, reading)
    paths = string(gallery), string(probes)
    job.call(library.irb_gallery_load_both, *paths, options, first._pointer, second._pointer)
    return first, second


@spell_out
def synth(
    like: str | None = None,
    *,
    eyes: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
    **running: Unpack[Running],
) -> Gallery:
    """Makes a labelled synthetic gallery like "ising", "masek" or "open-iris"."""
    options = library.irb_synth_defaults()
    options.update(like=string(like), eyes=eyes, samples=samples, seed=seed)
    job, gallery = Job(**running), Gallery._empty()
    job.call(library.irb_synth, options, job.options, gallery._pointer)
    return gallery


@spell_out
def encode_folder(
    folder: StrPath,
    encoder: str = "masek",
    *,
    threads: int | None = None,
    progress: bool | Progress | None = None,
    **reading: Unpack[Reading],
) -> Gallery:
    """Encodes the images under a folder, as `irisbatch encode` does."""
    job = Job(threads=threads, progress=progress)
    gallery, options = prepare_to_read(folder, job, reading)
    arguments = string(folder), string(encoder), options, job.options, gallery._pointer
    job.call(library.irb_encode_folder, *arguments)
    return gallery
