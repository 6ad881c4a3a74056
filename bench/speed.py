#!/usr/bin/env python3
"""Time the whole irisbatch process on synthetic galleries, as ratios taken in the same run.

Each round times what irisbatch is compared with, and then irisbatch. A line shows the round with
the median ratio, and the least and greatest ratios. Needs NumPy, GNU time and a C compiler.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent


class Workload(NamedTuple):
    shape: tuple[int, int, int]
    shifts: int
    templates: int  # for two threads


WORKLOADS = {
    "ising": Workload((2, 8, 128), 8, 22000),
    "masek": Workload((2, 10, 512), 8, 14000),
    "open-iris": Workload((4, 16, 256), 15, 6500),
}

Rate = Callable[[], float]


class Run(NamedTuple):
    result: dict[str, Any]
    seconds: float
    peak_megabytes: float

    @property
    def pairs_per_second(self) -> float:
        run = self.result["run"]
        return float(run["pairs_per_second"] * run["seconds"]) / self.seconds


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True).strip()


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.threads: int = options.threads
        self.yardstick_program: Path = options.yardstick or folder / "yardstick"
        if not options.yardstick:
            source = HERE / "yardstick" / "yardstick.c"
            output_of("cc", "-O3", "-march=native", source, "-o", self.yardstick_program, "-lm")

    def run(self, *arguments: object, threads: int = 0, program: Path | None = None) -> Run:
        """GNU time reports the memory, because a child of this process would inherit its peak."""
        shared = ["--json", "--quiet", "--device", "cpu", "--threads", threads or self.threads]
        command = ["time", "--format=%M", program or self.options.irisbatch, *arguments, *shared]
        start = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise SystemExit(done.stderr)
        return Run(json.loads(done.stdout), seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)

    def match(self, name: str, gallery: Path, *options: object, **how: Any) -> Run:
        return self.run("match", gallery, "--shifts", WORKLOADS[name].shifts, *options, **how)

    def yardstick(self, *arguments: object) -> float:
        return float(output_of(self.yardstick_program, *arguments)) * self.threads

    def popcount(self, name: str) -> float:
        shape, shifts, _ = WORKLOADS[name]
        return self.yardstick("popcount", np.prod(shape), 2 * shifts + 1)

    def templates(self, name: str) -> int:
        return int(WORKLOADS[name].templates * self.options.scale * (self.threads / 2) ** 0.5)

    def synth(self, name: str, eyes: int, samples: int) -> Path:
        path = self.folder / f"{name}-{eyes}x{samples}.npz"
        if not path.exists():
            size = ["--eyes", eyes, "--samples", samples]
            output_of(self.options.irisbatch, "synth", "-q", "--like", name, *size, "--out", path)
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

    def ratios(self, title: str, others: dict[str, Rate], ours: Rate) -> Iterator[str]:
        rounds = [
            ({other: rate() for other, rate in others.items()}, ours())
            for _ in range(self.options.rounds)
        ]
        for other in others:
            found = sorted((rate / theirs[other], rate, theirs[other]) for theirs, rate in rounds)
            ratio, rate, base = found[len(found) // 2]
            yield (
                f"{title + other:<50} {rate / 1e6:9.2f} M/s over {base / 1e6:10.4f} M/s "
                f"= {ratio:7.2f}x ({found[0][0]:.2f} to {found[-1][0]:.2f})"
            )

    def ratio(self, title: str, theirs: Rate, ours: Rate) -> str:
        return next(self.ratios(title, {"": theirs}, ours))

    def over_popcount(self, title: str, name: str, gallery: Path, *options: object) -> str:
        return self.ratio(
            title,
            lambda: self.popcount(name),
            lambda: self.match(name, gallery, *options).pairs_per_second,
        )


def peers(bench: Bench, name: str) -> dict[str, Rate]:
    """Each runs on one thread, and is credited with perfect scaling."""

    def rate(*command: object) -> float:
        return float(output_of(*command)) * bench.threads

    pythons = {"numkong": bench.options.peers, "faiss-cpu": bench.options.peers}
    pythons["open-iris"] = bench.options.open_iris if name == "open-iris" else None
    found: dict[str, Rate] = {}
    for tool, python in pythons.items():
        if python:
            version = output_of(
                python, "-c", f"import importlib.metadata as m; print(m.version({tool!r}))"
            )
            command = [python, HERE / "other_tools.py", tool, bench.gallery(name)]
            found[f"{tool} {version}"] = partial(rate, *command, WORKLOADS[name].shifts)
    return found


def compare_matches(bench: Bench, name: str, kernel: str, others: dict[str, Rate]) -> Iterator[str]:
    """Compares with `others`, and with the program given as --beside, whose digest must agree."""
    runs: list[Run] = []

    def rate(program: Path | None = None) -> float:
        runs.append(bench.match(name, bench.gallery(name), "--kernel", kernel, program=program))
        return runs[-1].pairs_per_second

    if beside := bench.options.beside:
        others = {**others, f"beside, {output_of(beside, '--version')}": partial(rate, beside)}
    yield from bench.ratios(
        f"{name}, {kernel} / " if kernel != "auto" else f"{name} / ", others, rate
    )
    if len({run.result["digest"] for run in runs}) > 1:
        raise SystemExit(f"the digests of {name} differ")
    ours, templates = runs[-1], runs[-1].result["templates"]
    yield (
        f"  {templates:,} templates, {templates * np.prod(WORKLOADS[name].shape) / 4e6:.0f} MB "
        f"packed; {ours.result['run']['kernel']}; {ours.seconds:.1f} s; "
        f"peak memory {ours.peak_megabytes:.0f} MB"
    )


def workloads(bench: Bench) -> Iterator[str]:
    for name in WORKLOADS:
        others: dict[str, Rate] = {"popcount": partial(bench.popcount, name), **peers(bench, name)}
        yield from compare_matches(bench, name, "auto", others)


def avx2(bench: Bench) -> Iterator[str]:
    """On a CPU with AVX-512, what one without it gains over the program given as --beside."""
    if bench.options.beside and "avx512bw" in Path("/proc/cpuinfo").read_text():
        for name in WORKLOADS:
            yield from compare_matches(bench, name, "avx2", {})


def lone_probe(bench: Bench) -> Iterator[str]:
    """An index is searched from Python, with the package that lies beside the program."""
    given = bench.options
    yield output_of(
        *("env", f"PYTHONPATH={given.irisbatch.parent / 'python'}", sys.executable),
        *(HERE / "latency.py", "--only", "lone_probe", "--irisbatch", given.irisbatch),
        *("--threads", bench.threads, "--rounds", given.rounds),
        *("--templates", int(200_000 * given.scale), "--yardstick", bench.yardstick_program),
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


def halves(bench: Bench) -> Iterator[str]:
    def rate(comparator: str) -> float:
        gallery = bench.gallery("open-iris")
        return bench.match("open-iris", gallery, "--comparator", comparator).pairs_per_second

    yield bench.ratio(
        "open-iris, --comparator open-iris / minhd",
        partial(rate, "minhd"),
        partial(rate, "open-iris"),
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


def small_jobs(bench: Bench) -> Iterator[str]:
    """These are short, so each has many rounds, in which the two programs take turns to go first."""

    def seconds(program: Path, *arguments: object) -> float:
        start = time.perf_counter()
        output_of(program, "match", *arguments, "--quiet", "--threads", bench.threads)
        return time.perf_counter() - start

    programs = [bench.options.irisbatch, *filter(None, [bench.options.beside])]
    million = bench.synth("ising", 1_000_000, 1)
    with np.load(million) as stored:
        ragged = {**stored, "labels": [f"person{i // 2}{'LR'[i % 2]}" for i in range(1_000_000)]}
    np.savez(bench.folder / "ragged.npz", **ragged)
    probe = bench.folder / "stranger.npz"
    output_of(programs[0], "synth", "-q", "--eyes", 1, "--samples", 1, "--seed", 1, "--out", probe)
    jobs = {
        "10 templates": (100, [bench.synth("ising", 5, 2)]),
        "948 templates": (20, [bench.synth("ising", 158, 6)]),
        "1 probe, 1,000,000 templates": (2, [million, probe]),
        "the same, with labels of any length": (2, [bench.folder / "ragged.npz", probe]),
    }
    for title, (turns, galleries) in jobs.items():
        times = np.zeros((turns * bench.options.rounds, len(programs)))
        for turn, row in enumerate(times):
            for which in np.roll(range(len(programs)), turn):
                row[which] = seconds(programs[which], *galleries)
        ratio = f" = {np.median(times[:, 1] / times[:, 0]):.2f}x beside" if programs[1:] else ""
        yield f"{title:<40} {1e3 * np.median(times[:, 0]):7.1f} ms{ratio}"


def reconstruct(bench: Bench) -> Iterator[str]:
    templates = int(8000 * bench.threads * bench.options.scale)
    proposals = templates * 2 * 100 * 10_000  # for two planes, at the default settings
    command = ["reconstruct", bench.synth("ising", templates, 1), "--out", bench.folder / "out.npz"]
    runs: list[Run] = []

    def rate(program: Path | None = None) -> float:
        (bench.folder / "out.npz").unlink(missing_ok=True)
        runs.append(bench.run(*command, program=program))
        return proposals / runs[-1].seconds

    others: dict[str, Rate] = {"metropolis": partial(bench.yardstick, "metropolis")}
    if beside := bench.options.beside:
        others[f"beside, {output_of(beside, '--version')}"] = partial(rate, beside)
    yield from bench.ratios("reconstruct / ", others, rate)
    yield f"  {templates:,} templates; {runs[-1].seconds:.1f} s; peak memory {runs[-1].peak_megabytes:.0f} MB"


USUAL = (workloads, halves, avx2, lone_probe, reconstruct)
SECTIONS = {
    section.__name__: section for section in (*USUAL, random_bits, run_length, options, small_jobs)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", help=f"{', '.join(SECTIONS)} (default: the first {len(USUAL)})")
    add("--irisbatch", type=Path, default=HERE.parent / "build" / "irisbatch")
    add("--beside", type=Path, metavar="PROGRAM", help="another irisbatch, such as a release")
    add("--peers", metavar="PYTHON", help="one that has numkong and faiss-cpu")
    add("--open-iris", metavar="PYTHON", help="one that has open-iris")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--rounds", type=int, default=3)
    add("--scale", type=float, default=1, help="multiplies the numbers of templates")
    add("--galleries", help="a folder with your own ising.npz, masek.npz and open-iris.npz")
    add("--yardstick", type=Path, help="a program to use as the yardstick")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(given, Path(folder))
        counts_with = given.yardstick or output_of(bench.yardstick_program, "instructions")
        print(
            f"{output_of(given.irisbatch, '--version')}; threads: {bench.threads}; popcount: {counts_with}"
        )
        for section in [SECTIONS[name] for name in given.sections] or USUAL:
            for line in section(bench):
                print(line, flush=True)


if __name__ == "__main__":
    main()
