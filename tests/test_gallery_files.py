"""Galleries as .npz files: every way to save one, damage, versions and safe output."""

import io
import os
import resource
import stat
import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import writers
from writers import holds, imported, templates

SAMPLES = Path(__file__).parent / "samples"
CODES, MASKS = templates((2, 3, 21))


def packed(**changes):
    arrays = {"codes": np.packbits(CODES, -1), "masks": np.packbits(MASKS, -1)}
    return arrays | {"format_version": 1, "angles": 21} | changes


@pytest.fixture
def plain(tmp_path):
    np.savez(tmp_path / "plain.npz", codes=CODES, masks=MASKS, labels=list("aabb"))
    return tmp_path / "plain.npz"


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype", ["?", "u1", "i1", ">i2", "u4", ">i8", "f2", ">f2", "f4", ">f4", "f8", ">f8"]
)
def test_any_dtype_and_order(irisbatch, tmp_path, dtype, order):
    save = np.savez if order == "C" else np.savez_compressed
    save(tmp_path / "g.npz", codes=np.asarray(CODES, dtype, order), masks=MASKS.astype(dtype))
    assert holds(imported(irisbatch, "g.npz"), CODES, MASKS)


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 2, 8), (3, 1, 65), (4, 64, 4096)])
def test_any_shape(irisbatch, tmp_path, shape):
    codes, masks = templates(shape, count=2)
    np.savez(tmp_path / "g.npz", codes=codes, masks=masks)
    gallery = imported(irisbatch, "g.npz")
    assert holds(gallery, codes, masks) and gallery["shifts"] == min(8, shape[2] // 2)


def test_codes_alone_will_do(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=CODES[:, 0])
    gallery = imported(irisbatch, "g.npz")
    assert holds(gallery, CODES[:, :1], np.ones_like(CODES[:, :1]))
    assert gallery["names"] == ["0", "1", "2", "3"] and "labels" not in gallery


@pytest.mark.parametrize("order", "CF")
def test_packed_rows_lose_their_spare_bits(irisbatch, tmp_path, order):
    arrays = packed()
    for key in ("codes", "masks"):
        arrays[key] = np.asarray(arrays[key] | np.uint8([0, 0, 7]), order=order)
    np.savez(tmp_path / "g.npz", **arrays)
    assert holds(imported(irisbatch, "g.npz"), CODES, MASKS)


@pytest.mark.parametrize(
    "stored, read",
    [
        (np.array(["é", "=1+1", "眼\n", "👁"], ">U9"), ["é", "=1+1", "眼\n", "👁"]),
        (np.array(["é".encode(), b"b", b"c", b"dd"]), ["é", "b", "c", "dd"]),
        (np.array([-1, 0, 300, 300], ">i2"), ["-1", "0", "300", "300"]),
        (np.array([2**64 - 1, 1, 2, 3], "u8"), [str(2**64 - 1), "1", "2", "3"]),
        (np.array([[1.0], [1], [2], [2]]), ["1", "1", "2", "2"]),
    ],
)
def test_text_of_any_type(irisbatch, tmp_path, stored, read):
    keys = ("names", "labels", "sides", "sessions")
    np.savez(tmp_path / "g.npz", codes=CODES, shifts=3, **dict.fromkeys(keys, stored))
    gallery = imported(irisbatch, "g.npz")
    assert [gallery[key] for key in keys] == [read] * 4 and gallery["shifts"] == 3


@pytest.mark.parametrize(
    "arrays, cause",
    [
        ({"bits": CODES}, "no array named 'codes'"),
        ({"codes": CODES[0, 0]}, "shape is (3, 21)"),
        ({"codes": CODES[:0]}, "no templates"),
        ({"codes": CODES * 2}, "holds 2"),
        ({"codes": CODES * np.int8(-1)}, "among other values"),
        ({"codes": np.where(CODES, np.nan, 0)}, "nan"),
        ({"codes": CODES.astype(complex)}, "dtype"),
        ({"codes": np.zeros((1, 1, 2**20 + 1), bool)}, "limit"),
        ({"codes": CODES, "masks": MASKS[:3]}, "masks: its shape"),
        ({"codes": CODES, "masks": MASKS * np.uint8(128)}, "holds 128"),
        ({"codes": CODES, "noise": MASKS}, "'noise' but no 'masks'"),
        ({"codes": CODES, "masks": ~MASKS & ~MASKS[::-1]}, "inverted"),
        ({"codes": CODES, "labels": np.array(list("aabb"), object)}, "pickle"),
        ({"codes": CODES, "labels": [1, 2]}, "4 templates"),
        ({"codes": CODES, "labels": ["a", "a", "", ""]}, "'2' has an empty label"),
        ({"codes": CODES, "names": [b"\xff"] * 4}, "Unicode"),
        ({"codes": CODES, "shifts": -1}, "shifts"),
        (packed(format_version=2), "format_version is 2"),
        (packed(angles=25), "angles is 25"),
        (packed(codes=np.packbits(CODES, -1).astype(int)), "uint8"),
    ],
)
def test_unfit_arrays_are_refused(irisbatch, tmp_path, arrays, cause):
    np.savez_compressed(tmp_path / "g.npz", **arrays)
    message = irisbatch.error("info", "g.npz")
    assert "g.npz" in message and cause in message


def header_only(shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|b1", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


@pytest.mark.parametrize("shape", [(10**9, 2, 8, 128), (2**32, 2**32, 1), (2**64 + 1, 1, 1)])
def test_headers_that_promise_terabytes(irisbatch, tmp_path, shape):
    (tmp_path / "g.npy").write_bytes(header_only(shape) + b"\1")
    with zipfile.ZipFile(tmp_path / "g.npz", "w") as file:
        file.write(tmp_path / "g.npy", "codes.npy")
    for name in ("g.npy", "g.npz"):
        assert "promises" in irisbatch.error("info", name)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_directory_that_backs_the_promise(irisbatch, tmp_path, method):
    header = header_only((10**6, 2, 8, 128))
    with zipfile.ZipFile(tmp_path / "g.npz", "w", method) as file:
        file.writestr("codes.npy", header)
    true, false = (struct.pack("<I", len(header) + extra) for extra in (0, 2048 * 10**6))
    whole = bytearray((tmp_path / "g.npz").read_bytes())
    for at in (22, whole.index(b"PK\1\2") + 24):
        assert whole[at : at + 4] == true
        whole[at : at + 4] = false
    (tmp_path / "g.npz").write_bytes(whole)
    assert "damaged or cut short" in irisbatch.error("info", "g.npz")


def test_zip64_and_streamed_archives(irisbatch, tmp_path, monkeypatch):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    for stream in (io.BytesIO(), Pipe()):
        np.savez(stream, codes=CODES, masks=MASKS)
        (tmp_path / "g.npz").write_bytes(stream.getvalue())
        assert holds(imported(irisbatch, "g.npz"), CODES, MASKS)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("threads", ["1", "2"])
def test_large_codes_and_masks_are_read_and_checked(irisbatch, tmp_path, save, threads):
    """From a megabyte of masks on, they have a thread of their own."""
    codes, masks = np.random.default_rng(1).integers(0, 256, (2, 5000, 2, 8, 16), np.uint8)
    save(tmp_path / "g.npz", **packed(codes=codes, masks=masks, angles=128))
    env = {"OMP_NUM_THREADS": threads}
    irisbatch("import", "g.npz", "--out", "copy.npz", env=env)
    with np.load(tmp_path / "copy.npz") as copy:
        assert np.array_equal(copy["codes"], codes) and np.array_equal(copy["masks"], masks)

    for name in ("masks", "codes"):
        damaged = bytearray((tmp_path / "g.npz").read_bytes())
        damaged[damaged.index(f"{name}.npy".encode()) + 1_000_000] ^= 1
        (tmp_path / "g.npz").write_bytes(damaged)
        assert f"{name}: it is damaged" in irisbatch.error("info", "g.npz", env=env)


def test_the_first_format_version_still_opens(irisbatch):
    gallery = imported(irisbatch, SAMPLES / "gallery-v1.npz")
    position = np.arange(4 * 2 * 3 * 21).reshape(4, 2, 3, 21)
    assert holds(gallery, position**2 % 11 < 4, position % 5 > 0)
    assert gallery["names"] == ["a/1", "a/2", "é/1", "é/2"]
    assert gallery["labels"] == ["aL", "aL", "éR", "éR"]
    assert (gallery["sides"], gallery["sessions"]) == (list("LLRR"), list("1212"))
    assert gallery["shifts"] == 5


def test_info(irisbatch, tmp_path):
    masks = MASKS.copy()
    masks[3] = False
    np.savez(tmp_path / "g.npz", codes=CODES, masks=masks, labels=list("aaab"))
    shares = masks.mean(axis=(1, 2, 3))
    assert irisbatch.json("info", "g.npz") == {
        "templates": 4,
        "planes": 2,
        "rings": 3,
        "angles": 21,
        "shifts": 8,
        "eyes": 2,
        "templates_per_eye": {"min": 1, "max": 3},
        "sides": None,
        "sessions": None,
        "pairs": {"all": 6, "genuine": 3, "impostor": 3},
        "valid": pytest.approx({"mean": shares.mean(), "min": 0, "max": shares.max()}),
        "wholly_masked": 1,
        "rotate": "rings",
        "origin": None,
        "columns": [],
        "failed_to_enrol": 0,
        "failures": [],
    }
    assert "3 genuine, 3 impostor" in irisbatch("info", "g.npz").stdout
    np.savez(tmp_path / "g.npz", codes=CODES)
    assert irisbatch.json("info", "g.npz")["pairs"]["genuine"] is None
    assert "--labels" in irisbatch("info", "g.npz").stdout


def test_output_is_private_and_reproducible(irisbatch, tmp_path, plain):
    (tmp_path / "a.npz").write_bytes(plain.read_bytes())
    (tmp_path / "a.npz").chmod(0o644)
    irisbatch("import", plain, "--out", "a.npz", env={"TZ": "UTC+11"})
    irisbatch("import", "a.npz", "--out", "b.npz", env={"TZ": "UTC-13"})
    assert stat.S_IMODE((tmp_path / "a.npz").stat().st_mode) == 0o600
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_output_never_replaces_an_input(irisbatch, tmp_path, plain):
    writers.write_folder(tmp_path / "in", writers.open_iris)
    (tmp_path / "eyes.csv").write_text("name,eye")
    (tmp_path / "soft.npz").symlink_to(plain)
    (tmp_path / "hard.npz").hardlink_to(plain)
    for arguments in (
        [plain, "--out", "./plain.npz"],
        [plain, "--out", "soft.npz"],
        [plain, "--out", "hard.npz"],
        ["in", "--out", "in/b_1.json"],
        ["in", "--labels", "eyes.csv", "--out", "eyes.csv"],
    ):
        assert "would replace" in irisbatch.error("import", *arguments, status=2)


def test_output_is_checked_before_the_input_is_read(irisbatch):
    for out in ("absent/g.npz", ".", "x" * 300):
        assert "cannot write" in irisbatch.error("import", "absent.npz", "--out", out)


def test_output_through_a_link_or_a_pipe(irisbatch, tmp_path, plain):
    (tmp_path / "link.npz").symlink_to("target.npz")
    irisbatch("import", plain, "--out", "link.npz")
    assert (tmp_path / "link.npz").is_symlink()
    expected = (tmp_path / "target.npz").read_bytes()
    command = [irisbatch.program, "import", plain, "--out"]
    assert subprocess.check_output([*command, "/dev/stdout"]) == expected
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen([*command, tmp_path / "fifo"]) as writer:
        assert (tmp_path / "fifo").read_bytes() == expected
    assert writer.returncode == 0


def test_a_full_disk_leaves_the_old_file(irisbatch, tmp_path, plain):
    assert "No space left" in irisbatch.error("import", plain, "--out", "/dev/full")
    irisbatch("import", plain, "--out", "g.npz")
    size = (tmp_path / "g.npz").stat().st_size
    (tmp_path / "g.npz").write_bytes(plain.read_bytes())
    for room in (0, 100, size // 2, size - 1):
        done = subprocess.run(
            [irisbatch.program, "import", plain, "--out", tmp_path / "g.npz"],
            preexec_fn=lambda room=room: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 1 and "g.npz: File too large" in done.stderr
        assert (tmp_path / "g.npz").read_bytes() == plain.read_bytes()
        assert sorted(os.listdir(tmp_path)) == ["g.npz", "plain.npz"]
