"""The studies, against what reconstruct and match give for the same settings."""

import numpy as np
import pytest

SHORT = ["--snapshots", 10, "--interval", 2000, "--repeats", 5]


@pytest.fixture
def gallery(irisbatch, tmp_path):
    irisbatch("synth", "--like", "ising", "--eyes", 8, "--samples", 3, "--out", "in.npz")
    return dict(np.load(tmp_path / "in.npz"))


@pytest.fixture
def distances(irisbatch, tmp_path, gallery):
    """[template][repeat], from the bits that reconstruct writes."""

    def run(*options):
        irisbatch("reconstruct", "in.npz", "--out", "out.npz", *SHORT, *options)
        grown = np.load(tmp_path / "out.npz")["codes"].reshape(24, 5, -1)
        codes, masks = (gallery[key].reshape(24, 1, -1) for key in ("codes", "masks"))
        differing = np.unpackbits((grown ^ codes) & masks, -1).sum(-1)
        return differing / np.unpackbits(masks, -1).sum(-1)

    return run


def test_coupling_scans_the_grid(irisbatch, distances):
    options = ["--jv", "0,0.2", "--jh", "0.1:0.5:0.2", "--templates", 6, "--no-search", *SHORT]
    study = irisbatch.json("study", "coupling", "in.npz", *options)
    points = [(point["jv"], point["jh"]) for point in study["grid"]]
    assert points == [(jv, jh) for jv in (0, 0.2) for jh in (0.1, 0.3, 0.5)]
    for point in study["grid"]:
        expected = distances("--fraction", "1/4", "--jv", point["jv"], "--jh", point["jh"])[::4]
        assert point["mean"] == pytest.approx(expected.mean(), abs=1e-5)
        assert point["std"] == pytest.approx(expected.std(), abs=1e-5)
    assert study["best"] == min(study["grid"], key=lambda point: point["mean"])
    text = irisbatch("study", "coupling", "in.npz", *options).stdout
    assert all(f"{point['mean']:.4f}" in text for point in study["grid"])


def test_defaults_are_the_papers(irisbatch, gallery):
    quick = ["in.npz", "--snapshots", 1, "--interval", 1]
    study = irisbatch.json("study", "coupling", *quick, "--no-search")
    assert (study["templates"], study["settings"]["repeats"]) == (1, 100)
    assert study["settings"]["seed_bits"] == 512
    assert [point["jh"] for point in study["grid"]] == [j / 10 for j in range(1, 11)] * 10
    study = irisbatch.json("study", "seeds", *quick, "--no-search")
    assert [row["seed_bits"] for row in study["fractions"]] == [410, 342, 294]
    assert [study["settings"][key] for key in ("jv", "jh", "threshold")] == [0.2, 0.3, 0.4]
    assert study["dof"]["effective"] is None


def test_seeds_agrees_with_reconstruct_and_match(irisbatch, distances):
    options = ["in.npz", "--fraction", "1/4,1/8", "--threshold", 0.3, *SHORT]
    study = irisbatch.json("study", "seeds", *options)
    for row, fraction in zip(study["fractions"], ["1/4", "1/8"], strict=True):
        expected = distances("--fraction", fraction)
        assert row["reconstructed"]["mean"] == pytest.approx(expected.mean(), abs=1e-5)
        assert row["reconstructed"]["match_rate"] == pytest.approx((expected <= 0.3).mean())
        curve = [(expected <= step / 1000).mean() for step in range(1001)]
        assert row["reconstructed"]["curve"] == pytest.approx(curve)
        assert row["initial"]["mean"] == pytest.approx((1 - row["fraction"]) / 2, abs=0.005)

    matched = irisbatch.json("match", "in.npz", "--threshold", 0.3)
    genuine = 1 - matched["at_threshold"][0]["false_non_matches"] / matched["pairs"]["genuine"]
    assert study["genuine"]["match_rate"] == pytest.approx(genuine)
    assert study["dof"]["binomial"] == matched["unshifted_impostor"]["dof"]

    positions = study["dof"]["effective"] // 2
    enough, too_few = (distances("--fraction", f"{n}/1024") for n in (positions, positions - 1))
    assert (too_few <= 0.3).mean() < genuine - 1e-12 <= (enough <= 0.3).mean()
    words = " ".join(irisbatch("study", "seeds", *options).stdout.split())
    assert f"Effective degrees of freedom {2 * positions} of 2,048" in words


@pytest.mark.parametrize("jh", ["0,0.05", "1.2,1"])
def test_coupling_goes_on_past_the_edge(irisbatch, gallery, jh):
    command = ["study", "coupling", "in.npz", "--templates", 6, *SHORT]
    study = irisbatch.json(*command, "--jv", "0,0.05", "--jh", jh)
    jvs, jhs = (sorted({point[key] for point in study["grid"]}) for key in ("jv", "jh"))
    assert jhs[0] < study["best"]["jh"] < jhs[-1] and jvs[0] < study["best"]["jv"] < jvs[-1]
    assert not study["advice"]
    lists = ["--jv", ",".join(map(str, jvs)), "--jh", ",".join(map(str, jhs))]
    whole = irisbatch.json(*command, *lists, "--no-search")
    assert sorted(study["grid"], key=lambda point: (point["jv"], point["jh"])) == whole["grid"]
    assert irisbatch.json(*command, "--jv", 0.2, "--jh", jh, "--no-search")["advice"]


def test_other_shapes_get_their_own_couplings_and_threshold(irisbatch):
    irisbatch("synth", "--like", "masek", "--eyes", 13, "--samples", 2, "--out", "in.npz")
    command = ["study", "seeds", "in.npz", "--no-search", "--fraction", "1/6", "--repeats", 1]
    command += ["--snapshots", 10, "--interval", 20000]
    own = irisbatch.json(*command)
    papers = irisbatch.json(*command, "--jv", 0.2, "--jh", 0.3, "--threshold", 0.4)
    assert own["settings"]["couplings_fitted"] and not papers["settings"]["couplings_fitted"]
    means = [study["fractions"][0]["reconstructed"]["mean"] for study in (own, papers)]
    assert means[0] < means[1] - 0.03
    at_fmr = irisbatch.json("match", "in.npz")["at_fmr"][0]  # 1% of 312 pairs allows three
    assert own["settings"]["threshold"] == at_fmr["threshold"]
    assert irisbatch.json(*command, "--jv", 0.25)["settings"]["jv"] == 0.25
    assert "fitted" in irisbatch(*command).stdout


def test_freedom_does_not_drift_with_repeats(irisbatch, gallery):
    def freedom(repeats):
        options = ["--threshold", 0.42, "--snapshots", 20, "--interval", 3000]
        study = irisbatch.json("study", "seeds", "in.npz", *options, "--repeats", repeats)
        assert study["genuine"]["match_rate"] == 1 and "upper limit" in " ".join(study["advice"])
        return study["dof"]["effective"]

    assert freedom(20) == pytest.approx(freedom(1), rel=0.05)


def test_the_search_reaches_both_ends(irisbatch, tmp_path):
    codes = np.random.default_rng(0).random((2, 1, 2, 8)) < 0.5
    np.savez(tmp_path / "in.npz", codes=codes.repeat(2, 0), labels=[0, 0, 1, 1])
    for threshold, bits in [(0, 16), (1, 0)]:
        study = irisbatch.json("study", "seeds", "in.npz", "--threshold", threshold, *SHORT)
        assert study["dof"]["effective"] == bits


def test_seeds_without_labels_or_valid_bits(irisbatch, tmp_path):
    codes = np.random.default_rng(0).random((3, 1, 2, 8)) < 0.5
    masks = np.ones_like(codes)
    masks[0] = False
    np.savez(tmp_path / "in.npz", codes=codes, masks=masks)
    study = irisbatch.json("study", "seeds", "in.npz", *SHORT)
    assert (study["templates"], study["genuine"]) == (2, None)
    assert study["dof"] == {"effective": None, "binomial": None, "search": []}
    assert "--labels" in irisbatch("study", "seeds", "in.npz", *SHORT).stdout
    np.savez(tmp_path / "in.npz", codes=codes, masks=masks & False)
    assert "wholly masked" in irisbatch.error("study", "coupling", "in.npz", "--trust-input")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["weights"], "attack, coupling or seeds"),
        (["coupling", "--jv", "0.1,50"], "from -10 to 10"),
        (["coupling", "--jv", "1:0:0.1"], "FIRST:LAST:STEP"),
        (["coupling", "--jv", "0:1:0"], "FIRST:LAST:STEP"),
        (["coupling", "--fraction", "1/4,1/5"], "one number"),
        (["coupling", "--threshold", "0.3"], "study seeds"),
        (["seeds", "--fraction", "1/4,2"], "from 0 to 1"),
        (["seeds", "--threshold", "40"], "from 0 to 1"),
        (["coupling", "--method", "kriging"], "no couplings"),
        (["seeds", "--fmr", "0.01"], "study attack"),
        (["seeds", "--table", "t.csv"], "study attack"),
        (["seeds", "--method", "exact", "--method", "kriging"], "one name"),
        (["attack", "--method", "exact", "--method", "exact"], "twice"),
        (["attack", "--method", "exact", "--learn-from", "in.npz"], "--method kriging"),
        (["attack", "--method", "kriging", "--jv", "1"], "--jv"),
        (["attack", "--fmr", "1"], "between 0 and 1"),
        (["attack", "--fmr", "0.1", "--threshold", "0.3"], "--threshold"),
        (["seeds", "--templates", "0"], "--templates"),
        (["seeds", "--seed-mask", "mask.npy"], "--seed-mask"),
    ],
)
def test_wrong_usage(irisbatch, gallery, arguments, message):
    assert message in irisbatch.error("study", arguments[0], "in.npz", *arguments[1:], status=2)
