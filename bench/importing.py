"""Times importing a folder of many files, and joining a long label table, against another build.

    python3 bench/importing.py build/irisbatch OTHER/irisbatch [--files N] [--rows N]

The two programs take turns on the same synthetic input, and must write the same templates, names
and labels. A ratio under 1 means that the first is faster. Times are CPU time, the best of the
rounds, with the files in the page cache.
"""

from __future__ import annotations

import argparse
import base64
import io
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.io
from numpy.typing import NDArray
from PIL import Image

RANDOM = np.random.default_rng(0)


def bits(shape: tuple[int, ...], ones: float) -> NDArray[np.bool_]:
    return np.asarray(RANDOM.random(shape) < ones)


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def samples() -> dict[str, dict[str, bytes]]:
    """For each format, one template's files by their endings."""

    def npy(ones: float) -> bytes:
        return saved(lambda file: np.save(file, bits((2, 8, 128), ones)))

    def usit(ones: float) -> bytes:
        return saved(
            lambda file: Image.fromarray(np.packbits(bits((1, 10240), ones), 1)).save(file, "PNG")
        )

    def text(ones: float) -> bytes:
        return saved(lambda file: np.savetxt(file, bits((8, 256), ones), "%d", ""))

    def packed(ones: float) -> str:
        return base64.b64encode(np.packbits(bits((16384,), ones)).tobytes()).decode()

    matrices = {"template": bits((20, 480), 0.5) * 1.0, "mask": bits((20, 480), 0.2) * 1.0}
    return {
        "npy": {".npy": npy(0.5), "_mask.npy": npy(0.8)},
        "usit": {"_code.png": usit(0.5), "_mask.png": usit(0.8)},
        "open-iris": {
            ".json": json.dumps({"iris_codes": packed(0.5), "mask_codes": packed(0.8)}).encode()
        },
        "masek": {
            ".mat": saved(lambda file: scipy.io.savemat(file, matrices, do_compression=True))
        },
        "sic-gen": {"_template.txt": text(0.5), "_mask.txt": text(0.8)},
    }


def write_folder(folder: Path, sample: dict[str, bytes], files: int) -> None:
    for index in range(files // len(sample)):
        subfolder = folder / f"{index // 500:03}"
        subfolder.mkdir(parents=True, exist_ok=True)
        for ending, contents in sample.items():
            (subfolder / f"{index:06}{ending}").write_bytes(contents)


def cpu_seconds(command: list[str | Path], out: Path) -> float:
    out.unlink(missing_ok=True)  # replacing a file costs a check that it is no input
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "--out", out], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(
    title: str, programs: list[str], arguments: list[str | Path], scratch: Path, rounds: int
) -> None:
    outputs = [scratch / "first.npz", scratch / "second.npz"]
    times = [
        [
            cpu_seconds([program, "import", *arguments], out)
            for program, out in zip(programs, outputs)
        ]
        for _ in range(rounds)
    ]
    with np.load(outputs[0]) as first, np.load(outputs[1]) as second:
        for key in ("codes", "masks", "names", "labels"):
            if key in second and not np.array_equal(first[key], second[key]):
                raise SystemExit(f"{title}: the programs disagree on {key}")
    own, other = np.min(times, axis=0)
    print(f"{title:44} {own:6.2f} s against {other:6.2f} s, ratio {own / other:.2f}", flush=True)


def main() -> None:
    formats = samples()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs=2)
    parser.add_argument("--files", type=int, default=100_000, help="0 to leave folders out")
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 to leave tables out")
    parser.add_argument("--format", choices=formats, action="append", help="default: all")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    for name in (options.format or formats) if options.files else ():
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            write_folder(scratch / "in", formats[name], options.files)
            compare(
                f"{options.files:,} {name} files",
                options.programs,
                [scratch / "in"],
                scratch,
                options.rounds,
            )

    for title, spelling in (("exact", "{}"), ("with extensions", "{}.png")) if options.rows else ():
        with tempfile.TemporaryDirectory() as folder:
            scratch, names = Path(folder), [f"s{i:07}" for i in range(options.rows)]
            np.savez(scratch / "g.npz", codes=bits((options.rows, 1, 8), 0.5), names=names)
            rows = (
                f"{spelling.format(names[i])},e{i // 4:06},{'LR'[i // 4 % 2]}\n"
                for i in RANDOM.permutation(options.rows)
            )
            (scratch / "t.csv").write_text("name,eye,side\n" + "".join(rows))
            arguments: list[str | Path] = [scratch / "g.npz", "--labels", scratch / "t.csv"]
            compare(
                f"{options.rows:,} label rows, names {title}",
                options.programs,
                arguments,
                scratch,
                options.rounds,
            )


if __name__ == "__main__":
    main()
