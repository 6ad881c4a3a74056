"""Files that other tools wrote, against the scores that those tools gave them."""

import csv

import numpy as np
import pytest
from PIL import Image
from writers import holds, imported, open_iris, write_folder

WHOLE = ["--rotate", "whole"]
DAUGMAN = ["--comparator", "daugman", "--typical-bits", 103015]


def table(path):
    with open(path, newline="") as file:
        return {(row["a"], row["b"]): row for row in csv.DictReader(file)}


def scores(irisbatch, *arguments):
    irisbatch("match", *arguments, "--scores", "scores.csv")
    return table(irisbatch.folder / "scores.csv")


# Each format's default shifts are its tool's, so none are given.
@pytest.mark.parametrize(
    "folder, scored, options, tolerance",
    [
        ("open-iris", "open-iris", [], 1e-8),
        ("open-iris", "open-iris-normalised", ["--comparator", "open-iris-linear"], 1e-5),
        ("open-iris", "open-iris-default", ["--comparator", "open-iris"], 1e-6),
        ("usit-lg", "usit-lg", WHOLE, 1e-6),
        ("usit-lg", "usit-lg-unshifted", ["--shifts", 0], 1e-6),
        ("usit-lg", "usit-lg-ssf", [*WHOLE, "--comparator", "ssf"], 1e-6),
        ("usit-qsw", "usit-qsw", WHOLE, 1e-6),
        ("masek", "masek", [], 1e-8),
        ("hdbif", "hdbif", [], 1e-8),
        ("hdbif", "hdbif-normalised", DAUGMAN, 1e-5),
        ("sic-gen", "sic-gen", [], 1e-8),
    ],
)
def test_scores_agree_with_the_tool(irisbatch, peers, folder, scored, options, tolerance):
    theirs = table(peers / "scores" / f"{scored}.csv")
    theirs = {(a, b): row for (a, b), row in theirs.items() if a != b}
    irisbatch("import", peers / folder, "--out", "imported.npz")
    ours = scores(irisbatch, peers / folder, "imported.npz", "--min-bits", 1, *options)
    assert ours.keys() == theirs.keys()
    for pair, row in theirs.items():
        expected = np.clip(float(row["score"]), 0, 1)
        assert float(ours[pair]["score"]) == pytest.approx(expected, abs=tolerance), pair


def test_open_iris_shifts_the_other_way(irisbatch, peers):
    theirs = table(peers / "scores/open-iris.csv")
    ours = scores(irisbatch, peers / "open-iris", "--eye-pattern", r"(e\d+)_")
    genuine = [pair for pair, row in ours.items() if row["genuine"] == "1"]
    assert len(genuine) == 9
    assert all(int(ours[pair]["shift"]) == -int(theirs[pair]["shift"]) for pair in genuine)


def test_reading_open_iris_names_its_matchers(irisbatch):
    write_folder(irisbatch.folder / "in", open_iris)
    notes = irisbatch("import", "in", "--out", "imported.npz").stderr
    assert "--comparator open-iris equals" in notes and "SimpleHammingDistanceMatcher" in notes


def test_osiris_is_read_as_drawn(irisbatch, peers):
    gallery = imported(irisbatch, peers / "osiris")

    def images(suffix):
        paths = sorted((peers / "osiris").glob(f"*{suffix}.bmp"))
        return np.array([np.array(Image.open(path)) for path in paths]) == 255

    masks = np.repeat(images("_mano")[:, None], 6, axis=1)
    assert holds(gallery, images("_code").reshape(-1, 6, 64, 512), masks)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_real_templates(irisbatch, peers, device):
    distances = {
        ("pipeline_a", "pipeline_b"): 0.0379953580,
        ("matcher", "pipeline_a"): 0.0751546564,
        ("matcher", "pipeline_b"): 0.0649024370,
    }
    arguments = [peers / "open-iris-real", "--device", device]
    ours = {pair: float(row["score"]) for pair, row in scores(irisbatch, *arguments).items()}
    assert ours == pytest.approx(distances, abs=1e-9)
    result = irisbatch.json("match", *arguments)
    tallied = np.ceil(np.array(list(distances.values())) * 1e5) / 1e5
    assert result["run"]["device"].startswith(device)
    assert result["all"]["mean"] == pytest.approx(tallied.mean(), abs=1e-12)


@pytest.mark.parametrize("folder", ["masek", "usit", "open-iris"])
@pytest.mark.parametrize("shifts", [0, 8])
def test_masks_that_do_not_overlap_give_no_score(irisbatch, peers, folder, shifts):
    gallery = imported(irisbatch, peers / "odd" / folder)
    masks = dict(zip(gallery["names"], gallery["masks"], strict=True))
    ours = scores(irisbatch, peers / "odd" / folder, "--min-bits", 1, "--shifts", shifts)
    for (a, b), row in ours.items():
        rolls = (np.roll(masks[b], shift, -1) for shift in range(-shifts, shifts + 1))
        assert bool(row["score"]) == any((masks[a] & roll).any() for roll in rolls)
    assert ours["empty", "full"]["score"] == "" and any(row["score"] for row in ours.values())


def test_a_tiny_mask_is_too_little_by_default(irisbatch, peers):
    folder, pair = peers / "odd/open-iris", ("full", "tiny")
    assert scores(irisbatch, folder)[pair]["score"] == ""
    assert scores(irisbatch, folder, "--min-bits", 1)[pair]["score"] != ""


@pytest.mark.parametrize(
    "odd, usual, count", [("masek-scipy", "masek", 1), ("sic-gen-bmp", "sic-gen", 2)]
)
def test_other_forms_hold_the_same_bits(irisbatch, peers, odd, usual, count):
    expected = imported(irisbatch, peers / usual)
    gallery = imported(irisbatch, peers / "odd" / odd)
    assert holds(gallery, expected["codes"][:count], expected["masks"][:count])
