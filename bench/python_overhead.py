"""Times one match from Python and from the command line, in turns, and compares their digests.

    PYTHONPATH=build/python python3 bench/python_overhead.py build/irisbatch GALLERY

Each side loads the gallery, matches it and parses the JSON. Starting Python is not counted.
"""

import argparse
import json
import statistics
import subprocess
import time

import irisbatch


def from_python(gallery: str, threads: int) -> str:
    result = irisbatch.match(irisbatch.load(gallery), device="cpu", threads=threads, progress=False)
    return str(result.to_dict()["digest"])


def from_command(program: str, gallery: str, threads: int) -> str:
    command = [program, "match", gallery, "--device=cpu", f"--threads={threads}", "--json", "-q"]
    return str(json.loads(subprocess.check_output(command))["digest"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("gallery")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--threads", type=int, default=0)
    given = parser.parse_args()

    python: list[float] = []
    command: list[float] = []
    digests = set()
    for turn in range(2 * given.rounds):
        start = time.perf_counter()
        if turn % 4 in (0, 3):  # so that neither always goes first
            digests.add(from_python(given.gallery, given.threads))
            python.append(time.perf_counter() - start)
        else:
            digests.add(from_command(given.program, given.gallery, given.threads))
            command.append(time.perf_counter() - start)
    if len(digests) != 1:
        raise SystemExit("the digests differ")

    ratios = [ours / theirs for ours, theirs in zip(python, command)]
    for name, seconds in (("Python", python), ("command", command)):
        print(f"{name:8} median {statistics.median(seconds):.3f} s, best {min(seconds):.3f} s")
    print(
        f"Python's time over the command's: median {statistics.median(ratios):.3f}, "
        f"from {min(ratios):.3f} to {max(ratios):.3f} in {given.rounds} rounds"
    )


if __name__ == "__main__":
    main()
