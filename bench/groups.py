#!/usr/bin/env python3
"""Time --by, --matches and --clusters against a plain match, and measure clustering's memory.

The galleries are synthetic. speed.py says how ratios are taken, and what is needed.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from speed import HERE, WORKLOADS, Bench, Rate

THRESHOLD = 0.33  # joins an eye's templates, and next to no strangers
LOOSE = 0.40  # one pair in a thousand matches, which chains all templates together


def with_columns(gallery: Path) -> Path:
    """A copy whose columns have 2, 4 and 16 values, dealt at random."""
    rng, path = np.random.default_rng(1), gallery.with_name("columns.npz")
    with np.load(gallery) as file:
        columns = {f"of{n}": rng.integers(n, size=len(file["names"])) for n in (2, 4, 16)}
        np.savez(path, **file, **columns)
    return path


def speed(bench: Bench) -> Iterator[str]:
    gallery, digests = with_columns(bench.gallery("ising")), set()

    def rate(*options: object) -> Rate:
        def measure() -> float:
            run = bench.match("ising", gallery, "--threshold", THRESHOLD, *options)
            digests.add(run.result["digest"])
            return run.pairs_per_second

        return measure

    cases: dict[str, list[object]] = {
        "--by, 4 values": ["--by", "of4"],
        "--by, 16 values": ["--by", "of16"],
        "--by twice, 2 and 4 values": ["--by", "of2", "--by", "of4"],
        "--matches": ["--matches", bench.folder / "matches.csv"],
        "--clusters": ["--clusters", bench.folder / "clusters.csv"],
    }
    for title, options in cases.items():
        yield bench.ratio(f"ising, {title} / plain", rate(), rate(*options))
    if len(digests) > 1:
        raise SystemExit("the digests differ")


def memory(bench: Bench) -> Iterator[str]:
    eyes = int(40_000 * bench.options.scale)
    gallery, packed = (
        bench.synth("ising", eyes, 5),
        5 * eyes * np.prod(WORKLOADS["ising"].shape) / 4e6,
    )
    run = bench.match("ising", gallery, "--threshold", LOOSE, "--clusters", bench.folder / "c.csv")
    found = run.result["clusters"]
    yield (
        f"--clusters of {5 * eyes:,} templates, {found['matches']:,} matches, {found['count']:,} "
        f"clusters: {run.seconds:.1f} s; peak memory {run.peak_megabytes:.0f} MB, where four times "
        f"the packed gallery and 200 MB is {4 * packed + 200:.0f} MB"
    )


def main() -> None:
    sections = {"speed": speed, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", choices=sections)
    add("--irisbatch", type=Path, default=HERE.parent / "build" / "irisbatch")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--rounds", type=int, default=3)
    add("--scale", type=float, default=1, help="multiplies the numbers of templates")
    parser.set_defaults(galleries=None, yardstick="unused")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given, Path(folder))
        for name in [given.only] if given.only else sections:
            for line in sections[name](bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
