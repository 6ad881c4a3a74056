"""`match` against the definitions, worked out here in exact fractions."""

import csv
import json
import math
import os
import pty
import subprocess
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

GRID = 100_000
SHAPE = (2, 3, 40)


def noisy_eyes(eyes, samples, seed=0, noise=0.3):
    """Noise enough for genuine and impostor scores to overlap."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(rng.random((eyes, *SHAPE)) < 0.5, samples, axis=0)
    codes ^= rng.random(codes.shape) < rng.uniform(0, 1.5 * noise, (len(codes), 1, 1, 1))
    codes = np.array([np.roll(code, rng.integers(-2, 3), axis=-1) for code in codes])
    masks = rng.random(codes.shape) < 0.8
    return {"codes": codes, "masks": masks, "labels": np.repeat(np.arange(eyes), samples)}


def counts(a, b, i, j, shift):
    valid = a["masks"][i] & np.roll(b["masks"][j], shift, axis=-1)
    differing = valid & (a["codes"][i] != np.roll(b["codes"][j], shift, axis=-1))
    return int(differing.sum()), int(valid.sum())


def best(a, b, i, j, shifts=3, min_bits=24):
    """(score, |shift|, shift, differing, valid), or None for a failed pair."""
    found = [(s, *counts(a, b, i, j, s)) for s in range(-shifts, shifts + 1)]
    eligible = [(Fraction(d, v), abs(s), s, d, v) for s, d, v in found if v >= min_bits]
    return min(eligible, default=None)


def step(score):
    return math.ceil(score * GRID)


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.fixture
def save(tmp_path):
    def write(name, gallery):
        np.savez(tmp_path / name, **gallery)
        return name

    return write


def test_every_figure_follows_its_definition(irisbatch, save):
    gallery = noisy_eyes(30, 3)
    gallery["masks"][7] = False
    steps, unshifted, at_limit = {True: [], False: []}, [], []
    for i, j in combinations(range(90), 2):
        genuine, found = i // 3 == j // 3, best(gallery, gallery, i, j)
        steps[genuine].append(step(found[0]) if found else GRID + 1)
        if found and genuine:
            at_limit.append(found[1] == 3)
        if found and not genuine:
            unshifted.append(step(Fraction(*counts(gallery, gallery, i, j, 0))) / GRID)
    genuine, impostor = np.sort(steps[True]), np.sort(steps[False])
    false_matches = np.searchsorted(impostor, np.arange(GRID + 1), side="right")
    misses = len(genuine) - np.searchsorted(genuine, np.arange(GRID + 1), side="right")

    result = irisbatch.json("match", save("g.npz", gallery), "--shifts", 3, "--threshold", 0.412349)

    assert result["pairs"] == {"genuine": 90, "impostor": 3915, "failed": 89}
    scored = [scores[scores <= GRID] / GRID for scores in (genuine, impostor)]
    for name, scores in zip(("genuine", "impostor"), scored):
        assert result[name] == pytest.approx({"mean": scores.mean(), "std": scores.std()}, 1e-12)
    spread = math.sqrt((scored[0].var() + scored[1].var()) / 2)
    assert result["d_prime"] == pytest.approx((scored[1].mean() - scored[0].mean()) / spread)
    p, variance = np.mean(unshifted), np.var(unshifted)
    assert result["unshifted_impostor"]["dof"] == pytest.approx(p * (1 - p) / variance)
    assert 0 < result["genuine_at_shift_limit"] == pytest.approx(np.mean(at_limit))

    equal = int(np.argmin(abs(false_matches * len(genuine) - misses * len(impostor))))
    eer = result["eer"]
    assert (eer["threshold"], eer["false_matches"]) == (equal / GRID, false_matches[equal])
    assert eer["rate"] == pytest.approx((false_matches[equal] / 3915 + misses[equal] / 90) / 2)

    assert [point["target"] for point in result["at_fmr"]] == [0.01, 0.001, 0.0001]
    for point, allowed in zip(result["at_fmr"], (39, 3)):
        highest = np.flatnonzero(false_matches <= allowed)[-1]
        assert point["threshold"] == highest / GRID
        assert point["fnmr"] == pytest.approx(misses[highest] / 90)
    assert [result["at_fmr"][2][key] for key in ("threshold", "fmr", "fnmr")] == [None] * 3

    (given,) = result["at_threshold"]
    assert given["threshold"] == 0.41234
    assert given["false_matches"] == false_matches[41234]
    assert given["false_non_matches"] == misses[41234]


def test_a_score_on_the_threshold_matches(irisbatch, save):
    codes = np.zeros((2, 1, 100), bool)
    codes[1, 0, :29] = True
    name = save("g.npz", {"codes": codes, "labels": ["a", "b"]})
    result = irisbatch.json("match", name, "--threshold", 0.29, "--threshold", 0.289999999)
    assert [point["false_matches"] for point in result["at_threshold"]] == [1, 0]


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("with_probes", [False, True])
def test_scores_and_matrix_hold_every_pair(irisbatch, save, tmp_path, device, with_probes):
    gallery = noisy_eyes(5, 2)
    gallery["masks"][3] = False
    probes = noisy_eyes(2, 2, seed=1) if with_probes else gallery
    files = [save("g.npz", gallery)] + [save("p.npz", probes)] * with_probes
    options = ["--shifts", 3, "--device", device, "--scores", "s.csv", "--matrix", "m.npy"]
    irisbatch("match", *files, *options)

    expected = [["a", "b", "genuine", "score", "shift", "differing", "valid"]]
    matrix = np.full((len(probes["codes"]), 10), np.nan, np.float32)
    for i, j in product(range(len(matrix)), range(10)):
        found = best(probes, gallery, i, j)
        figures = [f"{float(found[0]):.9f}", *map(str, found[2:])] if found else [""] * 4
        matrix[i, j] = found[0] if found else np.nan
        if with_probes or i < j:
            expected.append([str(i), str(j), str(int(i // 2 == j // 2)), *figures])
    assert rows(tmp_path / "s.csv") == expected
    written = np.load(tmp_path / "m.npy")
    assert written.dtype == np.float32
    np.testing.assert_array_equal(written, matrix)


@pytest.mark.unsanitized
def test_a_matrix_of_several_batches_is_whole(irisbatch, save, tmp_path):
    codes = np.random.default_rng(0).random((4200, 1, 16)) < 0.5
    irisbatch("match", save("g.npz", {"codes": codes}), "--shifts", 0, "--matrix", "m.npy")
    signs = codes[:, 0].astype(np.float32) * 2 - 1
    np.testing.assert_array_equal(np.load(tmp_path / "m.npy"), (16 - signs @ signs.T) / 32)


def test_without_labels_there_is_one_distribution(irisbatch, save, tmp_path):
    gallery = noisy_eyes(4, 2)
    del gallery["labels"]
    result = irisbatch.json("match", save("g.npz", gallery), "--shifts", 3, "--scores", "s.csv")
    scores = [step(best(gallery, gallery, i, j)[0]) / GRID for i, j in combinations(range(8), 2)]
    assert result["all"] == pytest.approx(
        {"count": 28, "mean": np.mean(scores), "std": np.std(scores)}
    )
    assert result["pairs"]["genuine"] is result["eer"]["rate"] is result["impostor"]["mean"] is None
    assert {row[2] for row in rows(tmp_path / "s.csv")[1:]} == {""}
    assert "--labels" in irisbatch("match", "g.npz").stdout


def test_results_do_not_depend_on_where_they_ran(irisbatch):
    irisbatch("synth", "--like", "ising", "--eyes", 120, "--samples", 3, "--out", "g.npz")
    ways = [
        ["--threads", 1],
        ["--threads", 3],
        ["--kernel", "portable-direct"],
        ["--device", "opencl"],
    ]
    results = [irisbatch.json("match", "g.npz", *way) for way in ways]
    runs = [result.pop("run") for result in results]
    assert all(result == results[0] for result in results)
    assert runs[0]["device"].startswith("cpu") and runs[3]["device"].startswith("opencl")
    assert runs[0]["kernel"].endswith("-runs") and runs[2]["kernel"] == "portable-direct"
    assert irisbatch.json("match", "g.npz", "--shifts", 7)["digest"] != results[0]["digest"]


def test_a_few_templates_take_the_direct_kernel(irisbatch):
    irisbatch("synth", "--eyes", 8, "--samples", 1, "--out", "g.npz")
    irisbatch("synth", "--eyes", 300, "--samples", 1, "--out", "p.npz")
    assert irisbatch.json("match", "g.npz", "p.npz")["run"]["kernel"].endswith("-direct")


def test_a_tight_shift_limit_is_pointed_out(irisbatch, save):
    name = save("g.npz", noisy_eyes(20, 3, noise=0.05))
    assert "Try --shifts 4" in irisbatch("match", name, "--shifts", 2).stdout
    assert "Try --shifts" not in irisbatch("match", name, "--shifts", 6).stdout


def test_names_stay_text_in_the_scores(irisbatch, save, tmp_path):
    names = ["=1+1", 'a,"b"', "-x", "@œil\nline"]
    irisbatch("match", save("g.npz", {**noisy_eyes(2, 2), "names": names}), "--scores", "s.csv")
    shown = ["'=1+1", 'a,"b"', "'-x", "'@œil\nline"]
    assert [tuple(row[:2]) for row in rows(tmp_path / "s.csv")[1:]] == list(combinations(shown, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--shifts", 21], "from 0 to 20"),
        (["--shifts", -1], "--shifts"),
        (["--min-bits", 0], "--min-bits"),
        (["--min-bits", 241], "240 bits"),
        (["--threshold", 32], "from 0 to 1"),
        (["--threshold", "0,3"], "0,3"),
        (["--rotate", "half"], "rings or whole"),
        (["--comparator", "best"], "minhd, gaussfit"),
        (["--kernel", "fastest"], "unknown kernel"),
        (["--device", "gpu"], "unknown device"),
        (["--sigma", 2], "training on the spot"),
        (["--frobnicate"], "irisbatch help match"),
    ],
)
def test_wrong_usage_is_named(irisbatch, save, options, message):
    assert message in irisbatch.error("match", save("g.npz", noisy_eyes(2, 2)), *options, status=2)


def test_probes_of_another_shape_are_refused(irisbatch, save):
    probes = save("p.npz", {"codes": np.zeros((1, 2, 3, 41), bool)})
    assert "2x3x41" in irisbatch.error("match", save("g.npz", noisy_eyes(2, 2)), probes)


def test_output_is_whole_or_an_error(irisbatch, save, tmp_path):
    name = save("g.npz", noisy_eyes(20, 2))
    before = (tmp_path / name).read_bytes()
    assert "would replace" in irisbatch.error("match", name, "--matrix", name, status=2)
    assert (tmp_path / name).read_bytes() == before

    done = irisbatch("match", name, "--scores", "/dev/full", "--bob", "b.txt", "--json", status=1)
    assert "No space left" in done.stderr
    assert json.loads(done.stdout)["templates"] == 40
    assert len((tmp_path / "b.txt").read_text().splitlines()) == 40 * 39 // 2

    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [irisbatch.program, "match", name],
        cwd=tmp_path,
        stdout=writer,
        stderr=subprocess.PIPE,
        check=False,
    )
    os.close(writer)
    assert done.returncode == 1 and b"standard output" in done.stderr


def test_a_terminal_shows_progress_and_ctrl_c_stops_the_run(irisbatch, save, tmp_path):
    codes = np.random.default_rng(0).random((200_000, 1, 64)) < 0.5
    screen, terminal = pty.openpty()
    command = [irisbatch.program, "match", save("g.npz", {"codes": codes}), "--scores", "s.csv"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(2)
        assert process.communicate()[0] == b""
    os.close(screen)
    assert process.returncode == 1 and b"pairs/s" in shown
    assert os.listdir(tmp_path) == ["g.npz"]


def test_every_command_has_help_with_examples(irisbatch):
    listing = irisbatch("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    for command in [line.split()[0] for line in listing.splitlines()]:
        assert f"  irisbatch {command}" in irisbatch("help", command).stdout.split("Example")[1]


def test_results_beside_the_templates_can_be_redone(irisbatch, tmp_path):
    for i, code in enumerate(noisy_eyes(2, 2)["codes"]):
        np.save(tmp_path / f"t{i}.npy", code)
    for _ in range(2):
        irisbatch("match", ".", "--scores", "s.csv", "--report", "r.html")
    assert len(rows(tmp_path / "s.csv")) == 7
    assert "would replace" in irisbatch.error("match", ".", "--matrix", "t0.npy", status=2)
