"""The segmenter's accuracy, in small. bench/segmenter.py measures it in full."""

import importlib

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image, ImageFilter


@pytest.fixture
def bench(irb, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return importlib.import_module("segmenter")


def real_frames(eye):
    folder = ROOT.parent / "shared" / "eyes" / eye
    if not folder.is_dir():
        pytest.skip("../shared/eyes is absent")
    return {path.stem: Image.open(path) for path in sorted(folder.glob("*.png"))}


def render(irb, count, size=(320, 280), **options):
    return irb.synth_images(eyes=count, samples=1, seed=202, size=size, **options)


@pytest.mark.parametrize(
    ("size", "radius", "count"), [((320, 280), None, 12), ((640, 480), 50, 4), ((960, 720), 275, 1)]
)
def test_contours_and_masks_are_near_the_truth(irb, bench, size, radius, count):
    truth = render(irb, count, size, iris_radius=radius)
    found = irb.segment(truth.images)
    assert (bench.errors(found.circles, truth.circles) < [1.5, 4]).all()
    masks = np.array(found.masks)
    assert (masks & truth.masks).sum() > 0.92 * (masks | truth.masks).sum()


@pytest.mark.parametrize("scene", ["shut", "eyeless"])
def test_no_iris_gives_no_template(irb, scene):
    found = irb.segment(render(irb, 15, scene=scene).images)
    assert not found.ok.any()
    assert not found.texture_masks.any()


def test_hard_eyes_are_right_or_refused(irb, bench):
    truth = render(irb, 30, scene="hard")
    found = irb.segment(truth.images)
    assert found.ok.sum() >= 6
    assert (bench.errors(found.circles, truth.circles)[found.ok] > 10).any(axis=1).sum() <= 1


def flat_eye(pupil, iris, sclera, dilation):
    """Plain discs of the given greys between two lids, with the true circles."""
    down, across = np.indices((300, 400)) - np.array([150, 200])[:, None, None]
    distance = np.hypot(across, down)
    grey = np.select([distance < 100 * dilation, distance < 100], [pupil, iris], sclera)
    grey[abs(down) > 85 - across**2 / 320] = 120
    image = Image.fromarray(grey.astype(np.uint8)).filter(ImageFilter.GaussianBlur(1))
    return np.asarray(image), np.array([[200, 150, 100 * dilation, 200, 150, 100]])


@pytest.mark.parametrize(
    "eye",
    [
        pytest.param((38, 48, 190, 0.6), id="iris nearly as dark as the pupil"),
        pytest.param((20, 130, 255, 0.6), id="white sclera before darker lids"),
    ],
)
def test_eyes_unlike_the_renders_are_found(irb, bench, eye):
    image, circles = flat_eye(*eye)
    found = irb.segment([image])
    assert found.status[0] == "ok"
    assert (bench.errors(found.circles, circles) < [1.5, 2]).all()


def test_two_eyes_and_a_tiny_one_are_refused(irb):
    first, second = render(irb, 2).images
    tiny = np.asarray(Image.fromarray(first).reduce(4))
    found = irb.segment([np.hstack([first, second]), np.pad(tiny, 30, mode="edge")])
    assert found.status[0] == "more than one eye"
    assert not found.ok[1]


def test_odd_images_are_refused(irb):
    rng = np.random.default_rng(1)
    sizes = [(1, 1), (1, 300), (300, 1), (15, 17), (33, 31), (200, 300)]
    images = [rng.integers(0, 256, size, np.uint8) for size in sizes]
    images += [np.full(size, grey, np.uint8) for size in sizes for grey in (0, 255)]
    assert not irb.segment(images).ok.any()
    assert not irb.segment(images, masks=[image > 99 for image in images]).ok.any()


@pytest.mark.parametrize("scale", [1, 3])
def test_the_sheet_runs_outwards_and_clockwise_from_three_o_clock(irb, scale):
    y, x = np.indices((200 * scale, 220 * scale)) / scale
    image = np.rint(128 + 0.9 * (x - 110) + 0.4 * (y - 100)).astype(np.uint8)
    pupil, iris = np.array([106, 97, 30]), np.array([110, 100, 90])
    circles = [np.r_[pupil, iris] * scale]
    sheet = irb.segment([image], circles=circles, masks=[np.ones_like(image)])
    depth, angle = (np.arange(64)[:, None] + 0.5) / 64, np.arange(512) * 2 * np.pi / 512
    centre_x, centre_y, radius = (a + depth * (b - a) for a, b in zip(pupil, iris))
    x, y = centre_x + radius * np.cos(angle), centre_y + radius * np.sin(angle)
    assert abs(sheet.textures[0] - (128 + 0.9 * (x - 110) + 0.4 * (y - 100))).max() < 1
    assert sheet.texture_masks.all()


def test_quality_figures_fall_with_what_they_measure(irb):
    eye = Image.fromarray(render(irb, 1).images[0])
    clean = irb.segment([np.asarray(eye)])
    spoiled = {
        "sharpness": eye.filter(ImageFilter.GaussianBlur(3)),
        "pupil_contrast": eye.point(lambda grey: 100 + grey // 2),
        "limbus_contrast": eye.point(lambda grey: 100 + grey // 2),
        "usable": eye.crop((0, 0, 320, int(clean.circles[0, 4] + 20))),
        "margin": eye.crop((0, 0, 320, int(clean.circles[0, 4] + 20))),
    }
    for figure, image in spoiled.items():
        after = irb.segment([np.asarray(image)], circles=clean).quality[figure][0]
        assert after < clean.quality[figure][0] - 0.03, figure


def test_real_eyes_are_told_apart(irb, bench):
    frames = real_frames("eyeloop"), real_frames("deepvog")
    first, second = (irb.segment([np.asarray(frame) for frame in f.values()]) for f in frames)
    refused = {name for name, ok in zip(frames[0], first.ok) if not ok}
    assert refused == {"0024", "0032", "0136", "0144", "0208", "0216"}  # shut, or nearly
    assert second.ok.sum() >= 42
    at_border = list(frames[1]).index("0688")  # its limbus touches the left of the frame
    assert second.circles[at_border, 5] > 114
    assert np.ptp(first.circles[first.ok, 5]) < 8
    assert np.median(bench.distances(first)) < 0.22
    assert np.median(bench.distances(second)) < 0.33
    assert bench.distances(first, second).min() > 0.38


@pytest.mark.parametrize("how", ["half size", "dimmed", "hazy", "blurred", "JPEG", "glare"])
def test_degraded_real_eyes_keep_their_contours(irb, bench, how):
    frames = list(real_frames("eyeloop").values())[6:16]
    clean = irb.segment([np.asarray(frame) for frame in frames])
    found, moved = bench.degrade(frames, clean.circles, how)
    assert found.ok.sum() >= (7 if how == "glare" else 10)
    assert np.nanmax(moved) < 8
