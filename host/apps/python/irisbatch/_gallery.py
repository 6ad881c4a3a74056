"""Galleries: from arrays, open-iris's objects, files, textures and the generator."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Optional, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as c
from ._c import Handle, StrPath, library, string, view
from ._errors import InputError, UsageError
from ._job import Job, Progress, Running
from ._keywords import spell_out
from ._results import Result, absolute, check_outputs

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


class IrisTemplate(Protocol):
    """open-iris's class: for each wavelet, an array of [rings, angles, real and imaginary]."""

    iris_codes: list[NDArray[Any]]
    mask_codes: list[NDArray[Any]]


class Gallery(Result):
    """Templates of one shape, copied into the library's packed form. It never changes.

    `codes` and `masks` are bool or 0/1 numbers, [N, planes, rings, angles] or [N, rings, angles],
    and mask 1 is valid. In their place, `codes` may be a list of open-iris's `IrisTemplate`s.
    A label names the eye. `shifts` is the largest shift that matching tries by default.
    """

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
    ) -> None:
        bits: Any = codes
        if len(bits) and hasattr(next(iter(bits)), "iris_codes"):
            if masks is not None:
                raise UsageError("open-iris's templates hold their own masks; name labels=")
            bits, masks = planes_of(bits, "iris_codes"), planes_of(bits, "mask_codes")
            shifts = OPEN_IRIS_SHIFTS if shifts is None else shifts
        if isinstance(bits, np.ma.MaskedArray):
            raise UsageError("codes is a masked array; give codes.data, and ~codes.mask as masks")
        super().__init__("gallery_info", Handle(library.irb_gallery_free))
        mask_view = None if masks is None else view(masks)
        Job().call(
            library.irb_gallery_from_arrays, view(bits), mask_view, trust_input, self._pointer
        )
        if shifts is not None:
            checked = c.irb_match_options().update(shifts=shifts)
            library.irb_gallery_set_shifts(self._pointer, checked.shifts)
        self._set_texts(trust_input, names=names, labels=labels, sides=sides, sessions=sessions)

    @classmethod
    def _empty(cls, inputs: Sequence[str] = ()) -> Gallery:
        """One whose pointer the library is about to fill."""
        gallery = cls.__new__(cls)
        Result.__init__(gallery, "gallery_info", Handle(library.irb_gallery_free), inputs)
        return gallery

    def _set_texts(self, trust_input: bool, **fields: Texts) -> None:
        for key, texts in fields.items():
            try:
                if texts is not None:
                    array = view(text_array(texts))
                    Job().call(
                        library.irb_gallery_set_texts,
                        self._pointer,
                        FIELDS[key],
                        array,
                        trust_input,
                    )
            except InputError as error:
                raise InputError(f"{key}: {error}") from None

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
        return self._texts("labels", range(len(self)))

    @property
    def names(self) -> NDArray[np.str_] | None:
        return self._texts("names", range(len(self)))

    @property
    def sides(self) -> NDArray[np.str_] | None:
        return self._texts("sides", range(len(self)))

    @property
    def sessions(self) -> NDArray[np.str_] | None:
        return self._texts("sessions", range(len(self)))

    def _bits(self, indices: Sequence[int], of_masks: bool) -> NDArray[np.bool_]:
        bits = np.empty((len(indices), *self.shape), np.bool_)
        for index, row in zip(indices, bits):
            outputs = (None, row.ctypes.data) if of_masks else (row.ctypes.data, None)
            library.irb_gallery_get_bits(self._pointer, index, *outputs)
        return bits

    def _texts(self, key: str, indices: Sequence[int]) -> NDArray[np.str_] | None:
        if library.irb_gallery_text(self._pointer, FIELDS[key], 0) is None:
            return None
        texts = (library.irb_gallery_text(self._pointer, FIELDS[key], i) for i in indices)
        return np.array([text.decode(errors="replace") for text in texts], np.str_)

    def _arguments(self, indices: Sequence[int]) -> tuple[Any, ...]:
        """Those that would make a gallery of some of these templates."""
        bits = [self._bits(indices, of_masks) for of_masks in (False, True)]
        return *bits, *(self._texts(key, indices) for key in FIELDS), self.shifts, True

    def __getitem__(self, which: slice | ArrayLike) -> Gallery:
        """A gallery of the templates that an index, a slice, or an array of either kind picks."""
        every: Any = np.arange(len(self))
        part = Gallery(*self._arguments(every[which].ravel().tolist()))
        part._inputs = self._inputs
        return part

    def __reduce__(self) -> tuple[Any, ...]:
        return Gallery, self._arguments(range(len(self))), {"_inputs": self._inputs}

    def save(self, path: StrPath) -> None:
        """Writes a packed .npz, whole or not at all, readable by its owner alone."""
        check_outputs([path], self._inputs)
        Job().call(library.irb_gallery_save, self._pointer, string(path))


def pointer_of(gallery: Gallery) -> Handle:
    if not isinstance(gallery, Gallery):
        raise TypeError(f"expected a Gallery, not {type(gallery).__name__}; see Gallery and load")
    pointer: Handle = gallery._pointer
    return pointer


def planes_of(templates: Iterable[IrisTemplate], key: str) -> NDArray[Any]:
    """Planes are in the order of open-iris's files: by wavelet, then real and imaginary."""
    wavelets = [getattr(template, key) for template in templates]
    shapes = {(len(arrays), *array.shape) for arrays in wavelets for array in arrays}
    if len(shapes) != 1:
        raise InputError(f"{key} must be of one shape, not {sorted(shapes)}")
    _, rings, angles, _ = shapes.pop()
    return np.moveaxis(np.array(wavelets), -1, 2).reshape(len(wavelets), -1, rings, angles)


def text_array(texts: Iterable[Any]) -> NDArray[Any]:
    if isinstance(texts, np.ndarray) and texts.dtype.kind in "iufSU":
        return texts
    if isinstance(texts, (str, os.PathLike, Mapping, set)):
        raise InputError(f"it is a {type(texts).__name__}, not a list in the templates' order")
    items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in texts]
    for index, item in enumerate(items):
        # NumPy would spell a missing label "nan", and all of those would be one eye.
        if isinstance(item, float) and item.is_integer():
            items[index] = int(item)
        elif not isinstance(item, (str, bytes, Integral)):
            raise InputError(f"item {index} is {item!r}, not text or a whole number")
    return np.array([item.decode() if isinstance(item, bytes) else str(item) for item in items])


class Reading(TypedDict, total=False):
    """How files are read and labelled: the command line's input options."""

    format: str | None
    labels: StrPath | None
    eye_pattern: str | None
    naming: str | None
    masks: StrPath | None
    code_suffix: str | None
    mask_suffix: str | None
    scales: int | None
    trust_input: bool


def prepare_to_read(path: StrPath, job: Job, reading: Any) -> tuple[Gallery, c.irb_load_options]:
    options = c.irb_load_options(observer=job.observer, memory=job.options.memory)
    for key, value in reading.items():
        if key not in Reading.__annotations__:
            raise TypeError(f"unexpected keyword argument {key!r}")
        options.update(**{key: value if key in ("scales", "trust_input") else string(value)})
    return Gallery._empty(absolute(path, reading.get("labels"), reading.get("masks"))), options


@spell_out
def load(
    path: StrPath,
    *,
    memory: int | None = None,
    progress: bool | Progress | None = None,
    **reading: Unpack[Reading],
) -> Gallery:
    """Reads a gallery file, or a folder of another tool's templates."""
    job = Job(memory=memory, progress=progress)
    gallery, options = prepare_to_read(path, job, reading)
    job.call(library.irb_gallery_load, string(path), options, gallery._pointer)
    return gallery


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
def encode(
    textures: ArrayLike,
    encoder: str,
    masks: ArrayLike | None = None,
    labels: Texts = None,
    names: Texts = None,
    **running: Unpack[Running],
) -> Gallery:
    """Encodes normalised textures, uint8 [N, height, width], by "masek", "ma" or "ising".

    `masks` has the same shape, and is not zero where the iris shows.
    """
    pixels = np.ascontiguousarray(textures)
    if pixels.dtype != np.uint8 or pixels.ndim != 3:
        raise InputError(
            f"textures are {pixels.dtype} {pixels.shape}, not uint8 (textures, height, width)"
        )
    count, height, width = pixels.shape
    given = c.irb_textures(pixels=pixels.ctypes.data).update(
        count=count, height=height, width=width
    )
    job, gallery = Job(**running), Gallery._empty()
    job.kept.append(pixels)
    if masks is not None:
        valid = np.ascontiguousarray(masks, np.bool_)
        if valid.shape != pixels.shape:
            raise InputError(f"masks are {valid.shape}, but textures are {pixels.shape}")
        given.masks = valid.ctypes.data
        job.kept.append(valid)
    job.call(library.irb_encode, given, string(encoder), job.options, gallery._pointer)
    gallery._set_texts(False, names=names, labels=labels)
    return gallery


@spell_out
def encode_folder(
    folder: StrPath,
    encoder: str,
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
