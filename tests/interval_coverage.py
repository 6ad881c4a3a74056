"""How often the 95% intervals hold the true rates, and how wide they are, by simulation.

    PYTHONPATH=build/python python3 tests/interval_coverage.py [GALLERIES]

Each design draws 300 synthetic galleries in which 1% of the captures are pure noise. The true rates
are those of all the galleries' pairs together. The exit status is 1 if a coverage is under 93%.
"""

import sys

import irisbatch
import numpy as np

THRESHOLD, TARGET, NOISE = 0.39, 0.001, 0.01
# Each part of a design is so many eyes, with so many templates and probes each.
DESIGNS = {
    "100 eyes x 4": [(100, 4, 0)],
    "100 enrolled, 20 probes each": [(100, 1, 20)],
    "5 eyes x 30 beside 500 x 2": [(5, 30, 0), (500, 2, 0)],
}


def draw(design, seed):
    """The codes, masks and labels of the gallery, and of the probes if there are any."""
    rng = np.random.default_rng(seed)
    sets = [], []
    for part, (eyes, templates, probes) in enumerate(design):
        samples = templates + probes
        drawn = irisbatch.synth(eyes=eyes, samples=samples, seed=2 * seed + part, threads=1)
        codes, masks = drawn.codes.copy(), drawn.masks
        noisy = rng.random(len(codes)) < NOISE
        codes[noisy] = rng.random(codes[noisy].shape) < 0.5
        labels = np.arange(len(codes)) // samples + 1000 * part
        enrolled = np.arange(len(codes)) % samples < templates
        for kept, rows in zip(sets, (enrolled, ~enrolled), strict=True):
            if rows.any():
                kept.append((codes[rows], masks[rows], labels[rows]))
    return [[np.concatenate(arrays) for arrays in zip(*kept, strict=True)] for kept in sets if kept]


def simulate(design, galleries):
    """{figure: (true rate, share covered, mean width, width of the middle 95% of estimates)}"""
    results, fnmr, fmr = [], 0, 0
    for seed in range(galleries):
        sets = (irisbatch.Gallery(*arrays) for arrays in draw(design, seed))
        result = irisbatch.match(*sets, threshold=THRESHOLD, seed=seed, device="cpu", threads=1)
        results.append(result.to_dict())
        curves = result.curves()
        fnmr, fmr = fnmr + curves.fnmr / galleries, fmr + curves.fmr / galleries
    crossing, given = np.argmax(fmr >= fnmr), round(THRESHOLD * 100_000)
    at_target = [next(p for p in r["at_fmr"] if p["target"] == TARGET) for r in results]
    at_threshold = [r["at_threshold"][0] for r in results]
    figures = {
        "EER": (fnmr[crossing], [r["eer"] for r in results], "rate", "interval"),
        "FNMR at FMR 0.1%": (fnmr[fmr <= TARGET][-1], at_target, "fnmr", "fnmr_interval"),
        f"FNMR at {THRESHOLD}": (fnmr[given], at_threshold, "fnmr", "fnmr_interval"),
        f"FMR at {THRESHOLD}": (fmr[given], at_threshold, "fmr", "fmr_interval"),
    }
    return {name: judge(*figure) for name, figure in figures.items()}


def judge(truth, points, rate, interval):
    low, high = np.transpose([point[interval] for point in points])
    spread = np.ptp(np.percentile([point[rate] for point in points], [2.5, 97.5]))
    return truth, np.mean((low <= truth) & (truth <= high)), np.mean(high - low), spread


def main(galleries=300):
    least = 1
    for name, design in DESIGNS.items():
        print(f"{name:30} {'true':>8} {'covered':>8} {'width':>8} {'spread':>8}")
        for figure, (truth, covered, width, spread) in simulate(design, int(galleries)).items():
            print(f"  {figure:28} {truth:8.4%} {covered:8.1%} {width:8.4%} {spread:8.4%}")
            least = min(least, covered)
    return least < 0.93


if __name__ == "__main__":
    sys.exit(int(main(*sys.argv[1:])))
