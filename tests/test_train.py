"""`train`, against a float64 reference."""

import json

import comparator_reference as reference
import numpy as np
import pytest
from comparator_reference import Gallery, Pairs, smooth_gallery


@pytest.fixture
def train(irisbatch, tmp_path):
    def run(gallery, *options):
        gallery.save(tmp_path / "gallery.npz")
        printed = irisbatch.json("train", "gallery.npz", "--out", "model.json", *options)
        assert printed == json.loads((tmp_path / "model.json").read_text())
        return printed

    return run


def check(model, gallery, eyes, shifts, min_bits, whole=False, **given):
    first = sorted(set(gallery.labels), key=str.encode)[:eyes]
    pairs = Pairs(gallery[np.isin(gallery.labels, first)], shifts, min_bits, whole)
    expected = reference.train(pairs, **given)
    assert model["training_eyes"] == first
    assert model["shifts"] == shifts
    assert tuple(model["geometry"].values()) == gallery.codes.shape[1:]
    assert model["genuine_pairs"] == pairs.genuine.sum()
    assert model["impostor_pairs"] == (~pairs.genuine).sum()
    assert model["baseline"] == pytest.approx(expected["baseline"], abs=1e-12)
    np.testing.assert_allclose(np.array(model["profile"], float), expected["profile"], 1e-12)
    for key in ("sigma", "residual_min", "residual_max"):
        assert model[key] == pytest.approx(expected[key], rel=1e-5)
    assert model["learned"] == pytest.approx(expected["learned"], abs=1e-3)
    return pairs


@pytest.mark.parametrize(
    ("like", "shifts", "min_bits"), [("ising", 8, 205), ("masek", 8, 1024), ("open-iris", 15, 1639)]
)
def test_defaults(irisbatch, tmp_path, like, shifts, min_bits):
    irisbatch("synth", "--like", like, "--eyes", 24, "--samples", 3, "--out", "g.npz")
    model = irisbatch.json("train", "g.npz", "--out", "model.json")
    check(model, reference.load_packed(tmp_path / "g.npz"), 20, shifts, min_bits)


def test_ineligible_shifts_and_failed_pairs(train):
    gallery = smooth_gallery((2, 5, 75), 30, 4, ragged=True)
    pairs = check(train(gallery, "--train-eyes", 25, "--shifts", 6), gallery, 25, 6, 75)
    assert np.isnan(pairs.hd).any() and not pairs.scored.all()


def test_options(train):
    gallery = smooth_gallery((2, 3, 64), 12, 3, ragged=True)
    model = train(gallery, "--rotate", "whole", "--min-bits", 60, "--shifts", 32)
    check(model, gallery, 12, 32, 60, whole=True)
    check(train(gallery, "--baseline", 0.55), gallery, 12, 8, 39, baseline=0.55)
    check(train(gallery, "--sigma", 1.6), gallery, 12, 8, 39, sigma=1.6)
    check(train(gallery, "--shifts", 0, "--baseline", 0.5), gallery, 12, 0, 39, baseline=0.5)


def test_eyes_are_taken_in_bytewise_order(train):
    gallery = smooth_gallery((1, 4, 64), 6, 4)
    spelling = dict(zip(sorted(set(gallery.labels)), ["é", "a", "Z", "9", "10", '"='], strict=True))
    gallery.labels = np.array([spelling[label] for label in gallery.labels])
    assert train(gallery, "--train-eyes", 5)["training_eyes"] == ['"=', "10", "9", "Z", "a"]


@pytest.mark.parametrize("sigma", [0.95, 1.6, 2.5, 4.0])
def test_sigma_is_recovered_from_profiles_built_to_have_it(train, sigma):
    """The first of each pair has a single valid angle. So each shift reads one angle of the second,
    whose rings differ from it in just the share that the Gaussian prescribes."""
    rng, rings, angles, baseline = np.random.default_rng(0), 2000, 32, 0.55
    codes, masks = np.zeros((2, 12, 2, 1, rings, angles), bool)
    masks[:, 0, ..., 0] = masks[:, 1] = True
    for eye, tilt in enumerate(rng.integers(-3, 4, 12)):
        for shift in range(-8, 9):
            distance = 1 - reference.gaussian(shift - tilt, baseline, sigma)
            codes[eye, 1, 0, :, -shift] = rng.permutation(rings) < round(distance * rings)
        codes[eye] ^= rng.random((rings, 1)) < 0.5
    shape = (24, 1, rings, angles)
    gallery = Gallery(codes.reshape(shape), masks.reshape(shape), np.repeat(np.arange(12), 2))
    model = train(gallery, "--baseline", baseline, "--min-bits", 1)
    assert model["sigma"] == pytest.approx(sigma, rel=0.003)


def test_many_pairs_and_any_number_of_threads(train):
    """More pairs than are counted at once, and more impostors than the logistic fit keeps."""
    gallery = smooth_gallery((1, 3, 32), 200, 4)
    options = ["--train-eyes", 200, "--shifts", 3, "--threads"]
    one, three = (train(gallery, *options, threads) for threads in (1, 3))
    assert one == three
    pairs = Pairs(gallery, 3, 10)
    assert one["impostor_pairs"] == (~pairs.genuine).sum() > 2**18
    assert one["baseline"] == pytest.approx(reference.fit_baseline(pairs), abs=1e-12)
    assert one["residual_max"] == pytest.approx(pairs.residuals(one).max(), rel=1e-12)
    kept = pairs.genuine | (np.cumsum(~pairs.genuine) % 2 == 1)
    weights = reference.fit_weights(pairs.features(one)[kept], pairs.genuine[kept])
    assert one["learned"] == pytest.approx(weights, abs=1e-3)


def test_a_profile_without_a_bell_is_remarked_on(irisbatch, tmp_path):
    smooth_gallery((1, 4, 64), 6, 4).save(tmp_path / "g.npz")
    assert "no bell" in irisbatch("train", "g.npz", "--out", "m.json", "--baseline", 0.99).stderr


def refusal(irisbatch, gallery, *options, status=1):
    gallery.save(irisbatch.folder / "g.npz")
    message = irisbatch.error("train", "g.npz", "--out", "m.json", *options, status=status)
    assert not (irisbatch.folder / "m.json").exists()
    return message


def test_too_little_to_train_on(irisbatch, tmp_path):
    shape = (1, 4, 64)
    assert "too few genuine pairs" in refusal(irisbatch, smooth_gallery(shape, 30, 1))
    assert "have 9 with a score" in refusal(irisbatch, smooth_gallery(shape, 3, 3))
    assert "at least 2 eyes" in refusal(irisbatch, smooth_gallery(shape, 1, 9))
    gallery = smooth_gallery(shape, 6, 4)
    assert "only 6 eyes" in refusal(irisbatch, gallery, "--train-eyes", 7)
    assert "--min-bits" in refusal(irisbatch, gallery, "--min-bits", 256)
    np.savez(tmp_path / "bare.npz", codes=gallery.codes)
    assert "--labels" in irisbatch.error("train", "bare.npz", "--out", "m.json")


def test_a_template_filed_under_two_eyes_leaves_no_baseline(irisbatch):
    gallery = smooth_gallery((1, 4, 64), 6, 4)
    gallery.codes[np.argmax(gallery.labels == "e0")] = gallery.codes[gallery.labels == "e1"][0]
    assert "two labels" in refusal(irisbatch, gallery)


def test_pairs_that_are_all_alike_leave_no_range(irisbatch):
    gallery = smooth_gallery((1, 4, 64), 6, 4)
    gallery.codes[:], gallery.masks[:] = gallery.codes[0], True
    assert "not a range" in refusal(irisbatch, gallery, "--baseline", 0.6)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        *[("--train-eyes", value) for value in (1, -1, "many")],
        *[("--baseline", value) for value in (1.5, -1, "0,6", "nan")],
        *[("--sigma", value) for value in (0, "inf", "")],
        ("--shifts", 33),
        ("--min-bits", 0),
        ("--rotate", "left"),
    ],
)
def test_wrong_usage(irisbatch, option, value):
    assert option in refusal(irisbatch, smooth_gallery((1, 4, 64), 6, 4), option, value, status=2)


def test_the_model_never_replaces_the_gallery(irisbatch, tmp_path):
    smooth_gallery((1, 4, 64), 6, 4).save(tmp_path / "g.npz")
    before = (tmp_path / "g.npz").read_bytes()
    irisbatch.error("train", "g.npz", "--out", "./g.npz", status=2)
    assert (tmp_path / "g.npz").read_bytes() == before
