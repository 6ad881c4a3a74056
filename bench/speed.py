#!/usr/bin/env python3
"""Time the whole irisbatch process on synthetic galleries, as ratios taken in the same run.

Each round times the yardstick and then irisbatch, and the round with the median ratio is shown.
Needs NumPy and GNU time.
"""

import argparse
import json
import os
import platform
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent


class Workload(NamedTuple):
    shape: tuple[int, int, int]
    shifts: int
    templates: int  # for two threads


WORKLOADS = {
    "ising": Workload((2, 8, 128), 8, 15000),
    "masek": Workload((2, 10, 512), 8, 9000),
    "open-iris": Workload((4, 16, 256), 15, 4000),
}


class Run(NamedTuple):
    result: dict[str, Any]
    seconds: float
    peak_megabytes: float

    @property
    def pairs_per_second(self) -> float:
        return (
            float(self.result["run"]["pairs_per_second"] * self.result["run"]["seconds"])
            / self.seconds
        )


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.threads: int = options.threads
        self.yardstick_program: Path = options.yardstick or folder / "yardstick"
        if not options.yardstick:
            flags = ["-O3", "-march=native", "-fopenmp-simd", "-o", str(self.yardstick_program)]
            flags += ["-mprefer-vector-width=512"] * (platform.machine() == "x86_64")
            subprocess.run(
                ["cc", str(HERE / "yardstick" / "yardstick.c"), *flags, "-lm"], check=True
            )

    def run(self, *arguments: object, threads: int = 0) -> Run:
        """GNU time reports the memory, because a child of this process would inherit its peak."""
        shared = ["--json", "--quiet", "--device", "cpu", "--threads", threads or self.threads]
        command = ["time", "--format=%M", self.options.irisbatch, *arguments, *shared]
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
        return Run(json.loads(done.stdout), time.perf_counter() - start, int(done.stderr) / 1024)

    def match(self, name: str, gallery: Path, *options: object, threads: int = 0) -> Run:
        return self.run(
            "match", gallery, "--shifts", WORKLOADS[name].shifts, *options, threads=threads
        )

    def yardstick(self, *arguments: object) -> float:
        command = [str(self.yardstick_program), *map(str, arguments)]
        return float(subprocess.check_output(command)) * self.threads

    def popcount(self, name: str) -> float:
        shape, shifts, _ = WORKLOADS[name]
        return self.yardstick("popcount", np.prod(shape), 2 * shifts + 1)

    def templates(self, name: str) -> int:
        return int(WORKLOADS[name].templates * (self.threads / 2) ** 0.5)

    def synth(self, name: str, eyes: int, samples: int) -> Path:
        path = self.folder / f"{name}-{eyes}x{samples}.npz"
        size = ["--eyes", str(eyes), "--samples", str(samples)]
        if not path.exists():
            subprocess.run(
                [self.options.irisbatch, "synth", "-q", "--like", name, *size, "--out", path],
                check=True,
            )
        return path

    def gallery(self, name: str) -> Path:
        if self.options.galleries:
            return Path(self.options.galleries, f"{name}.npz")
        return self.synth(name, self.templates(name) // 5, 5)

    def noise(self, name: str, flips: float, masked: float) -> Path:
        """Codes whose neighbouring bits differ with chance `flips`, under masks of scattered bits."""
        rng, shape = np.random.default_rng(1), (self.templates(name) // 2, *WORKLOADS[name].shape)
        codes = np.logical_xor.accumulate(rng.random(shape, np.float32) < flips, axis=-1)
        path = self.folder / "noise.npz"
        np.savez(
            path,
            format_version=1,
            angles=shape[-1],
            codes=np.packbits(codes, axis=-1),
            masks=np.packbits(rng.random(shape, np.float32) >= masked, axis=-1),
            labels=(np.arange(shape[0]) // 5).astype(str),
        )
        return path

    def ratio(self, title: str, theirs: Callable[[], float], ours: Callable[[], float]) -> str:
        rounds = [(theirs(), ours()) for _ in range(self.options.rounds)]
        rounds.sort(key=lambda rates: rates[1] / rates[0])
        least, most = (rates[1] / rates[0] for rates in (rounds[0], rounds[-1]))
        base, rate = rounds[len(rounds) // 2]
        return (
            f"{title:<50} {rate / 1e6:10.2f} M/s over {base / 1e6:10.4f} M/s "
            f"= {rate / base:8.2f}x  ({least:.2f} to {most:.2f})"
        )

    def over_popcount(self, title: str, name: str, gallery: Path, *options: object) -> str:
        return self.ratio(
            title,
            lambda: self.popcount(name),
            lambda: self.match(name, gallery, *options).pairs_per_second,
        )


def workloads(bench: Bench) -> Iterator[str]:
    for name in WORKLOADS:
        gallery = bench.gallery(name)
        yield bench.over_popcount(f"{name} / popcount", name, gallery)
        run = bench.match(name, gallery)
        yield (
            f"  {run.result['templates']} templates, {gallery.stat().st_size / 2**20:.0f} MB; "
            f"{run.result['run']['kernel']}; peak memory {run.peak_megabytes:.0f} MB"
        )


def random_bits(bench: Bench) -> Iterator[str]:
    for name in WORKLOADS:
        yield bench.over_popcount(
            f"{name}, random bits and masks / popcount", name, bench.noise(name, 0.5, 0.5)
        )


def run_length(bench: Bench) -> Iterator[str]:
    for length in (32, 16, 8, 4, 2, 1):
        gallery = bench.noise("masek", 1 / length, 0)
        yield bench.over_popcount(f"masek shape, mean run {length} / popcount", "masek", gallery)
    direct = bench.match("masek", gallery).result["run"]["kernel"].replace("runs", "direct")
    yield bench.over_popcount(
        f"masek shape, {direct} / popcount", "masek", gallery, "--kernel", direct
    )


def options(bench: Bench) -> Iterator[str]:
    def rate(name: str, *more: object, threads: int = 0) -> Callable[[], float]:
        return lambda: (
            bench.match(name, bench.gallery(name), *more, threads=threads).pairs_per_second
        )

    fusion = rate("masek", "--comparator", "minhd+gaussfit")
    yield bench.ratio("masek, minhd+gaussfit / minhd", rate("masek"), fusion)
    bare = rate("ising", "--audit", 0, "--resamples", 0)
    yield bench.ratio("ising, with audit and intervals / without", bare, rate("ising"))
    yield bench.ratio(
        f"ising, {bench.threads} threads / 1", rate("ising", threads=1), rate("ising")
    )


def latency(bench: Bench) -> Iterator[str]:
    def least_seconds(*arguments: object) -> float:
        return min(bench.run("match", *arguments).seconds for _ in range(bench.options.rounds))

    yield f"10 templates: {1e3 * least_seconds(bench.synth('ising', 5, 2)):.0f} ms"
    yield f"948 templates: {1e3 * least_seconds(bench.synth('ising', 158, 6)):.0f} ms"
    runs = [
        bench.run("match", bench.synth("ising", 1_000_000, 1), bench.synth("ising", 1, 1))
        for _ in range(3)
    ]
    run = min(runs, key=lambda run: run.seconds)
    yield f"1 probe, 1,000,000 templates: {run.seconds:.2f} s, of which {run.result['run']['seconds']:.2f} s after reading"


def reconstruct(bench: Bench) -> Iterator[str]:
    templates, planes, proposals = 4000 * bench.threads, 2, 100 * 10_000
    gallery, out = bench.synth("ising", templates, 1), bench.folder / "out.npz"
    yield bench.ratio(
        "reconstruct / metropolis",
        lambda: bench.yardstick("metropolis"),
        lambda: (
            templates * planes * proposals / bench.run("reconstruct", gallery, "--out", out).seconds
        ),
    )


def tools(bench: Bench) -> Iterator[str]:
    def compare(tool: str, python: Path, name: str) -> str:
        gallery, shifts = bench.gallery(name), WORKLOADS[name].shifts
        command = list(
            map(str, [python, HERE / "other_tools.py", tool, gallery, shifts, bench.threads])
        )
        version = subprocess.check_output(command, text=True).split()[0]
        return bench.ratio(
            f"{name} / {tool} {version}",
            lambda: float(subprocess.check_output(command).split()[1]),
            lambda: bench.match(name, gallery).pairs_per_second,
        )

    if bench.options.faiss:
        yield from (compare("faiss-cpu", bench.options.faiss, name) for name in WORKLOADS)
    if bench.options.open_iris:
        yield compare("open-iris", bench.options.open_iris, "open-iris")


SECTIONS = {
    section.__name__: section
    for section in (workloads, random_bits, run_length, options, latency, reconstruct, tools)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--irisbatch", type=Path, default=HERE.parent / "build" / "irisbatch")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--galleries", help="a folder with your own ising, masek and open-iris.npz")
    parser.add_argument("--yardstick", type=Path, help="a program to use as the yardstick")
    parser.add_argument("--faiss", metavar="PYTHON", help="one that has faiss-cpu, for `tools`")
    parser.add_argument("--open-iris", metavar="PYTHON", help="one that has open-iris, for `tools`")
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
