"""The library's functions, and the values that cross into them."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _header as c
from ._errors import UsageError

StrPath = Union[str, "os.PathLike[str]"]

library = ctypes.CDLL(str(Path(__file__).with_name("libirisbatch.so")))
c.declare(library)
libc = ctypes.CDLL(None)
libc.free.argtypes = libc.uselocale.argtypes = [c_void_p]
libc.newlocale.restype = c_void_p


class Handle(c_void_p):
    """A pointer that the library fills, and that is freed with this object."""

    def __init__(self, free: Callable[[Handle], None] = libc.free) -> None:
        self._free = free

    def __del__(self) -> None:
        self._free(self)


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
        array.ctypes.data, array.dtype.kind.encode(), array.itemsize, array.ndim
    )
    made.shape, made.owner = ctypes.addressof(shape), (array, shape)
    return made


def fill(array: NDArray[Any], source: int) -> None:
    """Copies the library's memory over all of a contiguous array."""
    ctypes.memmove(array.ctypes.data, source, array.nbytes)
