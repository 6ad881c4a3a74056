#!/usr/bin/env python3
"""Set kriging beside the Ising model: how close each comes, how fast, and how kriging scales.

Times are of the whole irisbatch process. Needs NumPy and GNU time.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent
STYLES = "ising", "masek", "open-iris"


class Run(NamedTuple):
    distance: float
    seconds: float
    peak_megabytes: float


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def synth(self, like: str, eyes: int) -> Path:
        path = self.folder / f"{like}-{eyes}.npz"
        size = ["--eyes", str(eyes), "--samples", "1"]
        command = [self.options.irisbatch, "synth", "-q", "--like", like, *size, "--out", path]
        subprocess.run(command, check=True)
        return path

    def reconstruct(self, gallery: Path, method: str, *options: object) -> Run:
        command = ["time", "--format=%M", self.options.irisbatch, "reconstruct", gallery, *options]
        command += ["--method", method, "--json", "--quiet", "--device", "cpu"]
        command += ["--threads", self.options.threads]
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
        seconds = time.perf_counter() - start
        distance = json.loads(done.stdout)["reconstructed"]["mean"]
        return Run(distance, seconds, int(done.stderr) / 1024)


def distances(bench: Bench) -> Iterator[str]:
    galleries = {f"synthetic {like}": bench.synth(like, 100) for like in STYLES}
    galleries |= {str(path): path for path in bench.options.gallery}
    yield f"{'Mean distance':<24} checkerboard 1/6     1/12  kriging 1/6     1/12"
    for name, gallery in galleries.items():
        a, b, c, d = (
            bench.reconstruct(gallery, method, "--fraction", fraction).distance
            for method in ("checkerboard", "kriging")
            for fraction in ("1/6", "1/12")
        )
        yield f"{name:<24} {a:16.3f} {b:8.3f} {c:12.3f} {d:8.3f}"


def speed(bench: Bench) -> Iterator[str]:
    gallery, out = bench.synth("ising", 4000 * bench.options.threads), bench.folder / "out.npz"
    ratios = [
        bench.reconstruct(gallery, "checkerboard", "--out", out).seconds
        / bench.reconstruct(gallery, "kriging", "--out", out).seconds
        for _ in range(3)
    ]
    yield (
        f"kriging / checkerboard, templates a second at 2x8x128 and 1/6: "
        f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def scaling(bench: Bench) -> Iterator[str]:
    """The same 16 million bits of the same kind, cut into templates of growing size."""
    path = bench.folder / "cut.npz"
    with np.load(bench.synth("masek", 1600)) as file:
        planes = np.unpackbits(file["codes"], axis=-1).swapaxes(0, 1).reshape(2, -1, 512)
    for filters, rings in (1, 4), (1, 16), (1, 64), (3, 64):
        count = planes.shape[1] // (filters * rings)
        codes = planes[:, : count * filters * rings].reshape(2, count, filters, rings, 512)
        codes = codes.transpose(1, 2, 0, 3, 4).reshape(count, -1, rings, 512)
        np.savez(path, codes=codes.astype(bool), labels=np.arange(count))
        run = bench.reconstruct(path, "kriging")
        yield (
            f"kriging {2 * filters}x{rings}x512: {1e9 * run.seconds / codes.size:.0f} ns a bit, "
            f"{run.peak_megabytes:.0f} MB"
        )


SECTIONS = {section.__name__: section for section in (distances, speed, scaling)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--irisbatch", type=Path, default=HERE.parent / "build" / "irisbatch")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--gallery", type=Path, action="append", default=[], help="one of your own, for `distances`"
    )
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given, Path(folder))
        for name in given.sections or SECTIONS:
            for line in SECTIONS[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
