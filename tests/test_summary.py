"""The summary and its advice."""

import unicodedata

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

SYNTHETIC = ROOT / "data/synthetic.npz"
QUICK = ("--templates", 2, "--repeats", 2, "--snapshots", 2, "--interval", 500)


@pytest.fixture
def arrays(irb):
    gallery = irb.load(SYNTHETIC)
    return {key: np.array(getattr(gallery, key)) for key in ("codes", "masks", "labels")}


@pytest.fixture
def advice(irisbatch, tmp_path):
    """The advice on a gallery, once the summary has been seen to begin with it."""

    def run(arrays, *options, command=("match",)):
        np.savez(tmp_path / "g.npz", **arrays)
        listed = " ".join(irisbatch.json(*command, "g.npz", *options)["advice"])
        summary = irisbatch(*command, "g.npz", *options).stdout
        assert " ".join(summary.replace("Advice:", "").split()).startswith(listed)
        return listed

    return run


def widest(text):
    cells = {"W": 2, "F": 2}
    lines = text.splitlines()
    return max(sum(cells.get(unicodedata.east_asian_width(c), 1) for c in line) for line in lines)


def test_a_sound_run_leads_with_its_eer_and_is_short(irisbatch):
    lines = irisbatch("match", SYNTHETIC).stdout.splitlines()
    assert lines[0].startswith("EER of minhd") and len(lines) <= 40
    assert irisbatch.json("match", SYNTHETIC)["advice"] == []


def test_the_summary_fits_100_columns_and_loses_no_letter(irisbatch, arrays, tmp_path):
    names = [f"{'Q虹' * 40} {i}" for i in range(500)]
    arrays["codes"][1], arrays["masks"][1] = arrays["codes"][7], arrays["masks"][7]
    np.savez(tmp_path / "g.npz", **arrays, names=names)
    comparators = ("--comparator", "minhd", "--comparator", "minhd+gaussfit")
    text = irisbatch("match", "g.npz", *comparators, "--top", 3, "--audit", 2).stdout
    assert widest(text) <= 100
    assert text.count("Q") == text.count("虹") > 0 and text.count("Q") % 40 == 0

    grid = irisbatch(
        "study", "coupling", SYNTHETIC, *QUICK, "--jv", 0.2, "--jh", "0.1:3:0.1"
    ).stdout
    assert widest(grid) <= 100 and grid.count("\n0.2  ") == 3


def test_shuffled_labels_are_named_as_the_cause(advice, arrays):
    np.random.default_rng(0).shuffle(arrays["labels"])
    for command, options in (("match",), ()), (("study", "seeds"), (*QUICK, "--no-search")):
        said = advice(arrays, *options, command=command)
        assert "near chance" in said and "labels are the likely cause" in said
        assert "Try --shifts" not in said


def test_unrelated_bits_get_every_likely_cause(advice, arrays):
    arrays |= {key: arrays[key][::5] for key in ("codes", "masks")}
    said = advice(arrays | {"labels": np.arange(100) // 5})
    assert "near chance" in said and "--axes" in said and "Try --shifts" not in said


def test_both_eyes_under_one_label_are_not_taken_for_tilt(advice, arrays):
    said = advice(arrays | {"labels": np.arange(500) // 10})
    assert "left and right" in said and "Try --shifts" not in said


def test_an_inverted_result_has_a_negative_d_prime(advice, irisbatch, arrays):
    arrays["codes"][1::5] ^= True
    kept = np.arange(500) % 5 < 2
    assert "inverted" in advice(
        {key: values[kept] for key, values in arrays.items()}, "--shifts", 0
    )
    assert irisbatch.json("match", "g.npz", "--shifts", 0)["d_prime"] < -0.5


@pytest.mark.parametrize("shifts, better", [(0, 8), (1, 2), (3, 6)])
def test_too_few_shifts(advice, arrays, shifts, better):
    said = advice(arrays, "--shifts", shifts)
    assert f"Try --shifts {better}." in said and ("at the shift limit" in said) == (shifts > 0)


def test_a_best_coupling_on_the_edge_of_the_grid(advice, arrays):
    said = advice(
        arrays, *QUICK, "--jv", 0.2, "--jh", "0,0.1", "--no-search", command=("study", "coupling")
    )
    assert "Jh 0.1, is on the grid's edge" in said


def test_the_largest_seed_is_printed_whole(irisbatch):
    seed = 2**64 - 1
    assert int(irisbatch.json("match", SYNTHETIC, "--seed", seed)["settings"]["seed"]) == seed


def test_no_name_reaches_the_terminal_as_a_control_code(irisbatch, arrays, tmp_path):
    name = "\x1b[2J\x9b1m\u202e\x07"
    np.savez(tmp_path / "g.npz", **arrays, names=[f"{name}{i}" for i in range(500)])
    (tmp_path / "pairs.csv").write_text(f"a,b\n{name}0,{name}unknown\n")
    for text in (
        irisbatch("match", "g.npz", "--audit", 1).stdout,
        irisbatch("match", "g.npz", "--json").stdout,
        irisbatch.error("match", "g.npz", "--pairs", "pairs.csv"),
        irisbatch.error("match", f"{name}.npz"),
    ):
        assert "\\u001b[2j\\u009b1m\\u202e\\u0007" in text.lower()
        assert text.replace("\n", "").isprintable()


def test_failures_to_enrol_stand_beside_every_error_rate(irisbatch, tmp_path):
    irisbatch("synth", "--images", "eyes", "--eyes", 3, "--samples", 2, "--size", "320x240")
    first = min((tmp_path / "eyes").rglob("*.png"))
    Image.new("L", (320, 240), 128).save(first)
    options = "--labels=eyes/labels.csv", "--comparator=minhd", "--comparator=ssf"
    irisbatch("encode", "eyes", "--encoder=masek", options[0], "--out=g.npz")
    result = irisbatch.json("match", "g.npz", *options[1:], "--table=t.tex")
    assert result["failed_to_enrol"] == result["comparators"]["ssf"]["failed_to_enrol"] == 1
    assert "1 image failed to enrol" in " ".join(result["advice"])
    assert "Failed to enrol" in (tmp_path / "t.tex").read_text()
    summary = irisbatch("match", "g.npz", *options[1:]).stdout
    assert summary.count("apart from 1 that failed to enrol") == 2
