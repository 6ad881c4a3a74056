"""Writes synthetic templates as other tools do, sharing nothing with the readers under test."""

import base64
import contextlib
import json

import h5py
import numpy as np
import scipy.io
from PIL import Image


def templates(shape, count=4, seed=0, one_mask=False):
    """Random codes and masks, [count, planes, rings, angles]."""
    random = np.random.default_rng(seed)
    codes = random.random((count, *shape)) < 0.5
    masks = random.random((count, 1 if one_mask else shape[0], *shape[1:])) < 0.8
    return codes, np.broadcast_to(masks, codes.shape).copy()


def eyes(shape, count=4, seed=0):
    """The same, but like real eyes: runs along the angles, and a lid over the outer rings."""
    random = np.random.default_rng(seed)
    _, rings, angles = shape
    noise = random.normal(size=(count, *shape))
    codes = sum(np.roll(noise, shift, -1) for shift in range(8)) > 0
    depth = np.linspace(0, 1, rings)[:, None] * random.uniform(0.1, 0.2, (count, 1, 1, 1))
    masks = abs(np.arange(angles) / angles - 0.25) >= depth
    return codes, np.broadcast_to(masks, codes.shape).copy()


def open_iris_array(bits):
    """[..., rings, angles, wavelet, real and imaginary]"""
    return np.moveaxis(bits, -3, -1).reshape(*bits.shape[:-3], *bits.shape[-2:], 2, 2)


def masek_matrix(bits):
    """A row for each ring, with a column for each plane of each angle."""
    return np.moveaxis(bits, -3, -1).reshape(*bits.shape[:-3], bits.shape[-2], -1)


def imported(irisbatch, source, *options):
    """What `import` makes of a source, with its bits unpacked and its notes."""
    notes = irisbatch("import", source, *options, "--out", "imported.npz").stderr
    with np.load(irisbatch.folder / "imported.npz") as file:
        gallery = {key: file[key].tolist() for key in file if key not in ("codes", "masks")}
        for key in ("codes", "masks"):
            bits = np.unpackbits(file[key], axis=-1).astype(bool)
            assert not bits[..., gallery["angles"] :].any()
            gallery[key] = bits[..., : gallery["angles"]]
    return gallery | {"notes": notes}


def holds(gallery, codes, masks):
    return np.array_equal(gallery["codes"], codes) and np.array_equal(gallery["masks"], masks)


def save_image(path, bits):
    Image.fromarray(bits.astype(np.uint8) * 255).save(path)


def open_iris_object(code, mask):
    def text(bits):
        return base64.b64encode(np.packbits(bits.transpose(1, 2, 0))).decode()

    return {"iris_codes": text(code), "mask_codes": text(mask)}


def open_iris(stem, code, mask):
    with open(f"{stem}.json", "w") as file:
        json.dump(open_iris_object(code, mask), file)


def usit_image(bits):
    return Image.fromarray(np.packbits(bits.transpose(1, 0, 2))[None])


def usit(stem, code, mask):
    usit_image(code).save(f"{stem}_code.png")
    usit_image(mask).save(f"{stem}_mask.png")


def masek_matrices(code, mask, dtype=float):
    return {"template": masek_matrix(code).astype(dtype), "mask": masek_matrix(~mask).astype(dtype)}


def masek(stem, code, mask):
    scipy.io.savemat(f"{stem}.mat", masek_matrices(code, mask), do_compression=True)


def masek_uncompressed(stem, code, mask):
    scipy.io.savemat(f"{stem}.mat", {"circle": [1, 2, 3]} | masek_matrices(code, mask, bool))


@contextlib.contextmanager
def matlab_v73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        yield file
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


def masek_hdf5(stem, code, mask):
    with matlab_v73(f"{stem}.mat") as file:
        for name, matrix in masek_matrices(code, mask).items():
            stored = file.create_dataset(name, data=matrix.T, compression="gzip")
            stored.attrs["MATLAB_class"] = np.bytes_("double")


def osiris(stem, code, mask):
    save_image(f"{stem}_code.bmp", np.vstack(code))
    save_image(f"{stem}_mano.bmp", mask[0])
    save_image(f"{stem}_mask.bmp", np.ones((28, 32)))


def hdbif(stem, code, mask):
    np.savez_compressed(f"{stem}_tmpl.npz", code[None])
    save_image(f"{stem}_mask_polar.png", np.pad(mask[0], ((8, 8), (0, 0))))


def sic_gen(stem, code, mask):
    np.savetxt(f"{stem}_template.txt", code[0], fmt="%d", delimiter="")
    np.savetxt(f"{stem}_mask.txt", mask[0], fmt="%d", delimiter="", newline="\r\n")


def sic_gen_bitmap(stem, code, mask):
    save_image(f"{stem}_template.bmp", ~code[0])
    save_image(f"{stem}_mask.bmp", ~mask[0])


def npy(stem, code, mask):
    np.save(f"{stem}.npy", code)
    np.save(f"{stem}_mask.npy", np.asfortranarray(mask, dtype=float))


# writer: --format, shape, usual shifts, and whether one mask serves all planes
FORMATS = {
    open_iris: ("open-iris", (4, 16, 256), 15, False),
    usit: ("usit", (2, 10, 512), 8, False),
    masek: ("masek", (2, 20, 240), 8, False),
    masek_uncompressed: ("masek", (2, 20, 240), 8, False),
    masek_hdf5: ("masek", (2, 20, 240), 8, False),
    osiris: ("osiris", (6, 64, 512), 10, True),
    hdbif: ("hdbif", (5, 48, 512), 16, True),
    sic_gen: ("sic-gen", (1, 8, 256), 10, False),
    sic_gen_bitmap: ("sic-gen", (1, 8, 256), 10, False),
    npy: ("npy", (3, 5, 37), 8, False),
}
NAMES = ["a_1", "a_2", "b_1", "b_2"]


def write_folder(folder, writer, names=NAMES):
    """Writes a template under each name, and returns their codes and masks."""
    _, shape, _, one_mask = FORMATS[writer]
    codes, masks = templates(shape, len(names), one_mask=one_mask)
    for name, code, mask in zip(names, codes, masks, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        writer(folder / name, code, mask)
    return codes, masks
