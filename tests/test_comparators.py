"""Every comparator of `match`, against a float64 reference, and the models that it takes."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from comparator_reference import Pairs, smooth_gallery

COMPARATORS = [
    "minhd",
    "gaussfit",
    "minhd+gaussfit",
    "learned",
    "ssf",
    "daugman",
    "open-iris-linear",
    "open-iris",
]
ALL = [word for name in COMPARATORS for word in ("--comparator", name)]
TESTS = Path(__file__).parent
SYNTHETIC = TESTS.parent / "data" / "synthetic.npz"
SAMPLE_MODEL = TESTS / "samples" / "model-v1.json"

# Shape, shifts, and whether the masks leave shifts ineligible.
CASES = {
    "usual": ((2, 8, 128), 8, False),
    "ragged": ((2, 5, 74), 6, True),
    "wide": ((2, 40, 520), 4, True),
    "many-shifts": ((1, 4, 512), 256, True),
    "one-shift": ((1, 4, 64), 0, False),
}


@pytest.fixture(params=CASES)
def case(request, irisbatch, tmp_path):
    """Writes gallery.npz and a model.json trained on half of it, and gives the other half."""
    shape, shifts, ragged = CASES[request.param]
    gallery = smooth_gallery(shape, 12, 4, ragged)
    gallery.save(tmp_path / "gallery.npz")
    model = irisbatch.json(
        "train", "gallery.npz", "--train-eyes", 6, "--shifts", shifts, "--out", "model.json"
    )
    return gallery[~np.isin(gallery.labels, model["training_eyes"])], gallery, model


def scores_of(irisbatch, *arguments):
    irisbatch("match", *arguments, "--scores", "scores.csv")
    with open(irisbatch.folder / "scores.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_scores_are_within_a_ten_thousandth_of_float64(irisbatch, case):
    rest, gallery, model = case
    pairs = Pairs(rest, model["shifts"], -(-rest.codes[0].size // 10))
    flat = gallery.masks.reshape(len(gallery.masks), -1).astype(float)
    typical_bits = (flat @ flat.T)[np.triu_indices(len(flat), 1)].mean()
    options = ["gallery.npz", "--model", "model.json", "--shifts", model["shifts"]]
    for name, expected in pairs.scores(model, typical_bits).items():
        rows = scores_of(irisbatch, *options, "--comparator", name)
        assert [row["score"] != "" for row in rows] == list(pairs.scored)
        scored = [row for row in rows if row["score"]]
        assert [int(row["shift"]) for row in scored] == list(pairs.best)
        assert abs([float(row["score"]) for row in scored] - expected).max() <= 1e-4, name
        assert np.ptp(expected) > 0.05 or (name, model["shifts"]) == ("ssf", 0)


def test_every_kernel_and_device_gives_the_same_result(irisbatch, case):
    command = ["match", "gallery.npz", "--model", "model.json", "--shifts", case[2]["shifts"], *ALL]
    sets = irisbatch.json("devices")["cpu"]["instruction_sets"]
    places = [("--kernel", f"{name}-{method}") for name in sets for method in ("direct", "runs")]
    results = [irisbatch.json(*command, *place) for place in [*places, ("--device", "opencl")]]
    assert results[-1]["run"]["device"].startswith("opencl")
    assert len({result.pop("run")["kernel"] for result in results}) == len(results)
    assert list(results[0]["comparators"]) == COMPARATORS
    assert all(result == results[0] for result in results)


def test_several_comparators_give_what_each_gives_alone(irisbatch):
    together = irisbatch.json("match", SYNTHETIC, "--model", SAMPLE_MODEL, *ALL)["comparators"]
    for name in COMPARATORS:
        alone = irisbatch.json("match", SYNTHETIC, "--model", SAMPLE_MODEL, "--comparator", name)
        for key in ("genuine", "impostor", "eer", "at_fmr"):
            assert together[name][key] == alone[key]


def test_training_on_the_spot_is_announced_and_leaves_its_eyes_out(irisbatch):
    options = ["--train-eyes", 30, "--sigma", 1.6, "--min-bits", 1400, "--rotate", "whole"]
    irisbatch("train", SYNTHETIC, "--out", "model.json", *options)
    saved = irisbatch.json("match", SYNTHETIC, "--model", "model.json", *options[4:], *ALL)
    done = irisbatch("match", SYNTHETIC, *options, *ALL, "--json")
    assert "trained on the first 30 eyes" in done.stderr
    assert json.loads(done.stdout) | {"run": None} == saved | {"run": None}
    assert saved["templates"] == 350 and saved["pairs"]["genuine"] == 700


def test_a_model_for_other_templates_is_refused(irisbatch):
    options = ["--model", SAMPLE_MODEL, "--comparator", "gaussfit"]
    assert "--shifts 8" in irisbatch.error("match", SYNTHETIC, "--shifts", 7, *options)
    irisbatch("synth", "--like", "masek", "--eyes", 2, "--out", "masek.npz")
    message = irisbatch.error("match", "masek.npz", *options)
    assert "2x8x128" in message and "2x10x512" in message


@pytest.mark.parametrize("geometry", [{"planes": 2, "rings": 8, "angles": 128}, [2, 8, 128]])
def test_a_model_written_by_hand(irisbatch, tmp_path, geometry):
    gallery = smooth_gallery((2, 8, 128), 5, 3)
    gallery.save(tmp_path / "gallery.npz")
    model = {
        "format_version": 1,
        "geometry": geometry,
        "shifts": 8,
        "baseline": 0.6,
        "sigma": 1.6,
        "residual_min": 0.05,
        "residual_max": 0.4,
        "training_eyes": [],
    }
    (tmp_path / "model.json").write_text(json.dumps(model))
    options = ["gallery.npz", "--model", "model.json", "--comparator"]
    scores = [float(row["score"]) for row in scores_of(irisbatch, *options, "gaussfit")]
    assert abs(scores - Pairs(gallery, 8, 205).gaussfit(model)).max() <= 1e-4
    assert "no weights" in irisbatch.error("match", *options, "learned")
