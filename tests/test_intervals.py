"""A quick form of interval_coverage.py, and the intervals of error-free runs."""

import importlib

import numpy as np
import pytest


@pytest.mark.parametrize(
    "design", [[(40, 1, 10)], [(2, 20, 0), (100, 2, 0)]], ids=["enrolled", "unequal"]
)
def test_intervals_cover_where_templates_are_in_unequal_numbers_of_pairs(irb, design):
    figures = importlib.import_module("interval_coverage").simulate(design, 40)
    for name, (_, covered, width, spread) in figures.items():
        assert covered >= 0.9, name
        assert width < 5 * spread, name


def test_an_error_free_run_allows_for_one_bad_enrolment_and_one_lookalike(irb):
    rng = np.random.default_rng(0)
    enrolled = rng.random((100, 1, 4, 128)) < 0.5
    probes = np.repeat(enrolled, 20, axis=0) ^ (rng.random((2000, 1, 4, 128)) < 0.05)
    result = irb.match(
        irb.Gallery(enrolled, None, np.arange(100)),
        irb.Gallery(probes, None, np.arange(2000) // 20),
        threshold=0.3,
    )
    point = result.to_dict()["at_threshold"][0]
    assert point["fnmr"] == point["fmr"] == 0
    # One event not seen bounds its expected number by 3.7. Here an event is one eye's 20 probes.
    assert point["fnmr_interval"] == pytest.approx([0, 3.7 * 20 / 2000], rel=0.05)
    assert point["fmr_interval"] == pytest.approx([0, 3.7 * 20 / 198_000], rel=0.1)
