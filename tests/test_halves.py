"""--comparator open-iris, which counts in halves, and whose score depends on the order of a pair."""

import csv

import numpy as np
import pytest
from comparator_reference import Pairs, smooth_gallery
from runs import figures

OPEN_IRIS = ["--comparator", "open-iris"]
SHIFTS, COUNT = 8, 24
UPPER = np.triu_indices(COUNT, 1)


def reference(gallery, whole=False):
    """[probe, gallery template], with NaN on the diagonal and for failed pairs."""
    matrix = np.full((COUNT, COUNT), np.nan)
    for order, view in (slice(None), matrix), (slice(None, None, -1), matrix[::-1, ::-1]):
        pairs = Pairs(gallery[order], SHIFTS, 1, whole)
        view[UPPER[0][pairs.scored], UPPER[1][pairs.scored]] = pairs.open_iris()
    return matrix


def agree(ours, expected):
    return np.allclose(ours, expected, rtol=0, atol=1e-6, equal_nan=True)


@pytest.fixture
def gallery(tmp_path):
    """As gallery.npz. Some templates lack their low half, and some their high one."""
    made = smooth_gallery((2, 6, 90), COUNT // 4, 4)
    made.masks[2::7, ..., :45] = made.masks[3::7, ..., 45:] = False
    made.save(tmp_path / "gallery.npz")
    return made


def match(irisbatch, *arguments):
    return irisbatch.json("match", "gallery.npz", *arguments, "--min-bits", 1)


@pytest.mark.parametrize("rotation", ["rings", "whole"])
def test_a_matrix_has_the_probe_in_its_row(irisbatch, tmp_path, gallery, rotation):
    expected = reference(gallery, rotation == "whole")
    assert np.nanmax(abs(expected - expected.T)) > 0.05
    outputs = ["--matrix", "matrix.npy", "--scores", "scores.csv"]
    match(irisbatch, *OPEN_IRIS, "--rotate", rotation, *outputs)
    matrix = np.load(tmp_path / "matrix.npy")
    assert not np.isnan(matrix.diagonal()).any()
    np.fill_diagonal(matrix, np.nan)
    assert agree(matrix, expected)
    with open(tmp_path / "scores.csv", newline="") as file:
        assert agree(
            [float(row["score"] or "nan") for row in csv.DictReader(file)], expected[UPPER]
        )


def test_a_list_keeps_the_order_of_its_pairs(irb, gallery):
    expected, loaded = reference(gallery), irb.load("gallery.npz")
    options = {"comparator": "open-iris", "min_bits": 1}
    options["pairs"] = [(9, 0), (3, 1), (1, 3), (2, 5), (17, 4), (17, 4), (6, 6)]
    a, b = [1, 2, 9, 17], [3, 5, 0, 4]
    assert (abs(expected - expected.T)[a, b] > 1e-5).all()
    scored = irb.pair_scores(loaded, **options)
    assert (list(scored["a"]), list(scored["b"])) == (a, b)
    assert agree(scored["score"], expected[a, b])
    matrix = irb.distances(loaded, **options)
    assert agree(matrix[a, b], expected[a, b]) and (~np.isnan(matrix)).sum() == len(a)


def test_an_index_takes_its_probes_as_probes(irb, gallery):
    enrolled, probes = (
        irb.Gallery(gallery.codes[chosen], gallery.masks[chosen])
        for chosen in (slice(0, 20), slice(20, None))
    )
    found = irb.Index(enrolled, comparator="open-iris", min_bits=1).search(probes, top=5)
    expected = reference(gallery)[20:, :20]
    assert agree(found.score, np.sort(expected)[:, :5])
    assert agree(found.score, np.take_along_axis(expected, found.index, 1))


@pytest.mark.parametrize("listed", [False, True])
def test_shards_and_candidates(irisbatch, tmp_path, listed):
    irisbatch("synth", "--eyes", 100, "--samples", 3, "--out", "gallery.npz")
    options = [*OPEN_IRIS, "--comparator", "minhd", "--top", 3]
    if listed:
        names = np.random.default_rng(1).choice(
            np.load(tmp_path / "gallery.npz")["names"], (9000, 2)
        )
        np.savetxt(tmp_path / "list.csv", names, "%s", ",", header="a,b", comments="")
        options += ["--pairs", "list.csv"]
    whole = match(irisbatch, *options, "--scores", "scores.csv", "--candidates", "top.csv")
    for i in 1, 2:
        match(irisbatch, *options, "--shard", f"{i}/2", "--out", f"{i}.npz")
    assert figures(irisbatch.json("merge", "1.npz", "2.npz")) == figures(whole)

    least = {}
    with open(tmp_path / "scores.csv", newline="") as file:
        for row in csv.DictReader(file):
            for name in row["a"], row["b"]:
                least[name] = min(least.get(name, 1), float(row["score"]))
    with open(tmp_path / "top.csv", newline="") as file:
        first = {r["probe"]: float(r["score"]) for r in csv.DictReader(file) if r["rank"] == "1"}
    assert first == pytest.approx(least, abs=1e-5)


def test_the_tensor_kernel_hands_over(irisbatch, gallery):
    options = [*OPEN_IRIS, "--top", 2]
    given = match(irisbatch, *options, "--device", "opencl", "--kernel", "tensor")
    assert given["run"]["kernel"] == "runs"
    assert figures(given) == figures(match(irisbatch, *options, "--device", "cpu"))


def test_an_odd_number_of_angles_is_refused(irisbatch, tmp_path):
    smooth_gallery((2, 4, 75), 3, 2).save(tmp_path / "odd.npz")
    assert "even number of angles" in irisbatch.error("match", "odd.npz", *OPEN_IRIS, status=2)
