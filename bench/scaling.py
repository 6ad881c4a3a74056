#!/usr/bin/env python3
"""Show that time follows the pairs and memory the templates, and what a second MPI rank gains.

Times are of whole processes on synthetic galleries, from start to exit. Needs GNU time.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(__file__).resolve().parent.parent / "build"
SAMPLES = 5  # of each eye

Row = dict[str, float]


class Run(NamedTuple):
    pairs: int
    digest: str
    seconds: float
    peak_megabytes: float


def measure(command: list[str]) -> Run:
    started = time.perf_counter()
    timed = ["time", "-f", "%M", *command, "--device", "cpu", "--json", "--quiet"]
    done = subprocess.run(timed, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    result = json.loads(done.stdout)
    pairs = result["pairs"]["genuine"] + result["pairs"]["impostor"]
    return Run(pairs, result["digest"], seconds, int(done.stderr.split()[-1]) * 1024 / 1e6)


def synthesize(options: argparse.Namespace, templates: int, path: str) -> None:
    size = ["--eyes", str(templates // SAMPLES), "--samples", str(SAMPLES)]
    command = [str(options.build / "irisbatch"), "synth", "--like", options.like, *size]
    subprocess.run([*command, "--out", path, "--quiet"], check=True)


def by_size(options: argparse.Namespace, gallery: str) -> list[Row]:
    """A constant `ns_per_pair` and `bytes_per_added_template` are what linear growth looks like."""
    rows: list[Row] = []
    for templates in sorted(set(options.sizes)):
        synthesize(options, templates, gallery)
        command = [str(options.build / "irisbatch"), "match", gallery]
        run = measure([*command, "--threads", str(options.threads)])
        row = {
            "templates": templates,
            "pairs": run.pairs,
            "seconds": run.seconds,
            "ns_per_pair": 1e9 * run.seconds / run.pairs,
            "peak_megabytes": run.peak_megabytes,
        }
        if rows:
            growth = 1e6 * (run.peak_megabytes - rows[-1]["peak_megabytes"])
            row["bytes_per_added_template"] = growth / (templates - rows[-1]["templates"])
        rows.append(row)
    return rows


def by_ranks(options: argparse.Namespace, gallery: str) -> list[Row]:
    """Each rank has one thread. Of several rounds, it shows the one with the median speedup."""
    synthesize(options, options.rank_templates, gallery)
    match = [str(options.build / "irisbatch-mpi"), "match", gallery, "--threads", "1"]
    launcher = shlex.split(options.mpirun)
    rounds = [
        {ranks: measure([*launcher, "-n", str(ranks), *match]) for ranks in (1, 2)}
        for _ in range(options.rounds)
    ]
    if len({run.digest for runs in rounds for run in runs.values()}) > 1:
        raise SystemExit("one rank and two gave different digests")
    speedups = [runs[1].seconds / runs[2].seconds for runs in rounds]
    print("speedups:", *(f"{speedup:.2f}" for speedup in speedups), file=sys.stderr)
    runs = rounds[speedups.index(statistics.median_low(speedups))]
    return [
        {
            "ranks": ranks,
            "templates": options.rank_templates,
            "seconds": run.seconds,
            "speedup": runs[1].seconds / run.seconds,
        }
        for ranks, run in runs.items()
    ]


def table(rows: list[Row]) -> str:
    def cell(value: Any) -> str:
        return f"{value:,.2f}" if isinstance(value, float) else f"{value:,}"

    keys = list(rows[-1])
    lines = [[key.replace("_", " ") for key in keys], ["---:"] * len(keys)]
    lines += [[cell(row[key]) if key in row else "" for key in keys] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    sections = {"sizes": by_size, "ranks": by_ranks}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--only", choices=sections, help="run one section")
    add("--build", type=Path, default=BUILD, help="where the programs are")
    add("--like", default="ising", help="the kind of template, as for irisbatch synth")
    add("--sizes", type=int, nargs="+", default=[20000, 50000, 100000, 200000], help="templates")
    add("--threads", type=int, default=0, help="for the sizes; 0 for one per core")
    add("--rank-templates", type=int, default=40000, help="templates for the ranks")
    add("--rounds", type=int, default=3, help="for the ranks")
    add("--mpirun", default="mpirun", help="the launcher, with its options")
    add("--json", action="store_true", help="print JSON instead of tables")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        results = {
            name: section(options, f"{folder}/gallery.npz")
            for name, section in sections.items()
            if options.only in (None, name)
        }
    tables = "\n\n".join(map(table, results.values()))
    print(json.dumps(results, indent=2) if options.json else tables)


if __name__ == "__main__":
    main()
