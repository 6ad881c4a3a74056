"""Which bit is which: any layout in any container, and readings that the bits speak against."""

import base64
import json
import struct

import h5py
import numpy as np
import pytest
import scipy.io
import writers
from writers import eyes, holds, imported, masek_matrix, open_iris_array

CODES, MASKS = eyes((2, 8, 128))
MASEK = eyes((2, 20, 240))
OPEN_IRIS = eyes((4, 16, 256))


def cells(arrays):
    boxed = np.empty(len(arrays), object)
    boxed[:] = list(arrays)
    return boxed


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for key, array in arrays.items():
            file[key] = array


def save_v73(path, arrays):
    with writers.matlab_v73(path) as file:
        for key, array in arrays.items():
            file[key] = np.transpose(array).astype("u1")
            file[key].attrs["MATLAB_class"] = np.bytes_("uint8")


CONTAINERS = {
    "g.npz": lambda path, arrays: np.savez(path, **arrays),
    "fortran.npz": lambda path, arrays: np.savez(
        path, **{key: np.asfortranarray(array) for key, array in arrays.items()}
    ),
    "g.mat": scipy.io.savemat,
    "v73.mat": save_v73,
    "g.h5": save_hdf5,
    "g.json": lambda path, arrays: path.write_text(
        json.dumps({key: array.astype(int).tolist() for key, array in arrays.items()})
    ),
}


def plain(change, *options):
    return (CODES, MASKS), change(CODES), change(MASKS), options


LAYOUTS = {
    "plain": plain(lambda bits: bits),
    "planes last": plain(lambda bits: np.moveaxis(bits, 1, 3), "--axes", "rings,angles,planes"),
    "all reversed": plain(np.transpose, "--axes", "angles,rings,planes,templates"),
    "flat": plain(lambda bits: bits.reshape(4, -1), "--shape", "2x8x128"),
    "flat columns": plain(lambda bits: bits.reshape(4, -1).T, "--shape", "2x8x128"),
    "stacked planes": plain(lambda bits: bits.reshape(4, 16, 128), "--shape", "2x8x128"),
    "flat, planes last": plain(
        lambda bits: np.moveaxis(bits, 1, 3).reshape(4, -1),
        *("--shape", "2x8x128", "--axes", "rings,angles,planes"),
    ),
    "one mask for all planes": ((CODES, MASKS), CODES, MASKS[:, 0], ()),
    "noise masks": ((CODES, MASKS), CODES, ~MASKS, ("--mask-means", "noise")),
    "masek": (MASEK, masek_matrix(MASEK[0]), masek_matrix(~MASEK[1]), ("--format", "masek")),
    "masek, stacked last": (
        MASEK,
        np.dstack(masek_matrix(MASEK[0])),
        np.dstack(masek_matrix(~MASEK[1])),
        ("--format", "masek"),
    ),
    "open-iris": (OPEN_IRIS, *map(open_iris_array, OPEN_IRIS), ()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_in_any_container_and_in_python(irb, tmp_path, layout):
    wanted, codes, masks, options = LAYOUTS[layout]
    keywords = {
        name[2:].replace("-", "_"): value for name, value in zip(options[::2], options[1::2])
    }
    galleries = {"arrays": irb.Gallery(codes, masks, **keywords)}
    for name, save in CONTAINERS.items():
        save(tmp_path / name, {"codes": codes, "masks": masks})
        galleries[name] = irb.load(name, **keywords)
    for name, gallery in galleries.items():
        assert holds({"codes": gallery.codes, "masks": gallery.masks}, *wanted), name


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_options_reach_the_command_line(irisbatch, tmp_path, layout):
    wanted, codes, masks, options = LAYOUTS[layout]
    np.save(tmp_path / "codes.npy", codes)
    np.save(tmp_path / "masks.npy", masks)
    assert holds(imported(irisbatch, "codes.npy", *options), *wanted)


MISREAD = {
    "masks in which 1 is noise": (CODES, ~MASKS, "--mask-means noise"),
    "one such mask": (CODES[:1], ~MASKS[:1], "--mask-means noise"),
    "codes and masks swapped": (MASKS, CODES, "are these masks"),
    "angles before rings": (CODES.swapaxes(2, 3), MASKS.swapaxes(2, 3), "along the rings"),
    "planes last": (np.moveaxis(CODES, 1, 3), np.moveaxis(MASKS, 1, 3), "--axes"),
    "angles first": (np.moveaxis(CODES, 3, 1), np.moveaxis(MASKS, 3, 1), "along the planes"),
    "templates last": (np.transpose(CODES), np.transpose(MASKS), "--axes"),
    "masek's columns": (masek_matrix(MASEK[0]), masek_matrix(MASEK[1]), "--format masek"),
    "flat rows": (CODES.reshape(4, -1), MASKS.reshape(4, -1), "--shape"),
    "flat planes": (CODES.reshape(4, 2, -1), MASKS.reshape(4, 2, -1), "--shape"),
    "half the masks inverted": (
        CODES,
        MASKS ^ (np.arange(4) < 2)[:, None, None, None],
        "--mask-means noise",
    ),
    "three values": (CODES * 1 - ~MASKS, MASKS, "bits are 0 and 1"),
    "packed bytes": (np.packbits(CODES, -1), np.packbits(MASKS, -1), "bits are 0 and 1"),
}


@pytest.mark.parametrize("case", MISREAD)
def test_bits_that_speak_against_a_reading(irb, irisbatch, case):
    codes, masks, cause = MISREAD[case]
    np.savez("g.npz", codes=codes, masks=masks)
    assert cause in irisbatch.error("info", "g.npz")
    # Python's messages name keywords where the command line's name options.
    with pytest.raises(irb.InputError, match=cause.split()[-1].lstrip("-")):
        irb.Gallery(codes, masks)


def side_by_side(bits):
    return np.concatenate(list(bits.swapaxes(0, 1)), axis=-1)


@pytest.mark.parametrize("shape", [(2, 8, 128), (2, 20, 240), (3, 8, 100), (4, 16, 128)])
@pytest.mark.parametrize("masked", [False, True])
def test_planes_side_by_side_in_a_short_row(irisbatch, tmp_path, shape, masked):
    codes, masks = eyes(shape, 10)
    masks |= not masked
    np.savez(tmp_path / "g.npz", codes=side_by_side(codes), masks=side_by_side(masks))
    remedy = "--shape {}x{}x{} --axes rings,planes,angles".format(*shape)
    assert remedy in irisbatch.error("info", "g.npz")
    assert holds(imported(irisbatch, "g.npz", *remedy.split()), codes, masks)
    assert imported(irisbatch, "g.npz", "--trust-input")["angles"] == shape[0] * shape[2]


def test_rings_side_by_side_and_rings_that_do_not_close(irb):
    codes, masks = eyes((2, 8, 128), 10)
    with pytest.raises(irb.InputError, match="2x8x128"):
        irb.Gallery(codes.reshape(10, -1), masks.reshape(10, -1), shape=(2, 4, 256))
    assert irb.Gallery(codes[..., :100], masks[..., :100]).shape == (2, 8, 100)
    with pytest.raises(irb.InputError, match="2x8x100"):
        irb.Gallery(side_by_side(codes[..., :100]), side_by_side(masks[..., :100]))


@pytest.mark.parametrize("planes", [3, 5, 8])
def test_any_number_of_planes_that_alternate(irb, planes):
    codes, _ = eyes((planes, 8, 128), 10)
    with pytest.raises(irb.InputError, match="alternate"):
        irb.Gallery(masek_matrix(codes))
    told = irb.Gallery(masek_matrix(codes), shape=(planes, 8, 128), axes="rings,angles,planes")
    assert np.array_equal(told.codes, codes)


@pytest.mark.parametrize("shape", [(1, 1, 256), (1, 8, 256), (1, 20, 480), (2, 10, 512)])
def test_whole_rings_are_not_taken_for_pieces(irb, shape):
    for seed in range(25):
        codes, masks = eyes(shape, 1 + seed % 5, seed)
        # Copies of a few templates give chance the most room, and so do lids that mirror each other.
        masks &= np.roll(masks, shape[2] // 2, -1)
        assert irb.Gallery(codes.repeat(20, 0), masks.repeat(20, 0)).shape == shape


@pytest.mark.parametrize("shape", [(1, 8, 256), (1, 20, 240), (2, 4, 200)])
def test_open_rings_with_mirrored_lids_are_not_taken_for_two(irb, shape):
    planes, rings, angles = shape
    lids = abs(np.arange(angles) % (angles // 2) - angles // 4) < angles // 12
    for seed in range(40):
        codes = eyes((planes, rings, 2 * angles), 1 + seed % 4, seed)[0][..., :angles]
        assert irb.Gallery(codes, np.broadcast_to(~lids, codes.shape)).shape == shape


@pytest.mark.parametrize(
    ("count", "samples", "seed"),
    [(1, 1, 102950), (1, 1, 113847), (1, 2, 174516), (1, 2, 179417), (2, 1, 59727), (2, 1, 59856)],
)
def test_a_few_seams_that_close_by_chance(irb, count, samples, seed):
    made = irb.synth(eyes=count, samples=samples, seed=seed)
    assert irb.Gallery(made.codes, made.masks).shape == made.shape


def test_odd_but_honest_bits_still_load(irb, irisbatch, tmp_path):
    random = np.random.default_rng(1)
    droopy = MASKS & (np.arange(128) < 50) & (np.arange(8)[:, None] < 5)
    for masks in (droopy, random.random(MASKS.shape) < 0.2, MASKS & (np.arange(128) < 30)):
        assert len(irb.Gallery(CODES, masks)) == 4
    for shape in [(2, 128, 16), (20, 3, 9), (1, 64, 64)]:
        assert irb.Gallery(*writers.templates(shape)).shape == shape
    for index, pair in enumerate(zip(CODES, droopy)):
        writers.npy(tmp_path / str(index), *pair)
    assert holds(imported(irisbatch, "."), CODES, droopy)


@pytest.mark.parametrize("off, on", [(0, 255), (-1, 1), (0.0, 255.0), (np.int8(-1), np.int8(1))])
def test_two_values_that_can_only_be_bits(irb, off, on):
    gallery = irb.Gallery(np.where(CODES, on, off), MASKS * np.uint8(255))
    assert np.array_equal(gallery.codes, CODES) and np.array_equal(gallery.masks, MASKS)


def test_packed_rows_when_told(irb):
    gallery = irb.Gallery(np.packbits(CODES).reshape(4, -1), shape=(2, 8, 128))
    assert np.array_equal(gallery.codes, CODES)


def test_three_axes_are_one_template_or_a_stack(irisbatch, tmp_path):
    writers.npy(tmp_path / "a", CODES[0], MASKS[0])
    assert "one template or a stack" in irisbatch.error("info", "a.npy")
    one = imported(irisbatch, "a.npy", "--axes", "planes,rings,angles")
    assert holds(one, CODES[:1], MASKS[:1]) and one["names"] == ["a"]
    stack = imported(irisbatch, "a.npy", "--axes", "templates,rings,angles")
    assert holds(stack, CODES[0, :, None], MASKS[0, :, None])


@pytest.mark.parametrize("key, masks", [("occlusion", MASKS), ("m", MASKS), ("B", MASKS[:, 0])])
def test_masks_under_another_key(irisbatch, tmp_path, key, masks):
    np.savez(tmp_path / "g.npz", **{"A": CODES, key: masks})
    assert "--code-key" in irisbatch.error("info", "g.npz")
    assert f"--mask-key {key}" in irisbatch.error("info", "g.npz", "--code-key", "A")
    assert "'typo'" in irisbatch.error("info", "g.npz", "--code-key", "A", "--mask-key", "typo")
    assert holds(imported(irisbatch, "g.npz", "--code-key", "A", "--mask-key", key), CODES, MASKS)


def test_options_that_would_be_ignored_are_refused(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=CODES, masks=MASKS)
    irisbatch("import", "g.npz", "--out", "packed.npz")
    for option in (["--axes", "rings,angles"], ["--mask-means", "noise"], ["--scales", 2]):
        assert option[0] in irisbatch.error("info", "packed.npz", *option, status=2)
    for option in (["--axes", "rings,rings"], ["--mask-means", "1"], ["--shape", "2x0x8"]):
        assert option[0] in irisbatch.error("info", "g.npz", *option, status=2)


def test_one_mask_means_cannot_serve_unlike_sources(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=CODES, masks=~MASKS)
    np.savez(tmp_path / "p.npz", codes=CODES[::-1], masks=MASKS)
    assert "p.npz" in irisbatch.error("match", "g.npz", "p.npz", "--mask-means", "noise")


ROWS = CODES.reshape(4, -1).astype(int)
HEADINGS = ",".join(f"b{i}" for i in range(2048))


def lines(form, separator=","):
    return "".join(form.format(i, separator.join(map(str, row))) for i, row in enumerate(ROWS))


@pytest.mark.parametrize(
    "text",
    [
        lines("{1}\n"),
        lines("{1}\r\n", ";"),
        lines("{1}\n", " ").replace("1", "1.000e+00"),
        lines("{1}\n", ""),
        lines("{1}\n").replace("0", "False").replace("1", "True"),
        "Iris codes\n\n" + HEADINGS + "\n" + lines("{1}\n"),
        "," + ",".join(map(str, range(2048))) + "\n" + lines("{0},{1}\n"),
        lines("{0},{1}\n"),
        "sep=;\n" + lines("{1}\n", ";"),
    ],
    ids=range(9),
)
def test_rows_of_text(irisbatch, tmp_path, text):
    (tmp_path / "g.csv").write_text(text)
    assert holds(imported(irisbatch, "g.csv", "--shape", "2x8x128"), CODES, np.ones_like(MASKS))
    assert "--shape" in irisbatch.error("info", "g.csv")


def test_columns_of_bits_out_of_order(irisbatch, tmp_path):
    (tmp_path / "g.csv").write_text(",".join(sorted(HEADINGS.split(","))) + "\n" + lines("{1}\n"))
    assert "'b1009' comes before 'b101'" in irisbatch.error("info", "g.csv", "--shape", "2x8x128")


def test_rows_of_text_with_names_labels_and_masks(irisbatch, tmp_path):
    def string(bits):
        return "".join(map(str, bits.ravel().astype(int)))

    rows = [f"t{i},e{i // 2},{string(CODES[i])},{string(MASKS[i])},A" for i in range(4)]
    (tmp_path / "g.csv").write_text(
        "\n".join(["name,eye,code,mask,sensor", "(id),(id),bits,bits,-", *rows])
    )
    gallery = imported(irisbatch, "g.csv", "--shape", "2x8x128")
    assert holds(gallery, CODES, MASKS) and gallery["names"] == ["t0", "t1", "t2", "t3"]
    assert gallery["labels"] == ["e0", "e0", "e1", "e1"] and gallery["column_sensor"] == ["A"] * 4


@pytest.mark.parametrize("separator", [",", ""])
@pytest.mark.parametrize("row, column", [(0, 0), (0, 127), (0, 60), (3, 0), (3, 127), (7, 60)])
def test_a_stray_value_in_text_is_no_title_or_name(irisbatch, tmp_path, separator, row, column):
    bits = CODES[0, 0].astype(int)
    bits[row, column] = 7
    np.savetxt(tmp_path / "a.txt", bits, "%d", separator)
    assert "a.txt" in irisbatch.error("info", "a.txt")


def test_matlab_cells_and_structures(irisbatch, tmp_path):
    codes, masks = masek_matrix(MASEK[0]) * 1.0, masek_matrix(~MASEK[1])
    names = ["a1", "a2", "bé1", "b2"]
    records = np.zeros(4, [(key, object) for key in ("template", "mask", "name")])
    records[:] = list(zip(codes, masks, names))
    files = {
        "cells.mat": {"template": cells(codes), "mask": cells(masks), "names": cells(names)},
        "stack.mat": {"template": np.dstack(codes), "mask": np.dstack(masks), "names": names},
        "records.mat": {"eyes": records},
    }
    for name, variables in files.items():
        scipy.io.savemat(tmp_path / name, variables, do_compression=True)
        gallery = imported(irisbatch, name)
        assert holds(gallery, *MASEK) and gallery["names"] == names, name
    for odd in (codes[1][:10], np.zeros((0, 0))):
        scipy.io.savemat(
            tmp_path / "g.mat", {"template": cells([codes[0], odd]), "mask": cells(masks[:2])}
        )
        assert "template" in irisbatch.error("info", "g.mat")


def test_cells_in_version_7_3(irisbatch, tmp_path):
    with writers.matlab_v73(tmp_path / "g.mat") as file:
        for key, bits in (("template", MASEK[0]), ("mask", ~MASEK[1])):
            stored = [
                file.create_dataset(f"#refs#/{key}{i}", data=matrix.T * 1.0).ref
                for i, matrix in enumerate(masek_matrix(bits))
            ]
            file.create_dataset(key, data=[stored], dtype=h5py.ref_dtype)
            file[key].attrs["MATLAB_class"] = np.bytes_("cell")
    assert holds(imported(irisbatch, "g.mat"), *MASEK)


def test_a_group_for_each_template(irisbatch, tmp_path):
    names = ["a/1", "a/2", "b/1", "b/2"]
    arrays = {f"{name}/code": code for name, code in zip(names, CODES)}
    arrays |= {f"{name}/mask": mask for name, mask in zip(names, MASKS)}
    save_hdf5(tmp_path / "g.h5", arrays)
    gallery = imported(irisbatch, "g.h5")
    assert holds(gallery, CODES, MASKS) and gallery["names"] == names
    del arrays["b/1/mask"]
    save_hdf5(tmp_path / "g.h5", arrays)
    assert "'b/1/code' has no mask" in irisbatch.error("info", "g.h5")
    save_hdf5(
        tmp_path / "g.h5",
        {"run/codes": CODES, "run/masks": MASKS, "run/labels": ["a", "a", "b", "b"]},
    )
    assert imported(irisbatch, "g.h5")["labels"] == ["a", "a", "b", "b"]


def test_masek_in_other_files(irisbatch, tmp_path):
    codes, masks = masek_matrix(MASEK[0]), masek_matrix(~MASEK[1])
    for folder in ("npz", "v4", "bmp"):
        (tmp_path / folder).mkdir()
    for i, (code, mask) in enumerate(zip(codes, masks)):
        np.savez(tmp_path / f"npz/{i}.npz", template=code * 1.0, mask=mask * 1.0)
        scipy.io.savemat(tmp_path / f"v4/{i}.mat", {"A": code * 1.0, "B": mask * 1.0}, format="4")
        writers.save_image(tmp_path / f"bmp/{i}_template.bmp", code)
        writers.save_image(tmp_path / f"bmp/{i}_mask.bmp", mask)
    assert holds(imported(irisbatch, "npz"), *MASEK)
    keys = "--code-key", "A", "--mask-key", "B"
    assert holds(imported(irisbatch, "v4", "--format", "masek", *keys), *MASEK)
    assert holds(imported(irisbatch, "bmp", "--format", "masek"), *MASEK)
    assert "--format masek" in irisbatch.error("info", "v4", *keys)
    assert "--format masek" in irisbatch.error("info", "bmp")


def test_plain_rings_in_a_mat_file_are_not_maseks(irisbatch, tmp_path):
    codes, masks = MASEK[0][:1, :1], MASEK[1][:1, :1]
    scipy.io.savemat(tmp_path / "a.mat", {"template": codes[0, 0], "mask": ~masks[0, 0]})
    assert "--format npy" in irisbatch.error("info", "a.mat")
    assert holds(
        imported(irisbatch, "a.mat", "--format", "npy", "--mask-means", "noise"), codes, masks
    )


@pytest.mark.parametrize("form", ["arrays", "wavelets", "lists", "by name"])
def test_open_iris_in_other_forms(irisbatch, tmp_path, form):
    (tmp_path / "in").mkdir()
    codes, masks = map(open_iris_array, OPEN_IRIS)
    objects = {}
    for i, pair in enumerate(zip(codes, masks)):
        stem, keyed = tmp_path / f"in/{i}", dict(zip(("iris_codes", "mask_codes"), pair))
        objects[str(i)] = {
            key: base64.b64encode(np.packbits(bits)).decode() for key, bits in keyed.items()
        }
        if form == "arrays":
            writers.npy(stem, *pair)
        elif form == "wavelets":
            np.savez(stem, **{key: np.moveaxis(bits, 2, 0) for key, bits in keyed.items()})
        elif form == "lists":
            stem.with_suffix(".json").write_text(
                json.dumps({key: bits.tolist() for key, bits in keyed.items()})
            )
    (tmp_path / "all.json").write_text(json.dumps(objects))
    gallery = imported(irisbatch, "all.json" if form == "by name" else "in")
    assert holds(gallery, *OPEN_IRIS) and gallery["names"] == list("0123")
    assert (gallery["shifts"], gallery["origin"]) == (15, "format open-iris")


def test_hdbif_with_other_filters_and_from_matlab(irisbatch, tmp_path):
    codes, masks = writers.templates((5, 50, 512), 1, one_mask=True)
    np.savez(tmp_path / "a_tmpl.npz", codes)
    writers.save_image(tmp_path / "a_mask_polar.png", np.pad(masks[0, 0], ((7, 7), (0, 0))))
    scipy.io.savemat(
        tmp_path / "b_tmpl.mat", {"codePol": np.moveaxis(codes[0], 0, 2), "maskPol": masks[0, 0]}
    )
    for name in ("a_tmpl.npz", "b_tmpl.mat"):
        gallery = imported(irisbatch, name)
        assert holds(gallery, codes, masks) and gallery["shifts"] == 16


@pytest.mark.parametrize("depth", [4, 8])
def test_osiris_with_its_own_suffixes_and_run_length_masks(irisbatch, tmp_path, depth):
    codes, masks = writers.templates((6, 8, 64), 1, one_mask=True)
    pixels = b""
    for row in masks[0, 0, ::-1].astype("u1"):
        stored = row[:4] if depth == 8 else row[0:4:2] << 4 | row[1:4:2]
        runs = b"".join(bytes([1, bit << (8 - depth)]) for bit in row[4:].tolist())
        pixels += b"\0\4" + stored.tobytes() + runs + b"\0\0"
    sizes = 64 + len(pixels), 62, 40, 64, 8, 1, depth, 1 if depth == 8 else 2, len(pixels), 2, 0
    header = struct.pack("<2sI4xIIiiHHII8xII", b"BM", *sizes) + bytes([0] * 4 + [255] * 4)
    for folder in ("in/codes", "in/masks"):
        (tmp_path / folder).mkdir(parents=True)
    writers.save_image(tmp_path / "in/codes/a_iris_code.bmp", np.vstack(codes[0]))
    (tmp_path / "in/masks/a_norm_mask.bmp").write_bytes(header + pixels + b"\0\1")
    options = "--code-suffix", "_iris_code", "--mask-suffix", "_norm_mask"
    gallery = imported(irisbatch, "in", *options)
    assert holds(gallery, codes, masks) and gallery["shifts"] == 10
    (tmp_path / "in/masks/a_norm_mask.bmp").write_bytes(header + pixels[:-40])
    assert "cut short" in irisbatch.error("info", "in", *options)
