"""reconstruct, against enumeration and dense transfer matrices written here in NumPy."""

import math
import signal
import stat
import subprocess
import time
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

SAMPLERS = ["checkerboard", "random-site"]
METHODS = [*SAMPLERS, "exact"]


def save_random(path, shape, count=1, valid=0.85, seed=0, **more):
    rng = np.random.default_rng(seed)
    codes, masks = rng.random((count, *shape)) < 0.5, rng.random((count, *shape)) < valid
    np.savez(path, codes=codes, masks=masks, **more)
    return codes, masks


def load(path):
    with np.load(path) as file:
        arrays = dict(file)
    for key in ("codes", "masks", "seeds"):
        bits = np.unpackbits(arrays[key], axis=-1).astype(bool)
        assert not bits[..., arrays["angles"] :].any()
        arrays[key] = bits[..., : arrays["angles"]]
    return arrays


@pytest.fixture
def reconstruct(irisbatch, tmp_path):
    """Runs on in.npz, and gives the JSON and the arrays."""

    def run(*options, env=None):
        result = irisbatch.json("reconstruct", "in.npz", "--out", "out.npz", *options, env=env)
        return result, load(tmp_path / "out.npz")

    return run


def enumerate_marginals(code, seeds, jv, jh):
    """P(bit = 1) for one plane, summed over every state of its free sites."""
    free = int((~seeds).sum())
    states = np.tile(np.where(code, 1, -1).astype(np.int8), (2**free, 1, 1))
    states[:, ~seeds] = 2 * (np.arange(2**free)[:, None] >> np.arange(free) & 1) - 1
    log_weight = jv * (states[:, 1:] * states[:, :-1]).sum((1, 2), dtype=float)
    log_weight += jh * (states * np.roll(states, 1, axis=2)).sum((1, 2), dtype=float)
    weight = np.exp(log_weight - log_weight.max())
    return np.tensordot(weight, states > 0, 1) / weight.sum()


def dense_marginals(code, seeds, jv, jh):
    """The same from products of whole 2^rings-square matrices, for rings too long to enumerate."""
    rings, angles = code.shape
    bits = np.arange(2**rings)[:, None] >> np.arange(rings) & 1
    spins = 2 * bits - 1
    step = np.exp(jh * spins @ spins.T + jv * (spins[:, 1:] * spins[:, :-1]).sum(1)[:, None])
    steps = [step * ((bits == code[:, a]) | ~seeds[:, a]).all(1)[:, None] for a in range(angles)]
    before, after = [np.eye(len(step))], [np.eye(len(step))]
    for first, last in zip(steps, reversed(steps)):
        before.append(before[-1] @ first / before[-1].sum())
        after.append(last @ after[-1] / after[-1].sum())
    weights = np.array([np.diag(after[angles - a] @ before[a]) for a in range(angles)])
    return (weights @ bits / weights.sum(1, keepdims=True)).T


# rings, angles, Jv, Jh, fraction of seeds
CORNERS = [
    (3, 4, 0.2, 0.3, 0.25),
    (3, 5, 0.45, 0.1, 0.2),
    (4, 3, 0.7, 0.25, 0.3),
    (2, 7, -0.4, -0.3, 0.15),
    (3, 4, 0.3, -0.5, 0.2),
    (3, 4, -0.6, 0.2, 0.2),
    (3, 4, 0.3, 0.3, 0),
    (3, 4, 0, 0, 0),
    (3, 4, 0, 0, 0.25),
    (3, 4, 1e-7, 1e-7, 0.1),
    (3, 4, 0, 0.4, 0.2),
    (4, 3, 0.4, 0, 0.2),
    (1, 12, 0.2, 0.3, 0),
    (1, 12, 0.2, 0.6, 0.08),
    (1, 9, 0.2, -0.6, 0.1),
    (1, 4, 0.2, 0.3, 0),
    (1, 2, 0.2, 0.3, 0.5),
    (5, 2, 0.2, 0.3, 0.2),
    (9, 1, 0.5, 0.7, 0.2),
    (3, 4, 1.0, 0.9, 0.6),
]


@pytest.mark.parametrize(
    "rings, angles, jv, jh, fraction",
    [
        *CORNERS,
        (1, 1, 0.2, 0.3, 0),
        (12, 1, 10, 10, 0.3),
        (12, 3, -10, -10, 0.65),
        (10, 2, 0.2, 0.3, 0.3),
        (4, 5, 10, -10, 0.3),
        (2, 3, 0.2, 0.3, 1),
    ],
)
def test_exact_equals_enumeration(reconstruct, tmp_path, rings, angles, jv, jh, fraction):
    codes, _ = save_random(tmp_path / "in.npz", (2, rings, angles), count=2, valid=0.95)
    options = [f"--jv={jv}", f"--jh={jh}", "--fraction", fraction]
    _, out = reconstruct("--method", "exact", "--marginals", *options)
    for at in np.ndindex(2, 2):
        expected = enumerate_marginals(codes[at], out["seeds"][at], jv, jh)
        assert out["probability"][at] == pytest.approx(expected, abs=2e-7)
    assert (out["codes"] == (out["probability"] >= 0.5)).all()
    if fraction == 0:
        assert out["codes"].all()  # every bit is a tie


def test_exact_on_long_rings(reconstruct, tmp_path):
    codes, _ = save_random(tmp_path / "in.npz", (1, 5, 700))
    _, out = reconstruct("--method", "exact", "--marginals", "--jh", 0.9, "--fraction", 0.05)
    expected = dense_marginals(codes[0, 0], out["seeds"][0, 0], 0.2, 0.9)
    assert out["probability"][0, 0] == pytest.approx(expected, abs=2e-7)


def test_exact_at_the_most_rings_recomputes_what_it_cannot_store(reconstruct, tmp_path):
    """With no vertical coupling, every ring can be checked on its own."""
    codes, _ = save_random(tmp_path / "in.npz", (1, 12, 300))
    _, out = reconstruct("--method", "exact", "--marginals", "--jv", 0, "--fraction", 0.4)
    for ring in range(12):
        at = (0, 0, slice(ring, ring + 1))
        expected = dense_marginals(codes[at], out["seeds"][at], 0, 0.3)
        assert out["probability"][at] == pytest.approx(expected, abs=2e-7)


@pytest.mark.parametrize("method", SAMPLERS)
@pytest.mark.parametrize("rings, angles, jv, jh, fraction", CORNERS)
def test_each_chain_converges(reconstruct, tmp_path, method, rings, angles, jv, jh, fraction):
    """Chain by chain, and an even number of sweeps apart: a mean would hide chains that cycle."""
    codes, _ = save_random(tmp_path / "in.npz", (1, rings, angles), count=8, valid=1)
    interval = 2 * (rings * angles - math.ceil(fraction * rings * angles))
    _, out = reconstruct(
        *("--method", method, "--marginals", f"--jv={jv}", f"--jh={jh}", "--fraction", fraction),
        *("--snapshots", 40000, "--interval", interval),
    )
    for code, seeds, shares in zip(codes[:, 0], out["seeds"][:, 0], out["probability"][:, 0]):
        assert shares == pytest.approx(enumerate_marginals(code, seeds, jv, jh), abs=0.035)


@pytest.mark.parametrize("angles", [63, 64, 65, 66, 67, 128, 129, 200])
def test_checkerboard_converges_across_word_boundaries(reconstruct, tmp_path, angles):
    codes, _ = save_random(tmp_path / "in.npz", (2, 4, angles), count=4)
    _, out = reconstruct("--marginals", "--snapshots", 50000, "--interval", 8 * angles)
    for at in np.ndindex(4, 2):
        expected = dense_marginals(codes[at], out["seeds"][at], 0.2, 0.3)
        assert out["probability"][at] == pytest.approx(expected, abs=0.016)


@pytest.mark.parametrize("coupling", [0.3, 0.7, 1.0])
def test_rare_flips_have_the_right_odds(reconstruct, tmp_path, coupling):
    """A site among seeds that are all 1 is 0 with odds exp(-2 x its bonds), to a threshold's end."""
    np.savez(tmp_path / "in.npz", codes=np.ones((8, 1, 3, 256), bool))
    seeds = np.indices((3, 256)).sum(0) % 2 == 0
    np.save(tmp_path / "seeds.npy", seeds)
    _, out = reconstruct(
        *("--seed-mask", "seeds.npy", "--marginals", "--jv", coupling, "--jh", coupling),
        *("--snapshots", 100000, "--interval", 2 * 384),
    )
    for ring, bonds in enumerate([3, 4, 3]):
        zeros = 1 - out["probability"][:, 0, ring, ~seeds[ring]].astype(float)
        expected = 1 / (1 + math.exp(2 * coupling * bonds))
        error = math.sqrt(expected / zeros.size / 100000)
        assert zeros.mean() == pytest.approx(expected, abs=4.5 * error)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(2, 8, 128), (3, 3, 65), (1, 1, 1)])
def test_the_gallery_written(reconstruct, irisbatch, tmp_path, method, shape):
    texts = {"labels": ["b", "a", "é"], "names": ["x", "y/z", "=1"], "shifts": 0}
    texts |= {"sensor": ["A", "", "B"], "rotation": "whole"}
    codes, masks = save_random(tmp_path / "in.npz", shape, count=3, **texts)
    result, out = reconstruct("--method", method, "--repeats", 2, "--marginals", "--snapshots", 4)
    codes, masks = codes.repeat(2, 0), masks.repeat(2, 0)

    assert (out["masks"] == masks).all()
    assert not (out["seeds"] & ~masks).any()
    assert (out["codes"] == codes)[out["seeds"]].all()
    assert (out["probability"] == codes)[out["seeds"]].all()
    assert out["probability"].dtype == np.float32
    assert (out["codes"] == (out["probability"] >= 0.5)).all()
    assert list(out["labels"]) == ["b", "b", "a", "a", "é", "é"]
    assert list(out["names"]) == ["x#0", "x#1", "y/z#0", "y/z#1", "=1#0", "=1#1"]
    assert list(out["column_sensor"]) == ["A", "A", "", "", "B", "B"]
    assert (out["shifts"], out["rotation"]) == (0, "whole")
    assert stat.S_IMODE((tmp_path / "out.npz").stat().st_mode) == 0o600

    valid = masks.sum((1, 2, 3))
    distances = ((out["codes"] != codes) & masks).sum((1, 2, 3))[valid > 0] / valid[valid > 0]
    assert result["reconstructed"]["mean"] == pytest.approx(distances.mean(), abs=1e-5)
    assert result["reconstructed"]["std"] == pytest.approx(distances.std(), abs=1e-5)
    assert irisbatch.json("match", "out.npz")["pairs"]["genuine"] == 3


@pytest.mark.parametrize("fraction", ["1/6", "0.07", "0", "1", "1/1000"])
def test_all_planes_share_one_uniform_draw(reconstruct, tmp_path, fraction):
    save_random(tmp_path / "in.npz", (2, 4, 25), valid=1)
    _, out = reconstruct("--fraction", fraction, "--repeats", 4000, "--interval", 1)
    drawn = math.ceil(Fraction(fraction) * 100)
    assert (out["seeds"].sum((2, 3)) == drawn).all()
    assert (out["seeds"][:, 0] == out["seeds"][:, 1]).all()
    assert out["seeds"].mean(0) == pytest.approx(np.full((2, 4, 25), drawn / 100), abs=0.025)


@pytest.mark.parametrize("fraction, paper", [("1/5", 0.400), ("1/6", 0.416), ("1/7", 0.428)])
def test_initial_distances_are_the_papers(reconstruct, tmp_path, fraction, paper):
    save_random(tmp_path / "in.npz", (2, 8, 128), count=20)
    result, _ = reconstruct("--fraction", fraction, "--repeats", 100, "--snapshots", 1)
    assert result["initial"]["mean"] == pytest.approx(paper, abs=0.002)


def test_snapshots_follow_the_stated_sweeps(reconstruct, tmp_path):
    save_random(tmp_path / "in.npz", (1, 4, 25), count=3)  # 17 drawn, so a sweep counts as 83

    def votes(snapshots, interval):
        result, out = reconstruct("--marginals", "--snapshots", snapshots, "--interval", interval)
        assert result["settings"]["sweeps"] == math.ceil(snapshots * interval / 83)
        assert result["proposals"] == result["settings"]["sweeps"] * (~out["seeds"]).sum()
        return np.round(out["probability"] * snapshots)

    after_sweep = {sweep: votes(1, 83 * sweep) for sweep in range(1, 9)}
    for snapshots, interval in [(5, 120), (20, 30), (4, 166), (7, 1)]:
        sweeps = [math.ceil(j * interval / 83) for j in range(1, snapshots + 1)]
        assert (votes(snapshots, interval) == sum(after_sweep[s] for s in sweeps)).all()


@pytest.mark.parametrize("method", METHODS)
def test_bits_depend_on_the_seed_template_and_repeat_alone(reconstruct, tmp_path, method):
    codes, masks = save_random(tmp_path / "in.npz", (2, 5, 37), count=9)
    options = ["--method", method, "--snapshots", 5, "--interval", 900]
    _, whole = reconstruct(*options, "--repeats", 3, "--threads", 3)
    assert (
        reconstruct(*options, "--repeats", 3, "--seed", 2**63)[1]["codes"] != whole["codes"]
    ).any()
    assert (whole["codes"][0] != whole["codes"][1]).any()
    np.savez(tmp_path / "in.npz", codes=codes[:4], masks=masks[:4])
    _, part = reconstruct(*options, "--threads", 1, "--kernel", "portable")
    assert (part["codes"] == whole["codes"][:12:3]).all()


@pytest.mark.parametrize("shape", [(2, 8, 128), (3, 5, 67), (1, 4200, 3), (2, 1, 2)])
def test_opencl_gives_the_same_bits(reconstruct, irisbatch, tmp_path, shape):
    if not irisbatch.json("devices")["opencl"]:
        pytest.skip("no OpenCL device")
    save_random(tmp_path / "in.npz", shape, count=7)
    sites = shape[1] * shape[2]
    for options in (["--marginals", "--jv=-0.5", "--interval", sites], ["--interval", sites // 2]):
        expected, _ = reconstruct(*options, "--device", "cpu")
        written = (tmp_path / "out.npz").read_bytes()
        result, _ = reconstruct(*options, "--device", "opencl:0,0")
        assert result.pop("run")["device"].startswith("opencl")
        assert expected.pop("run")["device"] == "cpu"
        assert result == expected
        assert (tmp_path / "out.npz").read_bytes() == written


@pytest.mark.parametrize("method", METHODS)
def test_a_wholly_masked_template_has_no_distance(reconstruct, irisbatch, tmp_path, method):
    codes = np.ones((2, 1, 3, 8), bool)
    np.savez(tmp_path / "in.npz", codes=codes, masks=codes & [[[[True]]], [[[False]]]])
    result, out = reconstruct("--method", method, "--fraction", 1)
    assert (result["failed"], result["reconstructed"]) == (1, {"mean": 0, "std": 0})
    assert not out["seeds"][1].any()
    np.savez(tmp_path / "in.npz", codes=codes, masks=~codes)
    assert reconstruct("--method", method)[0]["initial"] == {"mean": None, "std": None}
    assert "nan" not in irisbatch("reconstruct", "in.npz").stdout


def test_seed_masks_as_people_save_them(reconstruct, tmp_path):
    _, masks = save_random(tmp_path / "in.npz", (2, 4, 21), count=2)
    each = np.random.default_rng(1).random((2, 4, 21)) < 0.3
    one = each[0]
    arrays = {"bool": one, "float": np.asfortranarray(one * 1.0), "planes": np.asfortranarray(each)}
    for name, array in arrays.items():
        np.save(tmp_path / name, array)
    for name, pixels in {"255": one * 255, "1": one, "planes": each.reshape(8, 21) * 255}.items():
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / f"{name}.png")
    for name in ["bool.npy", "float.npy", "planes.npy", "255.png", "1.png", "planes.png"]:
        _, out = reconstruct("--seed-mask", name)
        assert (out["seeds"] == masks & (each if "planes" in name else one)).all(), name


def panels(file, rings, angles):
    """The shade of each bit in each framed plane of a picture, from the top."""
    pixels = np.array(Image.open(file))
    edges = np.flatnonzero(np.diff((pixels[:, 14] == 0).astype(int))).reshape(-1, 2)
    side = (edges[0, 1] - edges[0, 0] - 4) // rings
    return np.array([pixels[top + 3 :: side, 16::side][:rings, :angles] for top, _ in edges])


def test_pictures(reconstruct, tmp_path):
    codes, masks = save_random(tmp_path / "in.npz", (2, 3, 256), count=2, names=["../a", "é"])
    result, out = reconstruct("--pictures", "new/pictures")
    files = sorted((tmp_path / "new/pictures").iterdir())
    assert [file.name for file in files] == ["000000-___a.ising.png", "000001-__.ising.png"]
    initial = []
    for i, file in enumerate(files):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert Image.open(file).width >= 1280 and np.array(Image.open(file))[:45].min() == 0
        original, seeds, start, grown = panels(file, 3, 256).reshape(4, 2, 3, 256)
        assert (original == np.where(masks[i], 255 * codes[i], 160)).all()
        assert (seeds == np.where(out["seeds"][i], 255 * codes[i], 160)).all()
        assert (grown == 255 * out["codes"][i]).all()
        initial.append((start != original)[masks[i]].mean())
    assert result["initial"]["mean"] == pytest.approx(np.mean(initial), abs=1e-5)


def test_pictures_of_chosen_templates(reconstruct, irisbatch, tmp_path):
    save_random(tmp_path / "in.npz", (1, 2, 16), count=4, names=list("abcd"))
    reconstruct("--pictures", "some", "--picture-of", "d", "--picture-of", "b")
    assert sorted(file.name[:8] for file in (tmp_path / "some").iterdir()) == [
        "000001-b",
        "000003-d",
    ]
    command = ["reconstruct", "in.npz", "--pictures", "none", "--picture-of", "e"]
    assert "'e'" in irisbatch.error(*command, status=2)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("shape, interval", [((2, 8, 128), 10000), ((2, 10, 512), 50000)])
def test_the_interval_follows_the_plane(reconstruct, tmp_path, shape, interval):
    save_random(tmp_path / "in.npz", shape)
    assert reconstruct("--snapshots", 1)[0]["settings"]["interval"] == interval


def test_many_batches_come_out_in_order(reconstruct, tmp_path):
    codes, masks = save_random(tmp_path / "in.npz", (1, 64, 16384), count=5)
    result, out = reconstruct("--marginals", "--repeats", 3, "--snapshots", 1)
    assert result["reconstructions"] == 15
    assert (out["masks"] == masks.repeat(3, 0)).all()
    assert (out["codes"] == codes.repeat(3, 0))[out["seeds"]].all()
    assert (out["probability"] == out["codes"]).all()


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--fraction", "6"], 2, "from 0 to 1"),
        (["--fraction", "1/0"], 2, "--fraction"),
        (["--fraction", "0,2"], 2, "one number"),
        (["--jv", "nan"], 2, "--jv"),
        (["--jh", "11"], 2, "from -10 to 10"),
        (["--repeats", "0"], 2, "--repeats"),
        (["--repeats", "2000000000", "--device", "cpu"], 2, "limit"),
        (["--snapshots", "-1"], 2, "--snapshots"),
        (["--interval", "0"], 2, "--interval"),
        (["--method", "gibbs"], 2, "random-site"),
        (["--method", "random-site", "--device", "opencl"], 2, "CPU alone"),
        (["--kernel", "portable-runs"], 2, "no kernel"),
        (["--seed-mask", "turned.npy", "--fraction", "0.5"], 2, "give one"),
        (["--seed-mask", "turned.npy"], 1, "turned.npy: its shape is (6, 13)"),
        (["--seed-mask", "absent.png"], 1, "absent.png"),
        (["--method", "exact"], 1, "at most 12 rings"),
        (["--pictures", "in.npz"], 1, "in.npz"),
    ],
)
def test_refusals(irisbatch, tmp_path, options, status, message):
    save_random(tmp_path / "in.npz", (1, 13, 6), count=2)
    np.save(tmp_path / "turned.npy", np.ones((6, 13), bool))
    command = ["reconstruct", "in.npz", "--out", "out.npz", *options]
    assert message in irisbatch.error(*command, status=status)
    assert not (tmp_path / "out.npz").exists()


def test_the_input_is_never_replaced(irisbatch, tmp_path):
    save_random(tmp_path / "in.npz", (1, 2, 8))
    before = (tmp_path / "in.npz").read_bytes()
    assert "in.npz" in irisbatch.error("reconstruct", "in.npz", "--out", "./in.npz", status=2)
    assert (tmp_path / "in.npz").read_bytes() == before


@pytest.mark.parametrize("method", METHODS)
def test_an_interrupt_ends_a_long_reconstruction(irisbatch, tmp_path, method):
    save_random(tmp_path / "in.npz", (1, 12, 512), count=2)
    command = [irisbatch.program, "reconstruct", "in.npz", "--out", "out.npz", "--device", "cpu"]
    command += ["--method", method, "--fraction", "0.002", "--interval", "2000000000"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=60) != 0
        finally:
            process.kill()
    assert [file.name for file in tmp_path.iterdir()] == ["in.npz"]
