"""`synth`. tests/unit/synth.c has the galleries' statistics."""

from pathlib import Path

import numpy as np
import pytest

SHIPPED = Path(__file__).parent.parent / "data" / "synthetic.npz"


def test_the_shipped_gallery_is_made_again_on_any_machine(irisbatch, tmp_path):
    irisbatch("synth", "--like", "ising", "--eyes", 100, "--samples", 5, "--out", "g.npz")
    with np.load(tmp_path / "g.npz") as made, np.load(SHIPPED) as shipped:
        for key in ("codes", "masks", "labels", "names"):
            assert np.array_equal(made[key], shipped[key])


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
