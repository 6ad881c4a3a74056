"""The comparators and their training in float64, straight from docs/comparators.md."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Floats = NDArray[np.float64]
FEATURES = ["least", "greatest", "mean", "spread", "at_limit", "gaussfit"]


@dataclass
class Gallery:
    codes: NDArray[np.bool_]  # [templates, planes, rings, angles]
    masks: NDArray[np.bool_]
    labels: NDArray[np.str_]

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Gallery":
        return Gallery(self.codes[chosen], self.masks[chosen], self.labels[chosen])

    def save(self, path: object) -> None:
        np.savez(path, codes=self.codes, masks=self.masks, labels=self.labels)


def load_packed(path: object) -> Gallery:
    with np.load(path) as file:
        bits = [np.unpackbits(file[key], -1, int(file["angles"])) > 0 for key in ("codes", "masks")]
        return Gallery(*bits, file["labels"])


def correlate(rings: Floats, shifts: NDArray[np.int_], kept: Floats | int = 1) -> Floats:
    """[a, b, s]: the sum of rings[a] * numpy.roll(rings[b] * kept, s, -1), for whole numbers."""
    spectra = np.fft.rfft(rings)
    conjugates = np.fft.rfft(rings * kept).conj()
    products = (np.einsum("rf,brf->bf", a, conjugates) for a in spectra)
    return np.rint([np.fft.irfft(product, rings.shape[-1])[:, shifts] for product in products])


class Pairs:
    """Every pair of a gallery, in order. `hd` is [pairs, 2K + 1], NaN at an ineligible shift. The
    other arrays leave out the pairs that `scored` marks as failed."""

    def __init__(self, gallery: Gallery, shifts: int, min_bits: int, whole: bool = False) -> None:
        count, _, _, angles = gallery.codes.shape
        signs = np.where(gallery.codes, 1.0, -1.0) * gallery.masks
        rings = signs.swapaxes(1, 2).reshape((count, 1, -1) if whole else (count, -1, angles))
        a, b = np.triu_indices(count, 1)
        self.shifts = np.arange(-shifts, shifts + 1)
        agreement, valid = (correlate(x, self.shifts)[a, b] for x in (rings, abs(rings)))
        hd = np.where(valid >= min_bits, (valid - agreement) / 2 / valid.clip(1), np.nan)

        self.scored = ~np.isnan(hd).all(1)
        self.all_genuine = gallery.labels[a] == gallery.labels[b]
        self.genuine = self.all_genuine[self.scored]
        self.hd, self.valid = hd[self.scored], valid[self.scored]
        high = 1.0 * (np.arange(rings.shape[-1]) % angles >= angles // 2)
        self.high_agreement, self.high_valid = (
            correlate(x, self.shifts, high)[a, b][self.scored] for x in (rings, abs(rings))
        )
        preferred = np.lexsort((self.shifts, abs(self.shifts)))
        self.best = self.shifts[preferred][np.nanargmin(self.hd[:, preferred], 1)]
        self.offsets = self.shifts - self.best[:, None]
        self.least, self.greatest = np.nanmin(self.hd, 1), np.nanmax(self.hd, 1)

    def residuals(self, model: dict) -> Floats:
        misses = 1 - self.hd - gaussian(self.offsets, model["baseline"], model["sigma"])
        return np.nanmean(misses**2, 1) * len(self.shifts)

    def gaussfit(self, model: dict) -> Floats:
        low, high = model["residual_min"], model["residual_max"]
        return ((self.residuals(model) - low) / (high - low)).clip(0, 1)

    def features(self, model: dict) -> Floats:
        mean = np.nanmean(self.hd, 1)
        spread = np.nanmean(abs(self.hd - mean[:, None]), 1)
        at_limit = abs(self.best) == self.shifts[-1]
        return np.c_[self.least, self.greatest, mean, spread, at_limit, self.gaussfit(model)]

    def open_iris(self) -> Floats:
        def normalised(d: Floats, m: Floats) -> Floats:
            return (0.45 - (0.45 - d / m.clip(1)) * (0.00005 * m + 0.5)).clip(0)

        d, m = self.hd * self.valid, self.valid
        d1, m1 = (self.high_valid - self.high_agreement) / 2, self.high_valid
        d0, m0 = d - d1, m - m1
        halves = (m0 * normalised(2 * d0, 2 * m0) + m1 * normalised(2 * d1, 2 * m1)) / m.clip(1)
        scores = (normalised(2 * d, 2 * m) + np.where(m1 > 0, halves, 0.45)) / 2
        return np.nanmin(scores, 1).clip(0, 1)

    def scores(self, model: dict, typical_bits: float) -> dict[str, Floats]:
        weights = [model["learned"][name] for name in FEATURES]
        log_odds = model["learned"]["bias"] + self.features(model) @ weights
        daugman = 0.5 - (0.5 - self.hd) * np.sqrt(self.valid / typical_bits)
        linear = 0.45 - (0.45 - self.hd) * (0.00005 * self.valid + 0.5)
        return {
            "minhd": self.least,
            "gaussfit": self.gaussfit(model),
            "minhd+gaussfit": (self.least + self.gaussfit(model)) / 2,
            "learned": (0.5 + log_odds / 64).clip(0, 1),
            "ssf": (self.least + 1 - self.greatest) / 2,
            "daugman": np.nanmin(daugman, 1).clip(0, 1),
            "open-iris-linear": np.nanmin(linear, 1).clip(0, 1),
            "open-iris": self.open_iris(),
        }


def gaussian(offsets: Floats, baseline: float, sigma: float) -> Floats:
    return baseline + np.exp(-(offsets**2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))


def fit_baseline(pairs: Pairs) -> float:
    thresholds = np.arange(100_001) / 100_000
    false_matches = np.searchsorted(np.sort(pairs.least[~pairs.genuine]), thresholds, "right")
    return 1 - thresholds[false_matches * 1000 <= (~pairs.all_genuine).sum()].max()


def genuine_profile(pairs: Pairs) -> Floats:
    usable = pairs.genuine[:, None] & ~np.isnan(pairs.hd)
    groups = [1 - pairs.hd[usable & (pairs.offsets == offset)] for offset in pairs.shifts]
    return np.array([group.mean() if len(group) else np.nan for group in groups])


def fit_sigma(offsets: Floats, profile: Floats, baseline: float) -> float:
    def error(sigma: float) -> float:
        return np.nansum((profile - gaussian(offsets, baseline, sigma)) ** 2)

    grid = np.geomspace(0.01, 10_000, 1500)
    e = np.array([error(sigma) for sigma in grid])
    minima = [i for i in range(1, len(grid) - 1) if e[i - 1] > e[i] <= e[i + 1]]
    if not minima:
        return 10_000
    i = min(minima, key=e.__getitem__)
    return optimize.fminbound(error, grid[i - 1], grid[i + 1], xtol=1e-9)


def fit_weights(features: Floats, genuine: NDArray[np.bool_]) -> dict[str, float]:
    share = np.where(genuine, 0.5 / genuine.sum(), 0.5 / (~genuine).sum())
    centre = share @ features
    scale = np.sqrt(share @ (features - centre) ** 2).clip(0.05)
    x = np.c_[(features - centre) / scale, np.ones(len(share))]
    ridge = np.r_[[0.001] * len(FEATURES), 0]

    def gradient(w: Floats) -> Floats:
        return (share * (special.expit(x @ w) - ~genuine)) @ x + ridge * w

    w = optimize.root(gradient, np.zeros(len(ridge)), method="lm", tol=1e-13).x
    weights = w[:-1] / scale
    return dict(zip(FEATURES, weights, strict=True), bias=w[-1] - weights @ centre)


def train(pairs: Pairs, baseline: float | None = None, sigma: float | None = None) -> dict:
    model = {"profile": genuine_profile(pairs), "baseline": baseline or fit_baseline(pairs)}
    model["sigma"] = sigma or fit_sigma(pairs.shifts, model["profile"], model["baseline"])
    residuals = pairs.residuals(model)
    model |= {"residual_min": residuals.min(), "residual_max": residuals.max()}
    return model | {"learned": fit_weights(pairs.features(model), pairs.genuine)}


def smooth_gallery(shape: tuple, eyes: int, samples: int, ragged: bool = False) -> Gallery:
    """Synthetic codes of any shape, in shuffled order. `ragged` masks keep only a sector, so that
    many shifts are ineligible and some pairs fail."""
    rng, angles, count = np.random.default_rng(eyes), shape[-1], eyes * samples
    eye = rng.permutation(count) % eyes
    field = rng.standard_normal((eyes, *shape))[eye] + 0.5 * rng.standard_normal((count, *shape))
    field = sum(np.roll(field, lag, -1) for lag in range(5))
    codes = np.array([np.roll(f, rng.integers(-2, 3), -1) > 0 for f in field])
    masks = rng.random(codes.shape) < 0.9
    if ragged:
        start, length = rng.integers(0, angles, (2, count, 1, 1, 1))
        masks &= (np.arange(angles) - start) % angles <= angles // 5 + length // 2
    return Gallery(codes, masks, np.array([f"e{i}" for i in eye]))
