"""other_tools.py faiss-cpu|open-iris GALLERY SHIFTS THREADS: prints a version and pairs per second.

speed.py runs this under each tool's own Python, as the two need different versions of NumPy.
Loading, and turning the probes, are not held against them.
"""

import sys
import time
from importlib.metadata import version
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def unpacked(gallery: Path, key: str, count: int) -> NDArray[np.bool_]:
    with np.load(gallery) as file:
        return np.unpackbits(file[key][:count], axis=-1).astype(bool)


def faiss_rate(gallery: Path, shifts: int, threads: int) -> float:
    """A flat binary index, with a query for each shift. It ignores masks and keeps only the nearest."""
    import faiss

    codes = unpacked(gallery, "codes", 2000)
    probes = codes[: 1_000_000 * threads // codes[0].size]
    turned = np.concatenate([np.roll(probes, s, axis=-1) for s in range(-shifts, shifts + 1)])
    queries = np.packbits(turned.reshape(len(turned), -1), axis=-1)
    faiss.omp_set_num_threads(threads)
    index = faiss.IndexBinaryFlat(codes[0].size)
    index.add(np.packbits(codes.reshape(len(codes), -1), axis=-1))
    start = time.perf_counter()
    index.search(queries, 1)
    return len(probes) * len(codes) / (time.perf_counter() - start)


def open_iris_rate(gallery: Path, shifts: int, threads: int) -> float:
    """Its simple matcher has one thread, and is credited with perfect scaling."""
    from iris.io.dataclasses import IrisTemplate
    from iris.nodes.matcher.simple_hamming_distance_matcher import SimpleHammingDistanceMatcher

    def wavelets(planes: NDArray[np.bool_]) -> list[NDArray[np.bool_]]:
        return [np.stack(list(planes[i : i + 2]), axis=-1) for i in (0, 2)]

    templates = [
        IrisTemplate(iris_codes=wavelets(code), mask_codes=wavelets(mask), iris_code_version="v0.1")
        for code, mask in zip(unpacked(gallery, "codes", 25), unpacked(gallery, "masks", 25))
    ]
    matcher = SimpleHammingDistanceMatcher(rotation_shift=shifts)
    start = time.perf_counter()
    scores = [matcher.run(a, b) for a, b in combinations(templates, 2)]
    return threads * len(scores) / (time.perf_counter() - start)


if __name__ == "__main__":
    tool, path, shift_limit, thread_count = sys.argv[1:]
    rate = {"faiss-cpu": faiss_rate, "open-iris": open_iris_rate}[tool]
    print(version(tool), rate(Path(path), int(shift_limit), int(thread_count)))
