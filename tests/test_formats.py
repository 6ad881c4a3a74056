"""Other tools' folders: each format, recognition, and how masks pair with codes."""

import json

import h5py
import numpy as np
import pytest
import scipy.io
import writers
from writers import FORMATS, NAMES, holds, imported, templates, write_folder

each_format = pytest.mark.parametrize("writer", FORMATS, ids=lambda writer: writer.__name__)
two_file_formats = pytest.mark.parametrize(
    "writer, mask",
    [
        (writers.usit, "_mask.png"),
        (writers.osiris, "_mano.bmp"),
        (writers.hdbif, "_mask_polar.png"),
        (writers.sic_gen, "_mask.txt"),
        (writers.sic_gen_bitmap, "_mask.bmp"),
        (writers.npy, "_mask.npy"),
    ],
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def code_file(folder, name):
    return next(path for path in folder.glob(f"{name}*") if "_ma" not in path.name)


@each_format
def test_a_format_is_recognised_among_stray_files(irisbatch, folder, writer):
    names = ["a_1", "a_2", "b/1.jpg", "é_1"]
    bits = write_folder(folder, writer, names)
    for stray in ("Thumbs.db", ".DS_Store", "._a_1.json", "README.txt", "README"):
        (folder / stray).write_text("not a template")
    (folder / "config.json").write_text('{"threshold": NaN}')
    scipy.io.savemat(folder / "results.mat", {"eer": 0.01})
    writers.save_image(folder / "eye.png", np.eye(20))
    (folder / "b" / "up").symlink_to("..")
    gallery = imported(irisbatch, folder)
    name, _, shifts, _ = FORMATS[writer]
    assert holds(gallery, *bits)
    assert (gallery["names"], gallery["shifts"]) == (names, shifts)
    assert "labels" not in gallery
    assert f"read 4 {name} templates" in gallery["notes"]


@each_format
def test_one_file_is_a_gallery(irisbatch, folder, writer):
    codes, masks = write_folder(folder, writer)
    told = ["--axes", "planes,rings,angles"] if writer is writers.npy else []
    gallery = imported(irisbatch, code_file(folder, "a_2"), *told)
    assert gallery["codes"].tobytes() == codes[1].tobytes()
    assert gallery["masks"].tobytes() == masks[1].tobytes()


@each_format
@pytest.mark.parametrize("name", ["a_1", "b_2"])
def test_a_truncated_template_is_named(irisbatch, folder, writer, name):
    write_folder(folder, writer)
    path = code_file(folder, name)
    whole = path.read_bytes()
    for size in (0, 10, 128, len(whole) // 2 + 1, len(whole) - 5):
        path.write_bytes(whole[:size])
        message = irisbatch.error("info", folder)
        assert name in message and message.count("\n") == 1


@two_file_formats
def test_a_missing_mask_is_named(irisbatch, folder, writer, mask):
    write_folder(folder, writer, ["x/1", "x/2", "y/1", "y/2"])
    (folder / f"y/1{mask}").unlink()
    message = irisbatch.error("info", folder)
    assert "y/1" in message and "--masks" in message


@two_file_formats
def test_masks_in_another_folder(irisbatch, tmp_path, writer, mask):
    bits = write_folder(tmp_path / "all/codes", writer)
    (tmp_path / "all/masks").mkdir()
    for name in NAMES:
        (tmp_path / f"all/codes/{name}{mask}").rename(tmp_path / f"all/masks/{name}{mask}")
    assert holds(imported(irisbatch, "all/codes", "--masks", "all/masks"), *bits)
    assert holds(imported(irisbatch, "all"), *bits)
    for path in (tmp_path / "all/masks").iterdir():
        path.rename(path.with_stem(path.name[:3]))
    assert holds(imported(irisbatch, "all/codes", "--masks", "all/masks"), *bits)
    assert holds(imported(irisbatch, "all", "--masks", "all/masks"), *bits)


def write_usit(folder, code, mask):
    codes, masks = templates((2, 10, 512))
    for name, *pair in zip(NAMES, codes, masks, strict=True):
        for ending, bits in zip((code, mask), pair, strict=True):
            if ending:
                writers.usit_image(bits).save(folder / f"{name}{ending}")
    return codes, masks


@pytest.mark.parametrize(
    "code, mask, options",
    [
        (".png", "_mask.png", []),
        ("_code.BMP", "_MASK.tif", []),
        ("_code.pgm", "_mask.tiff", []),
        ("_code.png", "_code_mask.png", []),
        ("_template.png", "_mask.png", []),
        ("_lg.png", "_lgm.png", ["--code-suffix", "_lg", "--mask-suffix", "_lgm"]),
        (".png", ".m.png", ["--mask-suffix", ".m"]),
    ],
)
def test_usit_names_and_image_formats(irisbatch, folder, code, mask, options):
    bits = write_usit(folder, code, mask)
    gallery = imported(irisbatch, folder, *options)
    assert holds(gallery, *bits) and gallery["names"] == NAMES


def test_usit_masks_are_optional(irisbatch, folder):
    codes, _ = write_usit(folder, "_code.png", None)
    gallery = imported(irisbatch, folder)
    assert holds(gallery, codes, np.ones_like(codes)) and "no masks" in gallery["notes"]


@pytest.mark.parametrize("code", ["_code.png", ".png"])
def test_usit_masks_under_an_unknown_suffix_are_not_overlooked(irisbatch, folder, code):
    write_usit(folder, code, "_m.png")
    message = irisbatch.error("info", folder)
    assert "a_1_m.png" in message and "--mask-suffix" in message


def test_usit_codes_cannot_be_jpeg(irisbatch, folder):
    write_usit(folder, "_code.jpg", None)
    assert "JPEG" in irisbatch.error("info", folder)


def test_swapped_codes_and_masks_are_refused(irisbatch, folder):
    codes, masks = templates((2, 10, 512))
    for name, code, mask in zip(NAMES, codes, masks | masks[::-1], strict=True):
        writers.usit(folder / name, mask, code)
    assert "are these masks?" in irisbatch.error("info", folder)


def test_inverted_masks_are_refused_unless_trusted(irisbatch, folder):
    codes, masks = templates((2, 20, 240))
    for name, code, mask in zip(NAMES, codes, masks, strict=True):
        writers.masek(folder / name, code, ~mask)
    assert "inverted" in irisbatch.error("info", folder)
    assert holds(imported(irisbatch, folder, "--trust-input"), codes, ~masks)


def test_two_formats_need_a_choice(irisbatch, folder):
    write_folder(folder, writers.open_iris)
    bits = write_folder(folder, writers.usit)
    assert "--format" in irisbatch.error("info", folder)
    assert holds(imported(irisbatch, folder, "--format", "usit"), *bits)
    assert "no templates" in irisbatch.error("info", folder, "--format", "masek")
    assert "open-iris" in irisbatch.error("info", folder, "--format", "iris", status=2)


def test_arrays_beside_templates_are_strays(irisbatch, folder):
    bits = write_folder(folder, writers.open_iris)
    np.save(folder / "genuine.npy", np.eye(4))
    assert holds(imported(irisbatch, folder), *bits)


def test_sic_gen_in_both_forms_is_read_once(irisbatch, folder):
    write_folder(folder, writers.sic_gen_bitmap)
    bits = write_folder(folder, writers.sic_gen)
    assert holds(imported(irisbatch, folder), *bits)


def test_two_files_of_one_name_are_refused(irisbatch, folder):
    write_usit(folder, "_code.png", None)
    write_usit(folder, "_code.bmp", None)
    assert "both named 'a_1'" in irisbatch.error("info", folder)


def test_shapes_must_agree(irisbatch, folder):
    write_folder(folder, writers.open_iris)
    writers.open_iris(folder / "c_1", *(bits[0] for bits in templates((4, 16, 200))))
    message = irisbatch.error("info", folder)
    assert "c_1.json" in message and "4x16x200" in message


def test_masek_with_two_scales(irisbatch, folder):
    codes, masks = templates((4, 6, 30), count=1)
    writers.masek(folder / "a", codes[0], masks[0])
    assert holds(imported(irisbatch, folder, "--scales", 2), codes, masks)


@pytest.mark.parametrize(
    "variables, cause",
    [
        ({"template": np.eye(4)}, "its mask"),
        ({"template": np.eye(4), "mask": np.eye(2)}, "(2, 2)"),
        ({"template": np.eye(4) * 0.5, "mask": np.eye(4)}, "0.5"),
        ({"template": "text", "mask": np.eye(4)}, "not masek's"),
    ],
)
def test_unfit_matlab_variables(irisbatch, folder, variables, cause):
    scipy.io.savemat(folder / "a.mat", variables)
    message = irisbatch.error("info", folder)
    assert "a.mat" in message and cause in message


def compact():
    storage = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    storage.set_layout(h5py.h5d.COMPACT)
    return {"dcpl": storage}


@pytest.mark.parametrize(
    "dtype, storage",
    [
        ("u1", compact()),
        (">f4", {}),
        (bool, {}),
        ("<i2", {"chunks": (7, 4)}),
        ("<f8", {"chunks": (7, 4), "fletcher32": True}),
        ("<f8", {"chunks": (16, 5), "compression": 7, "shuffle": True, "fletcher32": True}),
        ("<u8", {"chunks": (64, 64), "maxshape": (None, None), "compression": 1}),
    ],
)
def test_v73_in_any_layout(irisbatch, folder, dtype, storage):
    codes, masks = templates((2, 6, 30), count=1)
    with writers.matlab_v73(folder / "a.mat") as file:
        file.create_group("#refs#")
        for name, matrix in writers.masek_matrices(codes[0], masks[0], dtype).items():
            file.create_dataset(name, data=matrix.T, **storage)
    assert holds(imported(irisbatch, folder), codes, masks)


@pytest.mark.parametrize(
    "template, cause",
    [
        ({"data": np.eye(4) * 1j}, "matrix"),
        ({"data": np.zeros(2, "u8")}, "not masek's"),
        ({"data": np.eye(4) * 0.5}, "0.5"),
        ({"data": np.eye(4), "compression": "lzf"}, "filter 32000"),
        ({"shape": (4, 4), "dtype": "f8"}, "missing"),
        ({"shape": (4, 4), "dtype": "f8", "chunks": (2, 2)}, "missing"),
        ({"shape": (10**6, 10**6), "dtype": "f8", "chunks": (2, 2)}, "missing"),
    ],
)
def test_unfit_v73_variables(irisbatch, folder, template, cause):
    with writers.matlab_v73(folder / "a.mat") as file:
        file.create_dataset("template", **template)
        file["mask"] = np.eye(4)
    message = irisbatch.error("info", folder)
    assert "a.mat" in message and cause in message


def test_json_lines(irisbatch, folder):
    bits = templates((4, 16, 200), count=7)
    lines = [json.dumps(writers.open_iris_object(*pair)) for pair in zip(*bits, strict=True)]
    path = folder / "db.ndjson"
    path.write_text("\ufeff" + "\r\n".join(lines) + "\r\n\r\n")
    alone, within = imported(irisbatch, path), imported(irisbatch, folder)
    assert holds(alone, *bits) and alone["names"] == [str(i) for i in range(7)]
    assert holds(within, *bits) and within["names"] == [f"db/{i}" for i in range(7)]
    for damaged in (lines[4][:-9], lines[4].replace("mask_codes", "other"), "{}"):
        path.write_text("\n".join([*lines[:4], damaged, *lines[5:]]))
        assert "db.ndjson: line 5" in irisbatch.error("info", path)


def test_open_iris_pipeline_output(irisbatch, folder):
    codes, masks = templates((4, 16, 256), count=1)
    output = {"error": None, "iris_template": writers.open_iris_object(codes[0], masks[0])}
    output["metadata"] = {"sharpness": float("nan"), "angle": -float("inf")}
    (folder / "good.json").write_text(json.dumps(output, indent=2))
    assert holds(imported(irisbatch, folder), codes, masks)


def test_a_stack_of_templates_in_bare_arrays(irisbatch, folder):
    codes, masks = templates((2, 3, 20))
    np.save(folder / "codes.npy", codes)
    assert holds(imported(irisbatch, "in/codes.npy"), codes, np.ones_like(codes))
    np.save(folder / "valid.npy", masks)
    assert holds(imported(irisbatch, "in/codes.npy", "--masks", "in/valid.npy"), codes, masks)
    (folder / "valid.npy").rename(folder / "masks.npy")
    assert holds(imported(irisbatch, "in/codes.npy"), codes, masks)
    assert "name its file" in irisbatch.error("info", folder)
    assert "replace" in irisbatch.error("import", "in/codes.npy", "--out", "in/masks.npy", status=2)
    np.save(folder / "masks.npy", masks.transpose(0, 2, 1, 3))
    assert "masks.npy: its shape" in irisbatch.error("info", "in/codes.npy")
    np.save(folder / "codes.npy", codes[:0])
    assert "no templates" in irisbatch.error("info", "in/codes.npy")


def test_options_for_a_folder_leave_a_gallery_file_alone(irisbatch, folder):
    codes, masks = templates((2, 10, 512))
    np.savez(folder.parent / "more.npz", codes=codes, masks=masks, names=list("wxyz"))
    own_codes, own_masks = write_usit(folder, ".png", "_mask.png")
    options = ["--format", "usit", "--code-suffix", "", "--masks", folder]
    joined = imported(irisbatch, folder, "more.npz", *options)
    assert holds(joined, np.concatenate([own_codes, codes]), np.concatenate([own_masks, masks]))


def test_nothing_to_read(irisbatch, folder):
    assert "no templates" in irisbatch.error("info", folder)
    for path in ("absent", "absent.npz", "absent.json"):
        assert f"{path}: No such file" in irisbatch.error("info", path)


def test_masks_named_like_their_codes_are_not_read_as_codes(irisbatch, folder):
    (folder / "codes").mkdir()
    (folder / "masks").mkdir()
    codes, masks = write_usit(folder / "codes", "_code.png", None)
    write_usit(folder / "masks", None, "_code.png")
    assert "masks/a_1_code.png seems to be a mask" in irisbatch.error("info", folder)
    assert holds(imported(irisbatch, folder / "codes", "--masks", folder / "masks"), codes, masks)


def test_a_folder_named_unmasked_holds_no_masks(irisbatch, folder):
    (folder / "unmasked").mkdir()
    write_usit(folder / "unmasked", ".png", None)
    assert len(imported(irisbatch, folder)["names"]) == 4


def test_masks_in_another_file_type(irisbatch, folder):
    codes, masks = templates((1, 8, 64), count=1)
    np.save(folder / "a_code.npy", codes[0])
    writers.save_image(folder / "a_mask.png", masks[0, 0])
    assert holds(imported(irisbatch, folder), codes, masks)
    (folder / "a_mask.png").rename(folder / "a-mask.png")
    assert "a-mask.png seems to be a mask" in irisbatch.error("info", folder)


def test_masks_beside_a_stack_are_not_overlooked(irisbatch, folder):
    codes, masks = templates((1, 8, 64))
    for name, bits in {"templates": codes, "iris": codes, "masks": masks}.items():
        np.save(folder / name, bits)
    assert holds(imported(irisbatch, folder / "templates.npy"), codes, masks)
    assert "masks.npy seems to be a mask" in irisbatch.error("info", folder / "iris.npy")
    np.savez(folder / "bare.npz", codes=codes)
    assert holds(imported(irisbatch, "in/bare.npz", "--masks", "in/masks.npy"), codes, masks)
    np.savez(folder / "valid.npz", codes=codes, valid=masks)
    assert "'valid' but no 'masks'" in irisbatch.error("info", folder / "valid.npz")


def test_planes_on_the_last_axis_are_refused_unless_trusted(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=templates((16, 256, 2))[0])
    assert "--axes" in irisbatch.error("match", "g.npz")
    irisbatch("match", "g.npz", "--trust-input")
