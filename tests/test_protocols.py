"""Pair lists, identification, intervals, the audit and score export, against plain NumPy."""

import csv
import itertools
import re
import subprocess
import sys
from fractions import Fraction
from math import ceil

import numpy as np
import pytest
from conftest import ROOT

SYNTHETIC = ROOT / "data" / "synthetic.npz"
SHAPE = (2, 4, 32)
GRID = 100_000


class Gallery:
    """Random eyes, whose samples are noisy and tilted. Change its arrays, then save it."""

    def __init__(self, eyes, samples, seed=0, noise=0.25):
        random = np.random.default_rng(seed)
        irises = [np.random.default_rng(eye).random(SHAPE) < 0.5 for eye in eyes]
        tilted = [np.roll(i, random.integers(-3, 4), -1) for i in irises for _ in range(samples)]
        self.codes = np.array(tilted) ^ (random.random((len(tilted), *SHAPE)) < noise)
        self.masks = random.random(self.codes.shape) < 0.9
        self.labels = [f"eye{eye}" for eye in eyes for _ in range(samples)]
        self.names = [f"s{seed}_{eye}_{sample}" for eye in eyes for sample in range(samples)]

    def save(self, path, labelled=True):
        labels = {"labels": self.labels} if labelled else {}
        np.savez(path, codes=self.codes, masks=self.masks, names=self.names, **labels)
        return path

    def compare(self, a, other, b):
        """The least distance and its shift, or None for a failed pair."""
        found = []
        for shift in range(-8, 9):
            valid = self.masks[a] & np.roll(other.masks[b], shift, -1)
            differing = (self.codes[a] ^ np.roll(other.codes[b], shift, -1)) & valid
            if valid.sum() >= ceil(valid.size / 10):
                found.append((Fraction(int(differing.sum()), int(valid.sum())), abs(shift), shift))
        return min(found)[::2] if found else None


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def outside_run(result):
    return {key: value for key, value in result.items() if key != "run"}


def step(score):
    return ceil(score * GRID)


def row_step(row):
    return step(Fraction(int(row["differing"]), int(row["valid"])))


@pytest.fixture
def small():
    return Gallery(range(4), 3)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "gallery.npz"


def test_four_eyes_of_three_samples(irisbatch, small, path):
    result = irisbatch.json("match", small.save(path))
    assert result["pairs"] == {"genuine": 12, "impostor": 54, "failed": 0}


def test_a_rolled_template_reports_its_shift(irisbatch, small, path):
    small.codes[1], small.masks[1] = np.roll(small.codes[0], 5, -1), np.roll(small.masks[0], 5, -1)
    result = irisbatch.json("match", small.save(path), "--top", 1, "--audit", 12)
    pair = result["audit"]["worst_genuine"][-1]
    assert (pair["a"], pair["b"], pair["score"]) == (*small.names[:2], 0)
    assert (pair["shift"], pair["degrees"]) == (-5, -56.25)
    first, second = (s["candidates"][0] for s in result["identification"]["searches"][:2])
    assert (first["index"], first["shift"], first["degrees"]) == (1, -5, -56.25)
    assert (second["index"], second["shift"], second["degrees"]) == (0, 5, 56.25)
    assert re.search(r"0.00000 .* -5 +-56.2", irisbatch("match", path, "--audit", 12).stdout)


def test_bits_that_one_plane_masks_do_not_count(irisbatch, small, path):
    small.masks[:2] = True
    small.codes[1] = small.codes[0]
    small.masks[1, 1, :, :10] = False
    small.codes[1, 1, :, :10] ^= True
    irisbatch("match", small.save(path), "--scores", "scores.csv")
    first = rows(path.parent / "scores.csv")[0]
    assert (float(first["score"]), first["shift"], first["valid"]) == (0, "0", str(256 - 40))


def test_a_wholly_masked_template_matches_nobody(irisbatch, small, path):
    small.masks[4] = False
    result = irisbatch.json("match", small.save(path), "--threshold", 1, "--top", 11)
    assert result["pairs"]["failed"] == 11
    errors = result["at_threshold"][0]
    assert (errors["false_matches"], errors["false_non_matches"]) == (54 - 9, 2)
    assert result["audit"]["failed_templates"] == [
        {"name": small.names[4], "eye": "eye1", "index": 4, "valid_bits": 0, "failed_pairs": 11}
    ]
    searches = result["identification"]["searches"]
    assert searches[4]["candidates"] == []
    assert all(c["index"] != 4 for search in searches for c in search["candidates"])
    assert result["identification"]["cmc"][-1] == pytest.approx(11 / 12)


def test_no_genuine_pair_prints_no_eer(irisbatch, path):
    Gallery(range(40), 1).save(path)
    eer = irisbatch.json("match", path)["eer"]
    assert eer["rate"] is None and eer["interval"] is None
    assert "EER" not in irisbatch("match", path).stdout


def test_a_printed_threshold_reproduces_its_counts(irisbatch):
    lines = irisbatch("match", SYNTHETIC).stdout.splitlines()
    printed = [re.split("  +", line)[1:] for line in lines if re.match("EER  |FMR ", line)]
    assert len(printed) == 4
    again = irisbatch.json("match", SYNTHETIC, *(f"--threshold={row[0]}" for row in printed))
    for row, point in zip(printed, again["at_threshold"], strict=True):
        assert row[-2:] == [f"{point['false_matches']:,}", f"{point['false_non_matches']:,}"]


@pytest.mark.parametrize(
    "flags", [["--same-side"], ["--cross-session"], ["--same-side", "--cross-session"]]
)
def test_sides_and_sessions(irisbatch, small, path, flags):
    side, session = (lambda i: "LR"[i // 3 % 2]), (lambda i: i % 3 // 2)
    table = [f"{small.names[i]},{small.labels[i]},{side(i)},{session(i)}" for i in range(12)]
    (path.parent / "labels.csv").write_text("\n".join(["name,eye,side,session", *table]))
    every = list(itertools.combinations(range(12), 2))
    write_list(path.parent / "all.csv", [(small.names[a], small.names[b]) for a, b in every])
    wanted = [
        (small.names[a], small.names[b])
        for a, b in every
        if ("--same-side" not in flags or side(a) == side(b))
        and ("--cross-session" not in flags or session(a) != session(b))
    ]
    for listing in [], ["--pairs", "all.csv"]:
        options = ["--labels", "labels.csv", "--scores", "scores.csv", *flags, *listing]
        result = irisbatch.json("match", small.save(path), *options)
        assert [(row["a"], row["b"]) for row in rows(path.parent / "scores.csv")] == wanted
        assert result["pairs"]["genuine"] + result["pairs"]["impostor"] == len(wanted)


def test_a_restriction_needs_its_column(irisbatch, small, path):
    assert "'side' column" in irisbatch.error("match", small.save(path), "--same-side")
    assert "'session' column" in irisbatch.error("match", path, "--cross-session")


def write_list(path, pairs, header="a,b"):
    path.write_text("\n".join([header, *(f"{a},{b}" for a, b in pairs)]) + "\n")
    return path


def test_a_list_counts_each_pair_once(irisbatch, path):
    gallery = Gallery(range(15), 4)
    listed = np.random.default_rng(1).integers(0, 60, (400, 2))
    write_list(path.parent / "list.csv", [(gallery.names[a], gallery.names[b]) for a, b in listed])
    options = ["--pairs", "list.csv", "--scores", "scores.csv", "--matrix", "matrix.npy"]
    done = irisbatch("match", gallery.save(path), *options)
    wanted = sorted({(min(pair), max(pair)) for pair in listed.tolist() if pair[0] != pair[1]})
    assert f"comparing {len(wanted)} of the 400" in done.stderr
    matrix = np.full((60, 60), np.nan, np.float32)
    for (a, b), row in zip(wanted, rows(path.parent / "scores.csv"), strict=True):
        score, shift = gallery.compare(a, gallery, b)
        assert (row["a"], row["b"]) == (gallery.names[a], gallery.names[b])
        assert Fraction(int(row["differing"]), int(row["valid"])) == score
        assert int(row["shift"]) == shift
        matrix[a, b] = matrix[b, a] = score
    np.testing.assert_array_equal(np.load(path.parent / "matrix.npy"), matrix)


def test_a_list_of_all_pairs_is_the_whole_run(irisbatch, path):
    gallery = Gallery(range(30), 3)
    gallery.names[:2] = ["=1+1", 'x, "y"']
    options = ["--top", 3, "--resamples", 0, "--comparator", "daugman", "--comparator", "ssf"]
    whole = irisbatch.json("match", gallery.save(path), *options, "--scores", "scores.csv")
    listed = irisbatch.json("match", path, *options, "--pairs", "scores.csv")
    assert listed["settings"]["listed_pairs"] and not whole["settings"]["listed_pairs"]
    listed["settings"]["listed_pairs"] = False
    assert outside_run(listed) == outside_run(whole)


def test_a_list_may_put_the_probe_second(irisbatch, small, path):
    probes = Gallery(range(2), 1, seed=1)
    pairs = [(small.names[5], probes.names[1] + ".png"), (probes.names[0], small.names[7])]
    write_list(path.parent / "list.csv", pairs, "Image 1,Image 2")
    options = ["--pairs", "list.csv", "--scores", "scores.csv"]
    irisbatch("match", small.save(path), probes.save(path.parent / "probes.npz"), *options)
    assert [(row["a"], row["b"], row["genuine"]) for row in rows(path.parent / "scores.csv")] == [
        (probes.names[0], small.names[7], "0"),
        (probes.names[1], small.names[5], "1"),
    ]


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_list_needs_no_header(irisbatch, small, path, separator):
    lines = [separator.join(small.names[i : i + 2]) for i in range(3)]
    (path.parent / "list.txt").write_text("\r\n".join(lines))
    result = irisbatch.json("match", small.save(path), "--pairs", "list.txt")
    assert result["pairs"] == {"genuine": 2, "impostor": 1, "failed": 0}


def test_faulty_lists(irisbatch, small, path):
    small.save(path)
    listing = write_list(path.parent / "list.csv", [small.names[:2], (small.names[0], "nobody")])
    command = ["match", path, "--pairs", listing]
    assert "list.csv: row 3: 'nobody' is not in the gallery" in irisbatch.error(*command)
    assert irisbatch.json(*command, "--skip-unknown")["pairs"]["genuine"] == 1
    assert "list.csv" in irisbatch.error(*command, "--scores", listing, status=2)
    for pairs, message in [
        ([], "lists no pair"),
        ([(small.names[0], "")], "row 2 has one name"),
        ([(small.names[0],) * 2], "none of the 1 listed pairs"),
    ]:
        write_list(listing, pairs)
        assert message in irisbatch.error(*command)
    write_list(listing, [small.names[:2]], header="left,right")
    assert "a header should read 'a,b'" in irisbatch.error(*command)


def search(probes, probe, gallery):
    """(step, genuine, index) of every template that has a score, in the candidates' order."""
    scores = {
        b: probes.compare(probe, gallery, b)
        for b in range(len(gallery.names))
        if probes is not gallery or b != probe
    }
    label = probes.labels[probe]
    return sorted((step(s[0]), gallery.labels[b] == label, b) for b, s in scores.items() if s)


@pytest.mark.parametrize("probe_eyes", [None, range(16), range(8, 40)])
def test_identification(irisbatch, path, probe_eyes):
    top = 4
    gallery = probes = Gallery(range(16), 3, noise=0.28)
    files = [gallery.save(path)]
    if probe_eyes:
        probes = Gallery(probe_eyes, 2, seed=1, noise=0.28)
        files.append(probes.save(path.parent / "probes.npz"))
    options = ["--top", top, "--fpir", 0.25, "--fpir", 0.01, "--candidates", "candidates.csv"]
    found = irisbatch.json("match", *files, *options)["identification"]
    searches = [search(probes, probe, gallery) for probe in range(len(probes.names))]
    listed = [[c["index"] for c in s["candidates"]] for s in found["searches"]]
    assert listed == [[b for _, _, b in s[:top]] for s in searches]
    in_file = [row["candidate"] for row in rows(path.parent / "candidates.csv")]
    assert in_file == [gallery.names[b] for indices in listed for b in indices]

    mated = [s for s in searches if any(genuine for _, genuine, _ in s)]
    ranks = np.array([1 + [genuine for _, genuine, _ in s].index(True) for s in mated])
    assert found["cmc"] == pytest.approx([np.mean(ranks <= k + 1) for k in range(top)])
    assert 0 < found["cmc"][0] < found["cmc"][-1]

    strangers = [s for s in searches if s not in mated]
    assert found["mates_withheld"] == (not strangers)
    nearest = sorted(min(at for at, genuine, _ in s if not genuine) for s in strangers or searches)
    threshold = nearest[len(nearest) // 4] - 1
    hits = sum(r <= top and s[r - 1][0] <= threshold for s, r in zip(mated, ranks, strict=True))
    point, too_rare = found["at_fpir"]
    assert round(point["threshold"] * GRID) == threshold
    assert point["fpir"] == pytest.approx(np.mean(np.array(nearest) <= threshold))
    assert point["fnir"] == pytest.approx(1 - hits / len(mated))
    assert too_rare["fnir"] is None


def test_without_labels_there_are_candidates_but_no_rates(irisbatch, small, path):
    result = irisbatch.json("match", small.save(path, labelled=False), "--top", 500)
    found = result["identification"]
    assert len(found["searches"][0]["candidates"]) == 11
    assert found["cmc"][0] is None and found["at_fpir"][0]["fpir"] is None
    assert "Closest pairs" in irisbatch("match", path).stdout
    assert "--labels" in irisbatch.error("match", path, "--bob", "bob.txt")
    assert not (path.parent / "bob.txt").exists()


def test_the_audit_lists_the_extremes(irisbatch, tmp_path):
    audit = irisbatch.json("match", SYNTHETIC, "--audit", 25, "--scores", "scores.csv")["audit"]
    scores = rows(tmp_path / "scores.csv")
    for key, genuine, sign in ("closest_impostors", "0", 1), ("worst_genuine", "1", -1):
        kind = [row for row in scores if row["genuine"] == genuine]
        wanted = sorted(kind, key=lambda row, sign=sign: sign * row_step(row))[:25]
        assert [(p["a"], p["b"], str(p["shift"])) for p in audit[key]] == [
            (row["a"], row["b"], row["shift"]) for row in wanted
        ]


def test_the_audit_finds_duplicates(irisbatch, small, path):
    for copy, original in (1, 0), (9, 4), (11, 4):
        small.masks[copy] = small.masks[original]
        small.codes[copy] = small.codes[original] ^ ~small.masks[original]
    small.codes[7] = small.codes[6]  # under another mask
    audit = irisbatch.json("match", small.save(path))["audit"]
    groups = [
        ([t["index"] for t in g["templates"]], g["labels_differ"]) for g in audit["identical"]
    ]
    assert groups == [([4, 9, 11], True), ([0, 1], False)]
    assert re.search(r"1 .* eye1 +differ", irisbatch("match", path).stdout)

    probes = Gallery(range(2), 1, seed=1)
    probes.codes[1], probes.masks[1] = small.codes[3], small.masks[3]
    audit = irisbatch.json("match", path, probes.save(path.parent / "probes.npz"))["audit"]
    leak = [(t["index"], t["is_probe"]) for t in audit["identical"][-1]["templates"]]
    assert leak == [(3, False), (1, True)]


def test_names_stay_text(irisbatch, small, path):
    small.names[:4] = ["=cmd()", "\x1b[2J", 'a,"b"\nc', "é\u202e"]
    options = ["--top", 2, "--candidates", "candidates.csv"]
    searches = irisbatch.json("match", small.save(path), *options)["identification"]["searches"]
    assert [s["probe"] for s in searches] == small.names
    written = [row["probe"] for row in rows(path.parent / "candidates.csv")]
    assert written[:8:2] == ["'=cmd()", *small.names[1:4]]
    text = irisbatch("match", path, *options, "--audit", 60).stdout
    assert "\x1b" not in text and "\u202e" not in text and 'a,"b"\\u000ac' in text


def test_intervals_are_seeded_and_paired(irisbatch):
    command = [
        "match",
        SYNTHETIC,
        "--shifts",
        3,
        "--comparator",
        "minhd",
        "--comparator",
        "daugman",
    ]
    result, reseeded = irisbatch.json(*command), irisbatch.json(*command, "--seed", 1)
    low, high = result["eer"]["interval"]
    assert 0 < low < result["eer"]["rate"] < high
    assert reseeded["eer"]["interval"] != [low, high]
    assert reseeded["eer"]["interval"] == pytest.approx([low, high], rel=0.1)
    other = result["comparators"]["daugman"]
    difference = other["difference"]["eer"]
    assert difference["value"] == pytest.approx(other["eer"]["rate"] - result["eer"]["rate"])
    assert np.ptp(difference["interval"]) < (high - low) * 0.6
    assert irisbatch.json(*command, "--resamples", 0)["eer"]["interval"] is None


def test_errors_of_one_eye_count_for_less(irisbatch, path):
    """Fifteen false non-matches either way: of one eye, or one each of fifteen eyes."""

    def interval(spoil):
        gallery = Gallery(range(40), 6, noise=0)
        gallery.masks[:] = True
        gallery.codes[:] = gallery.codes[::6].repeat(6, axis=0)
        spoil(gallery.codes)
        point = irisbatch.json("match", gallery.save(path), "--threshold", 0.2)["at_threshold"][0]
        assert point["false_non_matches"] == 15
        return point["fnmr_interval"]

    def one_eye(codes):
        codes[:6] = np.random.default_rng(0).random(codes[:6].shape) < 0.5

    def many_eyes(codes):
        codes[0:90:6, 0, 0] ^= True
        codes[1:90:6, 1, 0] ^= True

    clumped, spread = interval(one_eye), interval(many_eyes)
    assert clumped[0] < spread[0] / 4 and clumped[1] > spread[1] * 1.5


def test_no_error_is_not_certainty(irisbatch, path):
    eer = irisbatch.json("match", Gallery(range(50), 4, noise=0.02).save(path))["eer"]
    assert eer["rate"] == eer["interval"][0] == 0
    assert 3 / 300 < eer["interval"][1] < 3 / 50


@pytest.mark.parametrize("listed", [False, True])
def test_every_way_of_running_agrees(irisbatch, tmp_path, listed):
    command = ["match", SYNTHETIC, "--top", 3, "--comparator", "minhd", "--comparator", "ssf"]
    if listed:
        names = np.load(SYNTHETIC)["names"][np.random.default_rng(0).integers(0, 500, (900, 2))]
        command += ["--pairs", write_list(tmp_path / "list.csv", names)]
    ways = [["--threads", 1], ["--threads", 5]]
    if "opencl:0" in irisbatch("devices").stdout:
        ways.append(["--device", "opencl:0"])
    env = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}
    first, *others = (outside_run(irisbatch.json(*command, *way, env=env)) for way in ways)
    assert all(other == first for other in others)


@pytest.fixture
def exported(irisbatch, path):
    gallery = Gallery(range(40), 4, noise=0.29)
    gallery.masks[7] = False
    return irisbatch.json("match", gallery.save(path), "--pyeer", "s", "--bob", "bob.txt")


def test_exported_scores_are_similarities(exported, tmp_path):
    label, score = np.loadtxt(tmp_path / "bob.txt").T
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "s_genuine.txt"), score[label == 1])
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "s_impostor.txt"), score[label == -1])
    for point in exported["eer"], *exported["at_fmr"][:2]:
        assert np.sum(score[label == -1] >= -point["threshold"]) == point["false_matches"]
        assert np.sum(score[label == 1] < -point["threshold"]) == point["false_non_matches"]


def test_pyeer_gets_our_eer(exported, tmp_path):
    pytest.importorskip("pyeer")
    script = "from pyeer.eer_info import get_eer_info_cmd; get_eer_info_cmd()"
    options = ["-p", ".", "-g", "s_genuine.txt", "-i", "s_impostor.txt", "-e", "ours", "-np"]
    subprocess.run([sys.executable, "-c", script, *options], cwd=tmp_path, check=True)
    with open(tmp_path / "pyeer_report.csv", newline="") as file:
        table = list(csv.reader(file))
    at = next(i for i, row in enumerate(table) if "EER" in row)
    theirs = dict(zip(table[at], table[at + 1], strict=True))
    assert 0.05 < exported["eer"]["rate"] < 0.4
    assert float(theirs["EER"]) == pytest.approx(exported["eer"]["rate"], abs=1e-12)


def test_a_lower_limit_has_no_meaningless_digits(irisbatch):
    irisbatch("synth", "--eyes", 100, "--samples", 4, "--out", "g.npz")
    points = irisbatch.json("match", "g.npz", "--comparator", "learned")["at_fmr"]
    limits = [point["fnmr_interval"][0] / point["fnmr"] for point in points]
    assert min(limits) == 0 and all(limit == 0 or limit >= 0.01 for limit in limits)
