"""Writes arrays.h5 and arrays.mat, which tests/unit/hdf5.c reads, in the current folder."""

import h5py
import numpy as np

with h5py.File("arrays.h5", "w") as file:
    # 6 MB, so that it arrives in two pieces. Each row holds its own number.
    rows = np.arange(3, dtype=">i8")[:, None, None] * np.ones((500, 500), ">i8")
    file.create_dataset("group/rows", data=rows, dtype=">i8", chunks=(1, 500, 500), compression=9)
    file["complex"] = [1j]
    file["elsewhere"] = h5py.ExternalLink("other.h5", "/a")
    file["fixed"] = np.array([b"ab", b"cde"])
    file["scalar"] = 7
    file["varying"] = ["Müller", "b"]


def matlab_text(file, name, rows):
    file[name] = np.array([[ord(letter) for letter in row] for row in rows], "u2").T
    file[name].attrs["MATLAB_class"] = np.bytes_("char")
    return file[name]


with h5py.File("arrays.mat", "w", userblock_size=512) as file:
    file["#refs#/b"] = np.array([[1.0, 2, 3], [4, 5, 6]]).T
    cells = [[matlab_text(file, "#refs#/a", ["eye1"]).ref], [file["#refs#/b"].ref]]
    file["cells"] = np.array(cells, h5py.ref_dtype)
    matlab_text(file, "text", ["ab ", "cdé"])
with open("arrays.mat", "r+b") as file:
    file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")
