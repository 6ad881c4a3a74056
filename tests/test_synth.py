"""`synth`. tests/unit/synth.c has the galleries' statistics."""

import itertools
import zlib
from pathlib import Path

import numpy as np
import pytest

SHIPPED = Path(__file__).parent.parent / "data" / "synthetic.npz"


def test_a_gallery_is_the_same_on_any_machine(irisbatch, tmp_path):
    irisbatch("synth", "--eyes", 20, "--out", "g.npz")
    with np.load(tmp_path / "g.npz") as made:
        assert zlib.crc32(made["codes"].tobytes() + made["masks"].tobytes()) == 1892679668


def test_seed_0_gives_the_shipped_gallery_s_eyes(irisbatch):
    irisbatch("synth", "--eyes", 20, "--out", "g.npz")
    result = irisbatch.json("match", SHIPPED, "g.npz")
    assert result["pairs"]["genuine"] == 20 * 5 * 5
    assert result["eer"]["rate"] < 0.02


def test_another_seed_gives_strangers(irisbatch):
    irisbatch("synth", "--eyes", 20, "--seed", 1, "--out", "g.npz")
    assert irisbatch.json("match", SHIPPED, "g.npz")["pairs"]["genuine"] == 0


def test_unshifted_genuine_distances_have_no_humps(irisbatch, tmp_path):
    """Tilts of whole angles leave gaps between the distances at tilts 0, 1 and 2."""
    irisbatch("synth", "--eyes", 1000, "--samples", 4, "--out", "g.npz")
    with np.load(tmp_path / "g.npz") as made:
        bits = np.unpackbits(made["codes"]).reshape(1000, 4, -1)
    pairs = itertools.combinations(range(4), 2)
    distances = np.concatenate([(bits[:, a] != bits[:, b]).mean(axis=1) for a, b in pairs])
    counts, _ = np.histogram(distances, np.linspace(0.2, 0.6, 11))
    hills_either_side = np.minimum(
        np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    )
    assert (counts > 0.8 * hills_either_side).all()


@pytest.mark.parametrize(
    ("like", "packed", "shifts"), [("masek", (2, 10, 64), 8), ("open-iris", (4, 16, 32), 15)]
)
def test_shapes_and_shifts(irisbatch, tmp_path, like, packed, shifts):
    irisbatch("synth", "--like", like, "--eyes", "010", "--seed", 2**64 - 1, "--out", "g.npz")
    with np.load(tmp_path / "g.npz") as made:
        assert made["codes"].shape == (50, *packed) and made["shifts"] == shifts


@pytest.mark.parametrize(
    ("option", "value"), [("--eyes", 0), ("--samples", 2**30), ("--seed", -1), ("--like", "lg")]
)
def test_wrong_usage(irisbatch, option, value):
    assert str(value) in irisbatch.error("synth", option, value, "--out", "g.npz", status=2)
