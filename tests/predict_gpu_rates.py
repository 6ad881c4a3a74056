"""Predicts GPU rates from the instructions in the kernels' loops, for check_gpu_kernels.sh.

Usage: predict_gpu_rates.py FOLDER GALLERY.npz, where FOLDER holds {match,ising}.{sm_90,gfx906}.

A prediction supposes that the units are never idle. It leaves out latency, cache misses, atomics
and launches, and a driver's own compiler may do better or worse than clang.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SLICE, RUN_BLOCK, CHUNK_BITS = 128, 16, 64  # as in kernels/match/batch.h
SCORING = 700  # allowed for a pair's sums, best shift and tally, which lie in many short loops
FREE_SITES = 64 * 5 / 6  # proposals of an Ising work-item in a sweep, with a sixth seeded


@dataclass
class Gpu:
    name: str
    target: str
    unit_clocks: float  # compute units times hertz
    popcount: str
    popcount_cost: int  # in integer instructions
    cache_bytes: int  # that a unit's first-level cache delivers in a clock
    lanes: int = 64  # integer instructions that a unit issues in a clock


GPUS = [
    Gpu("H100 SXM", "sm_90", 132 * 1.755e9, "POPC", 4, 128),
    Gpu("MI50", "gfx906", 60 * 1.725e9, "v_bcnt", 1, 64),
]


def read_kernel(path: Path, name: str) -> tuple[list[str], list[list[str]]]:
    """A kernel's instructions, and those of each of its loops."""
    text = re.split(rf"^(?:\.text\.)?{name}:.*$", path.read_text(), flags=re.MULTILINE)[-1]
    text = re.split(r"^\.Lfunc_end|^\s*\.section\s+\.text", text, flags=re.MULTILINE)[0]
    code: list[str] = []
    labels: dict[str, int] = {}
    loops = []
    for line in text.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(code)
        elif instruction := re.match(r"\s+(?:/\*\w+\*/\s+)?(?:@\S+\s+)?([A-Za-z][\w.]*)", line):
            code.append(instruction[1])
            target = re.search(r"(?:BRA|branch).*?(\.L\w+)", line)
            if target and target[1] in labels:
                loops.append(code[labels[target[1]] :])
    return code, loops


def count(code: list[str], pattern: str) -> int:
    return sum(bool(re.match(pattern, instruction)) for instruction in code)


def cost(code: list[str], gpu: Gpu) -> int:
    """Every instruction counts as an integer one, but for AMD's scalar unit, which runs beside."""
    return len(code) - count(code, "s_") + (gpu.popcount_cost - 1) * count(code, gpu.popcount)


def mean_blocks(gallery: np.lib.npyio.NpzFile) -> float:
    """The blocks of runs in a probe's two lists."""
    code, valid = (np.unpackbits(gallery[key], axis=-1) > 0 for key in ("codes", "masks"))
    ones, zeros, valids = (
        (pattern & ~np.roll(pattern, 1, axis=-1)).sum(axis=(1, 2, 3))
        for pattern in (valid & code, valid & ~code, valid)
    )
    return (np.ceil((ones + zeros) / RUN_BLOCK) + np.ceil(valids / RUN_BLOCK)).mean()


def predict_match(path: Path, gpu: Gpu, gallery: np.lib.npyio.NpzFile) -> None:
    changes, chunks = 2 * int(gallery["shifts"]), gallery["codes"][0].size * 8 / CHUNK_BITS
    blocks = mean_blocks(gallery)
    code, loops = read_kernel(path, "count_changes")
    loads = "LDG|flat_load|global_load"
    block = min((loop for loop in loops if count(loop, loads) >= 2 * RUN_BLOCK), key=len)
    around = cost(code, gpu) - cost(block, gpu)
    counting = changes * (blocks * cost(block, gpu) + 2 * around) / SLICE

    _, loops = read_kernel(path, "score_pairs")
    unshifted = chunks * min(
        cost(loop, gpu) * 4 / popcounts
        for loop in loops
        if (popcounts := count(loop, gpu.popcount))
    )
    cached_bytes = changes * blocks * 2 * RUN_BLOCK / 8 + chunks * 16
    by_issue = gpu.unit_clocks * gpu.lanes / (counting + unshifted + SCORING)
    by_cache = gpu.unit_clocks * gpu.cache_bytes / cached_bytes
    print(
        f"  match: {cost(block, gpu)} instructions for {RUN_BLOCK} runs of {SLICE} pairs\n"
        f"    a pair takes {counting:.0f} for runs, {unshifted:.0f} for shift 0 "
        f"and an assumed {SCORING} for scoring\n"
        f"    predicted {min(by_issue, by_cache) / 1e9:.1f} billion pairs/s "
        f"(instructions allow {by_issue / 1e9:.1f}, the cache {by_cache / 1e9:.1f})"
    )


def predict_ising(path: Path, gpu: Gpu) -> None:
    _, loops = read_kernel(path, "sweep_on_chip")
    sweep = cost(max(loops, key=len), gpu)
    print(
        f"  reconstruct: {sweep} instructions for a sweep of 64 sites, inner loops taken once\n"
        f"    predicted {gpu.unit_clocks * gpu.lanes * FREE_SITES / sweep / 1e9:.0f} "
        "proposals/ns"
    )


def main(folder: Path, gallery: Path) -> None:
    print(f"PREDICTIONS from instruction counts, not measurements, for the codes of {gallery}:")
    for gpu in GPUS:
        if (folder / f"match.{gpu.target}").exists():
            print(f"{gpu.name} ({gpu.target})")
            predict_match(folder / f"match.{gpu.target}", gpu, np.load(gallery))
            predict_ising(folder / f"ising.{gpu.target}", gpu)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
