"""`evaluate`, `--fmr` and `--table`, against plain NumPy."""

import csv
import os
import subprocess
from fractions import Fraction

import numpy as np
import pytest
from conftest import ROOT

SYNTHETIC = ROOT / "data/synthetic.npz"
EYES = np.arange(90) // 3
NAMES = np.array([f"t{i}" for i in range(90)])
A, B = np.triu_indices(90, 1)
GENUINE = EYES[A] == EYES[B]


def distances(seed=0, gap=3):
    return np.random.default_rng(seed).normal(size=len(A)) - gap * GENUINE


def write(path, header, *columns, delimiter=","):
    with open(path, "w", newline="") as file:
        rows = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
        csv.writer(file, delimiter=delimiter).writerows([*([header] if header else []), *rows])


@pytest.fixture(autouse=True)
def labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("labels.csv", ["name", "eye"], NAMES, [f"eye{eye}" for eye in EYES])


def check_exact(system, scores, genuine, sign=1):
    """Every point is true at its own threshold, and is the best of all thresholds."""
    mates, others = np.sort(sign * scores[genuine]), np.sort(sign * scores[~genuine])

    def errors(thresholds):
        matched = [np.searchsorted(kind, thresholds, "right") for kind in (others, mates)]
        return matched[0], len(mates) - matched[1]

    every = np.append(-np.inf, np.unique(sign * scores[~np.isnan(scores)]))
    false_matches, false_non_matches = errors(every)
    best = [np.argmin(abs(false_matches * len(mates) - false_non_matches * len(others)))]
    points = [system["eer"]]
    for point in system["at_fmr"]:
        allowed = int(Fraction(str(point["target"])) * len(others))
        assert (point["threshold"] is None) == (allowed < 3)
        if allowed >= 3:
            points.append(point)
            best.append(np.flatnonzero(false_matches <= allowed)[-1])
    counts = [(p["false_matches"], p["false_non_matches"]) for p in points]
    assert counts == [(false_matches[i], false_non_matches[i]) for i in best]
    for point in points + system["at_threshold"]:
        wanted = errors(sign * point["threshold"])
        assert (point["false_matches"], point["false_non_matches"]) == wanted
        assert (point["fmr"], point["fnmr"]) == pytest.approx(
            np.divide(wanted, [len(others), len(mates)])
        )
    assert system["pairs"] == {
        "genuine": len(mates),
        "impostor": len(others),
        "failed": np.isnan(scores).sum(),
    }
    assert system["genuine"]["mean"] == pytest.approx(np.nanmean(scores[genuine]))
    spread = np.sqrt((np.nanvar(mates) + np.nanvar(others)) / 2)
    assert system["d_prime"] == pytest.approx((np.nanmean(others) - np.nanmean(mates)) / spread)


SCALES = {
    "plain": lambda d: d,
    "tied": np.round,
    "three values": lambda d: np.clip(np.round(d / 2), -1, 1),
    "heavy tails": lambda d: np.sinh(6 * d),
    "crowded": lambda d: 1 + d * 1e-9,
    "separate": lambda d: d - 50 * GENUINE,
    "failed pairs": lambda d: np.where(np.arange(len(d)) % 11 == 0, np.nan, d),
}


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("sign", [1, -1])
def test_rates_are_exact_on_any_scale(irisbatch, scale, sign):
    scores = sign * np.array([float(f"{d:.14g}") for d in SCALES[scale](distances())])
    write("s.csv", ["a", "b", "score"], NAMES[A], NAMES[B], scores)
    options = ["--similarity", "s"] if sign < 0 else []
    options += [f"--threshold={t}" for t in (-1e99, -1, 0, 1, 1e99)]
    options += [f"--fmr={target}" for target in (0.3, 0.02, 0.001, 0.0001, 1)]
    outputs = "--report", "r.html", "--plots", "plots"
    result = irisbatch.json("evaluate", "s.csv", "--labels", "labels.csv", *options, *outputs)
    check_exact(result["systems"]["s"], scores, GENUINE, sign)
    low, high = result["systems"]["s"]["eer"]["interval"]
    assert low <= result["systems"]["s"]["eer"]["rate"] < high
    assert "FMR of 0.0001" in " ".join(result["advice"])


def test_every_form_of_the_same_scores_agrees(irisbatch):
    scores = distances().round(6)
    matrix = np.zeros((90, 90))
    matrix[A, B] = scores
    np.save("upper.npy", matrix)
    np.save("lower.npy", matrix.T)
    np.save("whole.npy", matrix + matrix.T)
    write("table.csv", ["Score", "x", "B", "A"], scores, A, NAMES[B], NAMES[A])
    commas = np.char.replace(scores.astype(str), ".", ",")
    write("excel.csv", ["\ufeffa", "b", "score"], NAMES[A], NAMES[B], commas, delimiter=";")
    own = np.append(NAMES[A], NAMES), np.append(NAMES[B], NAMES), np.append(scores, [-99] * 90)
    write("self.tsv", None, *own, delimiter="\t")
    write("bob2.txt", None, 2 * GENUINE - 1, scores, delimiter=" ")
    write("bob4.txt", None, EYES[B], EYES[A], NAMES[A], scores, delimiter=" ")
    write("bob5.txt", None, EYES[B], NAMES[B], EYES[A], NAMES[A], scores, delimiter=" ")
    write("bob.csv", ["probe_subject_id", "bio_ref_subject_id", "score"], EYES[A], EYES[B], scores)
    write("pyeer_genuine.txt", None, NAMES[A][GENUINE], scores[GENUINE], delimiter=" ")
    np.savetxt("pyeer_impostor.txt", scores[~GENUINE])
    sources = sorted(set(os.listdir()) - {"labels.csv", "pyeer_impostor.txt"}, reverse=True)
    systems = irisbatch.json("evaluate", *sources, "--labels", "labels.csv")["systems"]
    assert len(systems) == 11 and systems["self"]["self_pairs"] == 90
    for name, system in systems.items():
        check_exact(system, scores, GENUINE)
        assert (system["eer"]["interval"] is None) == (name in ("bob2", "pyeer"))
        assert system["same_pairs"] is (None if name.startswith(("bob", "pyeer")) else True)
    assert systems["table"]["eer"]["interval"] == systems["whole"]["eer"]["interval"]


def test_a_gallery_agrees_with_match_and_with_its_own_score_files(irisbatch):
    files = "--scores", "table.csv", "--matrix", "matrix.npy"
    match = irisbatch.json("match", SYNTHETIC, *files, "--fmr", "0.05%")
    result = irisbatch.json("evaluate", f"g={SYNTHETIC}", "table.csv", "matrix.npy", "--fmr=0.0005")
    assert result["advice"] == [] and [point["target"] for point in match["at_fmr"]] == [0.0005]
    del match["run"]
    assert result["systems"].pop("g") == match | {"same_pairs": True}
    for system in result["systems"].values():
        assert system["same_pairs"] and system["difference"]["from"] == "g"
        for rate in "fnmr", "false_matches", "fnmr_interval", "fmr_interval":
            assert system["at_fmr"][0][rate] == pytest.approx(match["at_fmr"][0][rate], rel=0.2)


def test_a_comparator_that_is_given_twice_counts_once(irisbatch):
    command = "evaluate", SYNTHETIC, "--resamples", 0, "--comparator", "ssf"
    irisbatch(*command, "--table", "once.csv")
    irisbatch(*command, "--comparator", "ssf", "--table", "twice.csv")
    assert (irisbatch.folder / "twice.csv").read_text() == (
        irisbatch.folder / "once.csv"
    ).read_text()


def test_differences_are_paired_by_eye_whatever_the_order(irb):
    gallery = irb.synth(eyes=150, samples=3)
    order = np.random.default_rng(0).permutation(450)
    codes, masks, eyes, names = (
        np.asarray(getattr(gallery, key))[order] for key in ("codes", "masks", "labels", "names")
    )
    systems = {
        "first": gallery,
        "shuffled": irb.Gallery(codes, masks, eyes, names=names),
        "fewer": irb.Gallery(codes[9:], masks[9:], eyes[9:], names=names[9:]),
        "strangers": irb.synth(eyes=150, samples=3, seed=1),
    }
    comparison = irb.evaluate(systems, shifts=1)
    found = comparison.systems
    assert [system["same_pairs"] for system in found.values()] == [True, True, False, False]
    own, paired = (
        found["first"]["eer"]["interval"],
        found["shuffled"]["difference"]["eer"]["interval"],
    )
    assert paired[0] < 0 < paired[1] and np.ptp(paired) < np.ptp(own) / 3
    assert found["strangers"]["difference"]["eer"] == {"value": None, "interval": None}
    advice = " ".join(comparison.to_dict()["advice"])
    assert "fewer was not run on the same pairs" in advice and "strangers shares no eyes" in advice


def test_a_genuine_column_gives_the_eyes(irisbatch):
    for name, gap in ("good", 4), ("poor", 1.5):
        write(
            f"{name}.csv",
            ["a", "b", "genuine", "score"],
            NAMES[A],
            NAMES[B],
            GENUINE,
            distances(gap=gap),
        )
    poor = irisbatch.json("evaluate", "good.csv", "poor.csv")["systems"]["poor"]
    assert poor["eyes"] == 30 and poor["difference"]["eer"]["interval"][0] > 0


def test_more_scores_than_are_sorted_in_memory(irb):
    eyes = np.arange(1050) // 3
    same = eyes[:, None] == eyes
    matrix = (np.random.default_rng(0).normal(size=same.shape) + 4 * same).astype(np.float32)
    system = irb.evaluate({"m": matrix}, labels=eyes, similarity="m").systems["m"]
    apart = ~np.eye(1050, dtype=bool)
    check_exact(system, matrix[apart].astype(float), same[apart], -1)
    assert "both orders" in system["advice"][0]


@pytest.mark.parametrize(
    "text, options, words",
    [
        ("a,b,score\nt0,t1,0.1\nt0,nobody,0.5\n", ["--labels=labels.csv"], "nobody"),
        ("a,b,score\nt0,t1,0.1\nt0,t5,0.5\n", [], "give --labels"),
        ("a,b,genuine,score\nt0,t5,1,0.1\n", ["--labels=labels.csv"], "'eye0' and 'eye1'"),
        ("a,b,genuine,score\nt0,t1,1,0.1\n\nt0,t5,0,high\n", [], "row 4 has 'high'"),
        ("a,b,genuine,score\nt0,t1,1,0.1\nt0,t5,0\n", [], "row 3 has 3 cells"),
        ("a,b,genuine,score\nt0,t1,2,0.1\n", [], "row 2 has '2'"),
        ("a,b,genuine,score\nt0,t1,1,-inf\n", [], "a score of -inf"),
        ("a,b,genuine,score\nt0,t1,1,0.1\n", [], "no score of an impostor"),
        ("a,b,genuine,score\nt0,t1,1,0.9\nt0,t5,0,0.1\nt0,t6,0,0.2\n", [], "add --similarity s"),
        ("1 0.1\n-1 0.8\n-1 0.9\n", ["--similarity=s"], "leave out --similarity s"),
        ("first,second,result\nx,y,1\n", [], "should name the columns"),
        ("", [], "should name the columns"),
    ],
)
def test_bad_scores_are_refused(irisbatch, tmp_path, text, options, words):
    (tmp_path / "s.csv").write_text(text)
    message = irisbatch.error("evaluate", "s.csv", *options)
    assert "s.csv" in message and words in message


def test_misfitting_matrices_and_options_are_refused(irisbatch):
    np.save("m.npy", np.ones((5, 5)))
    assert "5 rows, but labels.csv has 90" in irisbatch.error(
        "evaluate", "m.npy", "--labels=labels.csv"
    )
    for words, options in {
        "two systems are called": ["m.npy", "m.npy"],
        "must name one of": ["m.npy", "--similarity=n"],
        "is a gallery": [SYNTHETIC, "--similarity=synthetic"],
        "are for galleries": ["m.npy", "--shifts=3"],
        "training on the spot": [SYNTHETIC, "--train-eyes=3"],
        "would replace": ["labels.csv", "--table=labels.csv"],
    }.items():
        assert words in irisbatch.error("evaluate", *options, status=2)


def test_the_csv_table_has_the_figures_of_the_json(irisbatch):
    options = "--comparator=minhd", "--comparator=ssf", "--threshold=0.3", "--table=t.csv"
    result = irisbatch.json("match", SYNTHETIC, *options)["comparators"]
    with open("t.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    points = [
        (name, p)
        for name, r in result.items()
        for p in (r["eer"], *r["at_fmr"], *r["at_threshold"])
    ]
    for row, (name, point) in zip(rows, points, strict=True):
        assert (row["system"], float(row["eer"])) == (name, result[name]["eer"]["rate"])
        for key in "threshold", "fmr", "fnmr", "false_matches", "false_non_matches":
            assert float(row[key]) == point[key]
        assert [float(row["fmr_low"]), float(row["fmr_high"])] == point["fmr_interval"]


def test_the_latex_table_compiles_and_names_stay_text(irisbatch, tmp_path):
    names = ["[1] 50% & #2", "*\\input{x}", "$a^b$<|>~", "--dash"]
    sources = [f"{name}={SYNTHETIC}" for name in names]
    irisbatch("evaluate", "--table=t.tex", "--", *sources)
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{t}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper"],
        check=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], text=True)
    for words in "[1] 50% & #2", "*\\input{x}", "b$<|>", "--dash", "0.200%", "99.600%", "373":
        assert words in text
    assert "Overfull" not in (tmp_path / "paper.log").read_text()
