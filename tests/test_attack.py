"""`study attack`, against a count in NumPy of what reconstruct writes."""

import csv

import numpy as np
import pytest

EYES, SAMPLES = 12, 3
OPTIONS = ["in.npz", "--fmr", 0.01, "--fraction", "1/16,1/6", "--snapshots", 20]


@pytest.fixture
def gallery(irisbatch, irb):
    irisbatch("synth", "--eyes", EYES, "--samples", SAMPLES, "--out", "in.npz")
    return irb.load("in.npz")


def accepted(codes, masks, gallery, threshold, min_bits=205):
    """[probe, template]: whether some shift with enough valid bits is within the threshold."""
    signs, masks = (
        ((2.0 * codes - 1) * masks).reshape(len(codes), -1),
        masks.reshape(len(codes), -1),
    )
    enrolled = (2.0 * gallery.codes - 1) * gallery.masks
    matches = False
    for shift in range(-8, 9):
        turned = np.roll(enrolled, shift, -1).reshape(len(gallery), -1)
        valid = masks @ abs(turned).T
        differing = (valid - signs @ turned.T) / 2
        matches |= (valid >= min_bits) & (differing * 100000 <= round(threshold * 100000) * valid)
    return matches


def rates(matches, sources):
    source = sources[:, None] == np.arange(EYES * SAMPLES)
    own = sources[:, None] // SAMPLES == np.arange(EYES * SAMPLES) // SAMPLES
    return [matches[which].mean() for which in (source, own & ~source, ~own)]


def test_rates_equal_an_independent_count(irisbatch, irb, gallery):
    study = irisbatch.json("study", "attack", *OPTIONS, "--repeats", 2, "--seed", 5)
    assert study["threshold"] == irisbatch.json("match", "in.npz")["at_fmr"][0]["threshold"]
    methods = ["checkerboard", "kriging", "random-fill", "masked"]
    assert [(row["method"], row["fraction"]) for row in study["attacks"]] == [
        (method, pytest.approx(fraction)) for method in methods for fraction in (1 / 16, 1 / 6)
    ]
    sources = np.arange(len(gallery)).repeat(2)
    for row in [*study["attacks"], study["least_leak"]]:
        how = {"method": "kriging"} if row["method"] == "kriging" else {"snapshots": 20}
        made = irb.reconstruct(gallery, fraction=row["seed_bits"] / 2048, repeats=2, seed=5, **how)
        codes = made.starts if row["baseline"] else made.codes
        masks = made.seeds if row["method"] == "masked" else gallery.masks[sources]
        expected = rates(accepted(codes, masks, gallery, study["threshold"]), sources)
        for key, rate in zip(["source", "same_eye", "other_eyes"], expected):
            low, high = row[f"{key}_interval"]
            assert row[key] == pytest.approx(rate, abs=1e-12) and low <= rate <= high and low < high


def test_the_least_leak_is_where_success_crosses_a_half(irisbatch, irb, gallery):
    least = irisbatch.json("study", "attack", *OPTIONS)["least_leak"]
    assert least["method"] == "kriging" and least["same_eye"] >= 0.5
    fewer = irb.study_attack(gallery, fmr=0.01, fraction=0.9 * least["fraction"], search=False)
    assert fewer.least_leak is None
    assert all(row["same_eye"] < 0.5 for row in fewer.attacks)


def test_a_whole_template_does_as_well_as_a_genuine_pair(irb, gallery):
    study = irb.study_attack(gallery, method="kriging", fraction=1, threshold=0.25, search=False)
    for row in study.attacks:
        assert row["source"] == 1
        assert 0 < row["same_eye"] == pytest.approx(1 - study.to_dict()["gallery"]["fnmr"])


def test_a_seed_mask_is_one_leak(irb, gallery):
    sector = np.arange(128) < 64
    study = irb.study_attack(gallery, seed_mask=np.tile(sector, (8, 1)), fmr=0.01)
    assert [row["fraction"] for row in study.attacks] == [0.5] * 4


def test_outputs_agree(irisbatch, gallery, tmp_path):
    files = ["--table", "t.csv", "--plots", "plots", "--report", "r.html"]
    study = irisbatch.json("study", "attack", *OPTIONS, *files, "--threads", 3)
    text = irisbatch("study", "attack", *OPTIONS, "--threads", 1).stdout
    with open(tmp_path / "t.csv") as table, open(tmp_path / "plots/attack.csv") as plot:
        for row, line, point in zip(
            study["attacks"], csv.DictReader(table), csv.DictReader(plot), strict=True
        ):
            assert float(line["same_eye"]) == pytest.approx(row["same_eye"])
            assert float(point["match_rate"]) == pytest.approx(row["same_eye"], abs=1e-5)
    for shown in (" ".join(text.split()), (tmp_path / "r.html").read_text()):
        assert f"{study['least_leak']['seed_bits']} of 2,048" in shown
        assert study["advice"][-1][:40] in shown


def test_what_the_gallery_lacks_is_named(irisbatch, irb, gallery):
    assert "30000 impostor pairs" in irisbatch.error("study", "attack", "in.npz")
    with pytest.raises(irb.InputError, match="--labels"):
        irb.study_attack(irb.Gallery(gallery.codes, gallery.masks))
    lone = irb.study_attack(gallery[::SAMPLES], threshold=0.4, fraction=0.2).to_dict()
    assert lone["least_leak"] is lone["attacks"][0]["same_eye"] is None
    assert "second template" in " ".join(lone["advice"])
