"""`synth --images`. The truth is checked against the pixels, by means that share nothing with it."""

import csv

import numpy as np
import pytest
from PIL import Image

SMALL = ("--size", "160x140", "--eyes", 2, "--samples", 2)


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def unwrap(image, circles, rings, angles=512):
    """Nearest pixels on the rubber sheet. `rings` run from the pupil (0) to the limbus (1)."""
    x, y, r = np.outer(circles[:3], 1 - rings)[..., None] + np.outer(circles[3:], rings)[..., None]
    turn = np.arange(angles) * 2 * np.pi / angles
    rows = np.rint(y + r * np.sin(turn)).astype(int).clip(0, image.shape[0] - 1)
    return image[rows, np.rint(x + r * np.cos(turn)).astype(int).clip(0, image.shape[1] - 1)]


def greys(pixels, distances, *wanted):
    return [np.median(pixels[abs(distances - at) < 0.5]) for at in wanted]


def test_files_are_the_arrays_on_any_number_of_threads(irisbatch, irb, tmp_path):
    irisbatch("synth", "--images", "eyes", "--masks-out", "masks", *SMALL, "--threads", 3)
    made = irb.synth_images(size=(160, 140), eyes=2, samples=2, threads=1)
    labels, circles = table(tmp_path / "eyes/labels.csv"), table(tmp_path / "eyes/circles.csv")
    assert [(row["name"], row["eye"]) for row in labels] == list(zip(made.names, made.labels))
    assert len(list((tmp_path / "eyes").iterdir())) == 4 + 2
    for i, row in enumerate(circles):
        image = tmp_path / "eyes" / f"{row['name']}.png"
        assert row["status"] == "ok" and image.stat().st_mode & 0o077 == 0
        assert np.array_equal(Image.open(image), made.images[i])
        assert np.array_equal(Image.open(tmp_path / "masks" / image.name), made.masks[i] * 255)
        assert np.allclose([float(v) for v in list(row.values())[2:8]], made.circles[i], atol=1e-3)


def test_circles_lie_on_the_edges_and_masks_between_them(irb):
    made = irb.synth_images(size=(320, 280), eyes=8, samples=1)
    rows, columns = np.mgrid[:280, :320]
    for image, mask, (px, py, pr, ix, iy, ir) in zip(made.images, made.masks, made.circles):
        past_pupil = np.hypot(columns - px, rows - py) - pr
        past_limbus = np.hypot(columns - ix, rows - iy) - ir
        assert past_pupil[mask].min() > -1.5 and past_limbus[mask].max() < 1.5
        assert mask[(abs(past_pupil - 2) < 0.5) & (rows > py)].mean() > 0.7

        sides = abs(rows - iy) < 0.4 * ir
        pupil, inside, outside, iris = greys(image[sides], past_pupil[sides], -5, -1.5, 1.5, 5)
        assert inside < pupil + 0.3 * (iris - pupil) < outside
        iris, sclera = greys(image[sides], past_limbus[sides], -8, 8)
        assert sclera > 1.1 * iris


def test_the_texture_belongs_to_the_eye_in_every_scene_and_size(irb):
    rings = (np.arange(64) + 0.5) / 64

    def gallery(**keywords):
        made = irb.synth_images(eyes=4, samples=1, **keywords)
        textures = [unwrap(*pair, rings) for pair in zip(made.images, made.circles)]
        masks = [unwrap(*pair, rings) for pair in zip(made.masks, made.circles)]
        return irb.encode(np.array(textures), "masek", np.array(masks))

    close = gallery(size=(320, 280))
    hard = irb.distances(close, gallery(size=(400, 300), iris_radius=80, scene="hard"), shifts=24)
    assert np.diag(hard).mean() < 0.36 and hard[~np.eye(4, dtype=bool)].min() > 0.39
    assert irb.distances(close, gallery(size=(320, 280), seed=1), shifts=24).min() > 0.39


@pytest.mark.parametrize("scene", ["shut", "eyeless"])
def test_scenes_without_an_iris(irisbatch, tmp_path, scene):
    irisbatch("synth", "--images", "eyes", "--masks-out", "masks", "--scene", scene, *SMALL)
    for row in table(tmp_path / "eyes/circles.csv"):
        assert (row["status"], row["iris_r"]) == (scene, "")
        assert not np.any(Image.open(tmp_path / "masks" / f"{row['name']}.png"))


def test_only_the_same_rendering_is_replaced(irisbatch, tmp_path):
    irisbatch("synth", "--images", "eyes", *SMALL)
    irisbatch("synth", "--images", "eyes", *SMALL)
    assert "not part of" in irisbatch.error(
        "synth", "--images", "eyes", *SMALL, "--seed", 1, status=2
    )
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/labels.csv").write_text("kept")
    assert "labels.csv" in irisbatch.error("synth", "--images", "mine", *SMALL, status=2)
    assert (tmp_path / "mine/labels.csv").read_text() == "kept"


@pytest.mark.parametrize("masks", ["link/eyes", "link/eyes/masks"])
def test_masks_are_kept_from_the_eyes_past_a_link(irisbatch, tmp_path, masks):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    command = ("synth", "--images", "real/eyes", "--masks-out", masks, *SMALL)
    assert "would be taken for eyes" in irisbatch.error(*command, status=2)
    assert not list((tmp_path / "real").iterdir())


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--size", "640"),
        ("--size", "8x8"),
        ("--iris-radius", 300),
        ("--scene", "easy"),
        ("--masks-out", "eyes/masks"),
        ("--like", "masek"),
        ("--out", "g.npz"),
    ],
)
def test_wrong_usage(irisbatch, tmp_path, option, value):
    irisbatch.error("synth", "--images", "eyes", option, value, status=2)
    assert not list(tmp_path.iterdir())
