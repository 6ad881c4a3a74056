#!/usr/bin/env python3
"""Time one probe against a resident index, and four score files from one command.

    PYTHONPATH=build/python python3 bench/latency.py

Every figure is a ratio taken in the same run, on synthetic galleries. Needs NumPy and GNU time.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import irisbatch
import numpy as np
from speed import HERE, Bench

FILES = {"--scores": "s.csv", "--matrix": "m.npy", "--bob": "b.txt", "--pyeer": "p"}


def lone_probe(bench: Bench) -> Iterator[str]:
    """A search from Python, so its time includes the interpreter's share."""
    gallery = irisbatch.load(bench.synth("ising", bench.options.templates // 5, 5))
    strangers = irisbatch.synth(like="ising", eyes=41, samples=1, seed=1)
    probes = [irisbatch.Gallery(strangers.codes[[i]], strangers.masks[[i]]) for i in range(41)]
    index = irisbatch.Index(gallery, device="cpu", threads=bench.threads, progress=False)
    scores = irisbatch.distances(gallery, probes[0], device="cpu", progress=False)
    found = index.search(probes[0], top=5)
    np.testing.assert_allclose(found.score[0], np.sort(scores[0])[:5], atol=1e-5)

    def pairs_per_second() -> float:
        seconds = []
        for probe in probes:
            start = time.perf_counter()
            index.search(probe, top=5)
            seconds.append(time.perf_counter() - start)
        return len(gallery) / statistics.median(seconds)

    title = f"one probe against {len(gallery):,} / popcount"
    yield bench.ratio(title, lambda: bench.popcount("ising"), pairs_per_second)
    yield f"  which is {1000 * len(gallery) / pairs_per_second():.2f} ms a search"


def score_files(bench: Bench) -> Iterator[str]:
    """open-iris's pairs cost the most to score, and ising's the least."""

    def rate(name: str, *options: str) -> float:
        words = [word for option in options for word in (option, bench.folder / FILES[option])]
        return bench.match(name, bench.synth(name, 400, 5), *words).pairs_per_second

    for name in ("ising", "open-iris"):
        yield bench.ratio(
            f"{name}, four score files / --scores alone",
            partial(rate, name, "--scores"),
            partial(rate, name, *FILES),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--irisbatch", type=Path, default=HERE.parent / "build" / "irisbatch")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--templates", type=int, default=200_000, help="in the index")
    parser.add_argument("--yardstick", type=Path, help="a program to use as the yardstick")
    parser.add_argument("--only", choices=["lone_probe", "score_files"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given, Path(folder))
        for section in (lone_probe, score_files):
            if given.only in (None, section.__name__):
                for line in section(bench):
                    print(line, flush=True)


if __name__ == "__main__":
    main()
