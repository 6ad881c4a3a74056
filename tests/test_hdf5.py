"""HDF5 is read by a process of its own, which the library must find and end. See unit/hdf5.c."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT

SOUND = ROOT / "tests/fuzz/seeds/mat/hdf5.mat"


def children():
    """The main thread inherits those of threads that have ended."""
    return set(Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())


def test_a_reader_that_is_missing_is_named(irisbatch, tmp_path):
    irisbatch.program = shutil.copy(BUILD / "irisbatch", tmp_path)
    assert "irisbatch-hdf5, which cannot start" in irisbatch.error("info", SOUND)


@pytest.mark.unsanitized
def test_threads_read_at_once_and_leave_no_process(irb):
    before, whole = children(), irb.load(SOUND).codes
    with ThreadPoolExecutor(4) as pool:
        galleries = list(pool.map(irb.load, [SOUND] * 12))
    assert all(np.array_equal(gallery.codes, whole) for gallery in galleries)
    assert children() == before
