"""The library's functions, and the values that cross into them."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs as c
from ._errors import UsageError

StrPath = Union[str, "os.PathLike[str]"]

library = ctypes.CDLL(str(Path(__file__).with_name("libirisbatch.so")))
libc = ctypes.CDLL(None)
libc.free.argtypes = libc.uselocale.argtypes = [c_void_p]
libc.newlocale.restype = c_void_p


class Handle(c_void_p):
    """A pointer that the library fills, and that is freed with this object."""

    def __init__(self, free: Callable[[Handle], None] = libc.free) -> None:
        self._free = free

    def __del__(self) -> None:
        self._free(self)


def _declare() -> None:
    any_, text, texts, out = c_void_p, c_char_p, POINTER(c_char_p), POINTER(c_void_p)
    load, run = POINTER(c.irb_load_options), POINTER(c.irb_run_options)
    observer, view = POINTER(c.irb_observer), POINTER(c.irb_array_view)
    options, part = POINTER(c.irb_match_options), POINTER(c.irb_part_options)
    info, reconstruction = POINTER(c.irb_part_info), POINTER(c.irb_ising_result)
    tally, batch = POINTER(c.irb_ising_tally), POINTER(c.irb_ising_batch)
    request = [any_, any_, options, run]

    # Their arguments. Each also takes an irb_error, and returns a status.
    fallible: dict[str, list[Any]] = {
        "devices_describe": [c_bool, out],
        "outputs_check": [texts, c_size_t, texts, c_size_t, load],
        "gallery_load": [text, load, out],
        "gallery_save": [any_, text],
        "gallery_from_arrays": [view, view, c_bool, out],
        "gallery_set_texts": [any_, c_int, view, c_bool],
        "synth": [POINTER(c.irb_synth_options), run, out],
        "encode": [POINTER(c.irb_textures), text, run, out],
        "encode_folder": [text, text, load, run, out],
        "train": [any_, POINTER(c.irb_train_options), run, out],
        "model_load": [text, out],
        "model_save": [any_, text],
        "pairs_load": [text, any_, any_, c_bool, observer, out, POINTER(c_size_t)],
        "match_check": [options],
        "match_part": [*request, part, info, out],
        "merge": [texts, c_size_t, observer, out],
        "match_pairs": [*request, c.Consumer, any_],
        "match_matrix": [*request, c.Consumer, any_],
        "count_shifts": [*request, c_size_t, c_size_t, any_, any_],
        "write_scores": [text, *request],
        "write_matrix": [text, *request],
        "write_bob": [text, *request],
        "write_pyeer": [text, text, *request],
        "write_candidates": [text, any_],
        "html_save": [text, text],
        "plots_prepare": [text, texts, c_size_t, texts, c_size_t, load],
        "match_save_plots": [any_, any_, text],
        "coupling_study_save_plots": [any_, text],
        "seeds_study_save_plots": [any_, text],
        "ising_load_seed_mask": [text, c.irb_shape, out],
        "ising_job_create": [any_, POINTER(c.irb_ising_options), run, out],
        "ising_job_run": [any_, c_uint64, c_size_t, batch, tally],
        "ising_batch_create": [any_, c_size_t, out],
        "reconstruct": [
            any_,
            POINTER(c.irb_ising_options),
            POINTER(c.irb_ising_outputs),
            run,
            reconstruction,
        ],
        "study_coupling": [any_, POINTER(c.irb_coupling_options), run, out],
        "study_seeds": [any_, POINTER(c.irb_seeds_options), run, out],
    }
    # What each returns, then its arguments.
    others: dict[str, list[Any]] = {
        "version": [text],
        "gallery_shape": [c.irb_shape, any_],
        "gallery_count": [c_size_t, any_],
        "gallery_shifts": [c_int, any_],
        "gallery_set_shifts": [None, any_, c_int],
        "gallery_get_bits": [None, any_, c_size_t, any_, any_],
        "gallery_text": [text, any_, c_int, c_size_t],
        "match_needs_model": [c_bool, options],
        "match_curves": [None, any_, c_int, any_, any_, any_, any_],
        "match_html": [any_, any_, any_, text],
        "coupling_study_html": [any_, any_, text],
        "seeds_study_html": [any_, any_, text],
        "ising_method_name": [text, c_int],
        "ising_job_items": [c_uint64, any_],
        "ising_job_result": [c.irb_ising_result, any_, tally],
    }
    for name, arguments in fallible.items():
        others[name] = [c_int, *arguments, POINTER(c.irb_error)]
    for noun in ("synth", "train", "match", "ising", "coupling", "seeds"):
        others[f"{noun}_defaults"] = [getattr(c, f"irb_{noun}_options")]
    studies = "coupling_study", "seeds_study"
    for noun in ("gallery", "model", "match_result", "ising_job", "ising_batch", *studies):
        others[f"{noun}_free"] = [None, any_]
    for noun in ("gallery_info", "model", "match", "part", "ising_result", *studies):
        others[f"{noun}_json"] = others[f"{noun}_text"] = [any_, any_]
    for name, types in others.items():
        function = getattr(library, f"irb_{name}")
        function.restype, *function.argtypes = types


_declare()


def string(value: StrPath | None) -> bytes | None:
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise UsageError(f"{value!r} holds a null character")
    return encoded


def strings(values: Sequence[StrPath | None]) -> tuple[ctypes.Array[c_char_p], int]:
    return (c_char_p * len(values))(*map(string, values)), len(values)


def doubles(values: float | Iterable[float]) -> tuple[ctypes.Array[c_double], int]:
    items = list(values) if isinstance(values, Iterable) else [values]
    return (c_double * len(items))(*items), len(items)


def choice(option: str, name: str | None, names: Sequence[str]) -> int | None:
    if name is not None and name not in names:
        raise UsageError(f"{option} is {name!r}; use one of {', '.join(names)}")
    return None if name is None else names.index(name)


def rotation(name: str | None) -> int | None:
    return choice("rotate", name, ("rings", "whole"))


def view(values: ArrayLike) -> c.irb_array_view:
    array = np.asarray(values)
    array = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    shape = (c_size_t * array.ndim)(*array.shape)
    made = c.irb_array_view(
        array.ctypes.data, array.dtype.kind.encode(), array.itemsize, array.ndim, shape
    )
    made.owner = array
    return made


def fill(array: NDArray[Any], source: int) -> None:
    """Copies the library's memory over all of a contiguous array."""
    ctypes.memmove(array.ctypes.data, source, array.nbytes)
