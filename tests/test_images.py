"""`segment`, and eye images wherever a gallery is taken. The eyes are rendered."""

import csv
import shutil
import stat
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from conftest import Irisbatch
from PIL import Image

CIRCLES = ["pupil_x", "pupil_y", "pupil_r", "iris_x", "iris_y", "iris_r"]
LABELS = ("--labels", "eyes/labels.csv")


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendered")
    command = "synth --images eyes --masks-out truth --eyes 3 --samples 2 --size 320x280 --seed 101"
    subprocess.run([Irisbatch.program, *command.split()], cwd=folder, check=True)
    return folder


@pytest.fixture
def eyes(rendered, tmp_path):
    """The six images in eyes/, whose true masks are in truth/."""
    shutil.copytree(rendered, tmp_path, dirs_exist_ok=True)
    return sorted((tmp_path / "eyes").glob("*.png"))


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path, rows, **dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def circles(rows):
    return np.array([[float(row[key]) for key in CIRCLES] for row in rows])


def spoil(eyes):
    """Adds an image of nothing and a damaged one, which sort last."""
    Image.new("L", (320, 280), 90).save(eyes[0].with_name("x-blank.png"))
    eyes[0].with_name("y-cut.png").write_bytes(eyes[0].read_bytes()[:-900])


@pytest.fixture
def bits(irisbatch, tmp_path):
    def encode(*arguments):
        irisbatch("encode", *arguments, "--out", "out.npz")
        with np.load(tmp_path / "out.npz") as file:
            return np.stack([file["codes"], file["masks"]], axis=1)

    return encode


def test_the_table_has_the_true_circles_and_a_reason_for_each_failure(irisbatch, eyes, tmp_path):
    spoil(eyes)
    result = irisbatch.json("segment", "eyes", "--out", "table.csv")
    assert (result["images"], result["accepted"], result["failed_to_enrol"]) == (8, 6, 2)
    rows, truth = read(tmp_path / "table.csv"), read(tmp_path / "eyes/circles.csv")
    assert list(rows[0])[:11] == ["name", "status", *CIRCLES, "usable", "dilation", "sharpness"]
    assert [row["status"] for row in rows] == ["ok"] * 6 + ["no pupil found", "unreadable image"]
    assert (abs(circles(rows[:6]) - circles(truth)) < [1, 1, 1, 3, 3, 3]).all()
    assert not any(row[key] for row in rows[6:] for key in CIRCLES)
    for key in ("usable", "dilation"):
        assert all(abs(float(a[key]) - float(b[key])) < 0.12 for a, b in zip(rows, truth))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["eyes", "table.csv", "truth"]


def test_match_goes_from_images_to_a_report_without_pictures(irisbatch, eyes, tmp_path):
    spoil(eyes)
    arguments = "match", "eyes", *LABELS, "--report", "report.html"
    assert "y-cut.png: the image is damaged" in irisbatch(*arguments).stderr
    result = irisbatch.json(*arguments)
    assert result["genuine"]["mean"] < 0.38 < result["impostor"]["mean"]
    assert "data:image" not in (tmp_path / "report.html").read_text()


def test_a_gallery_keeps_quality_and_failures(irb, irisbatch, eyes, tmp_path):
    spoil(eyes)
    irisbatch("encode", "eyes", *LABELS, "--out", "g.npz")
    irisbatch("segment", "eyes", "--out", "table.csv")
    gallery = irb.load("g.npz")
    assert (len(gallery), gallery.shifts) == (6, 16)
    assert dict(gallery.failures) == {"x-blank": "no pupil found", "y-cut": "unreadable image"}
    usable = [float(row["usable"]) for row in read(tmp_path / "table.csv")[:6]]
    assert list(map(float, gallery.columns["usable"])) == usable


def test_probe_images_are_encoded_as_the_gallery_was(irisbatch, eyes, tmp_path):
    (tmp_path / "probes").mkdir()
    eyes[0].rename(tmp_path / "probes" / eyes[0].name)
    irisbatch("encode", "eyes", "--encoder", "ma", "--out", "g.npz")
    assert "by ma" in irisbatch("match", "g.npz", "probes").stderr
    assert "masek" in irisbatch.error("match", "g.npz", "probes", "--encoder", "masek")
    assert "holds templates" in irisbatch.error("match", "g.npz", "--encoder", "ma", status=2)


def test_every_route_and_thread_count_gives_the_same_bits(irb, irisbatch, eyes, bits):
    direct = bits("eyes", "--threads", 1)
    irisbatch("segment", "eyes", "--out", "t.csv", "--masks-out", "masks", "--textures", "sheets")
    assert (bits("eyes", "--threads", 3) == direct).all()
    assert (bits("eyes", "--circles", "t.csv") == direct).all()
    assert (bits("eyes", "--circles", "t.csv", "--masks", "masks") == direct).all()
    assert (bits("sheets") == direct).all()
    assert "textures by masek" in irisbatch("match", "sheets").stderr

    images = [np.array(Image.open(path)) for path in eyes]
    found = irb.segment(images)
    for gallery in (
        irb.encode(images),
        irb.encode(images, circles=found),
        irb.encode(found.textures, "masek", found.texture_masks),
    ):
        assert (np.packbits(gallery.codes, -1) == direct[:, 0]).all()
        assert (np.packbits(gallery.masks, -1) == direct[:, 1]).all()
    assert (irb.segment_folder("eyes").circles == found.circles).all()


def test_one_row_can_be_corrected_in_a_spreadsheet(irisbatch, eyes, bits, tmp_path):
    eyes[0].rename(eyes[0].with_name("=1, é.png"))
    irisbatch("segment", "eyes", "--out", "t.csv")
    before, rows = bits("eyes"), read(tmp_path / "t.csv")
    assert rows[0]["name"] == "'=1, é"
    rows[1].update(status="uncertain boundaries", iris_r=str(float(rows[1]["iris_r"]) - 9))
    for row in rows:
        row.update({key: row[key].replace(".", ",") for key in list(row)[2:]})
    write(tmp_path / "t.csv", rows[::-1], delimiter=";")
    changed = (bits("eyes", "--circles", "t.csv") != before).any(axis=(1, 2, 3, 4))
    assert changed.tolist() == [False, True, False, False, False, False]


def test_rows_that_cannot_be_used_are_failures(irisbatch, eyes, tmp_path):
    rows = read(tmp_path / "eyes/circles.csv")
    rows[0].update(pupil_r=rows[0]["iris_r"], iris_r=rows[0]["pupil_r"])
    rows[1].update(iris_x="1e30")
    rows[2].update(iris_y="")
    rows[3].update(status="failed")
    write(tmp_path / "c.csv", rows[:5])
    result = irisbatch.json("segment", "eyes", "--circles", "c.csv")
    assert result["reasons"] == {"impossible circles": 3, "no circles given": 2}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: [*rows, rows[0]], "remove one"),
        (lambda rows: [{**rows[0], "pupil_r": "wide"}], "row 2: pupil_r is 'wide'"),
        (lambda rows: [{**rows[0], "name": "stranger"}], "no row there is named like an image"),
        (lambda rows: [{"name": rows[0]["name"], "pupil_x": 1}], "pupil_y"),
    ],
)
def test_unfit_tables_are_refused(irisbatch, eyes, tmp_path, change, words):
    write(tmp_path / "c.csv", change(read(tmp_path / "eyes/circles.csv")))
    assert words in irisbatch.error("segment", "eyes", "--circles", "c.csv")


def test_one_row_cannot_serve_a_gallery_image_and_a_probe(irisbatch, eyes, tmp_path):
    (tmp_path / "probes").mkdir()
    shutil.copy(eyes[3], tmp_path / "probes" / eyes[0].name)
    assert "fits both" in irisbatch.error(
        "match", "eyes", "probes", "--circles", "eyes/circles.csv"
    )


def test_circles_are_fitted_to_masks_alone(irisbatch, eyes, tmp_path):
    irisbatch("segment", "eyes", "--masks", "truth", "--out", "t.csv")
    errors = circles(read(tmp_path / "t.csv")) - circles(read(tmp_path / "eyes/circles.csv"))
    assert abs(errors).max() < 2


def test_masks_that_cannot_be_used_are_failures(irisbatch, eyes, tmp_path):
    masks = [tmp_path / "truth" / path.name for path in eyes]
    masks[0].unlink()
    Image.new("L", (512, 64), 255).save(masks[1])
    Image.open(masks[2]).point(lambda grey: 255 - grey).save(masks[2])
    for more in ([], ["--circles", "eyes/circles.csv"]):
        irisbatch("segment", "eyes", "--masks", "truth", "--out", "t.csv", *more)
        status = [row["status"] for row in read(tmp_path / "t.csv")]
        assert status.pop(2) in ("unfit mask", "iris mostly hidden")
        assert status == ["no mask given", "unfit mask", "ok", "ok", "ok"]
    irisbatch("segment", "eyes", "--masks", "truth", "--mask-means", "noise", "--out", "t.csv")
    assert [row["status"] == "ok" for row in read(tmp_path / "t.csv")][2:4] == [True, False]


def test_pictures_are_private_and_failures_come_first(irisbatch, eyes, tmp_path):
    for path in eyes[2:]:
        path.unlink()
    (tmp_path / "eyes/<b>").mkdir()
    eyes[1].rename(tmp_path / "eyes/<b>/a.png")
    spoil(eyes)
    folders = [
        word
        for kind in ("masks-out", "textures", "overlays", "stages")
        for word in (f"--{kind}", f"out/{kind}")
    ]
    irisbatch("segment", "eyes", *folders, "--report", "out/report.html")
    written = list((tmp_path / "out").rglob("*"))
    assert sum(path.is_file() for path in written) == 2 + 4 + 3 + 2 + 1
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in written)
    page = (tmp_path / "out/report.html").read_text()
    assert page.count("data:image/jpeg") == 3
    assert page.index("x-blank") < page.index("&lt;b&gt;/a")
    labels = " ".join(ET.parse(tmp_path / "out/stages/<b>/a.svg").getroot().itertext())
    assert all(word in labels for word in ("(a) Eye", "mask", "masek", "by ma,", "ising"))

    shutil.copy(tmp_path / "eyes/x-blank.png", eyes[0])
    irisbatch("segment", "eyes", "--textures", "out/textures")
    assert not list((tmp_path / "out/textures").glob("*.png"))


@pytest.mark.parametrize(
    "options",
    [
        "--overlays eyes",
        "--masks-out eyes/masks",
        "--overlays same --masks-out same",
        "--masks truth --masks-out truth",
        "--circles eyes/circles.csv --out eyes/circles.csv",
    ],
)
def test_no_output_replaces_or_joins_an_input(irisbatch, eyes, tmp_path, options):
    def everything():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    before = everything()
    irisbatch.error("segment", "eyes", *options.split(), status=2)
    assert everything() == before


def test_python_drops_the_labels_of_refused_images(irb, eyes):
    images = [np.zeros((50, 60), np.uint8), *(np.array(Image.open(path)) for path in eyes[:2])]
    gallery = irb.encode(images, labels=["none", "a", "b"], names=["x", "y", "z"])
    assert (list(gallery.labels), list(gallery.names)) == (["a", "b"], ["y", "z"])
    with pytest.raises(irb.InputError, match="2 for 3 images"):
        irb.encode(images, labels=["a", "b"])
    with pytest.raises(irb.InputError, match="not grey"):
        irb.segment([images[1] / 255])
