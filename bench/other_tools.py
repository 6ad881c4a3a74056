"""other_tools.py TOOL GALLERY SHIFTS: prints the tool's pairs per second on one thread.

TOOL is numkong, faiss-cpu or open-iris. speed.py runs this under a Python that has the tool.
Loading, packing and turning the probes are not held against it.
"""

import sys
import timeit
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TEMPLATES = 2000
PROBE_BITS = 1_000_000  # so that every shape takes about as long


def least_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def unpacked(gallery: Path, key: str, count: int) -> NDArray[np.bool_]:
    with np.load(gallery) as file:
        return np.unpackbits(file[key][:count], axis=-1).astype(bool)


def codes_and_queries(gallery: Path, shifts: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Flat packed codes without their masks, and the first few again at every shift."""
    codes = unpacked(gallery, "codes", TEMPLATES)
    probes = codes[: PROBE_BITS // codes[0].size]
    turned = np.concatenate([np.roll(probes, s, axis=-1) for s in range(-shifts, shifts + 1)])
    return (
        np.packbits(codes.reshape(len(codes), -1), axis=-1),
        np.packbits(turned.reshape(len(turned), -1), axis=-1),
    )


def numkong_rate(gallery: Path, shifts: int) -> float:
    """A matrix of Hamming distances, with a row for each shift. It ignores masks."""
    import numkong

    codes, queries = codes_and_queries(gallery, shifts)
    packed = numkong.hammings_pack(codes)
    distances = numkong.hammings_packed(queries, packed)
    assert np.asarray(distances)[0, -1] == np.unpackbits(queries[0] ^ codes[-1]).sum()
    seconds = least_seconds(lambda: numkong.hammings_packed(queries, packed, out=distances))
    return len(queries) / (2 * shifts + 1) * len(codes) / seconds


def faiss_rate(gallery: Path, shifts: int) -> float:
    """A flat binary index, with a query for each shift. It ignores masks and keeps the nearest."""
    import faiss

    codes, queries = codes_and_queries(gallery, shifts)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexBinaryFlat(8 * codes.shape[1])
    index.add(codes)
    seconds = least_seconds(lambda: index.search(queries, 1))
    return len(queries) / (2 * shifts + 1) * len(codes) / seconds


def open_iris_rate(gallery: Path, shifts: int) -> float:
    """Its simple matcher, which is MinHD."""
    from iris.io.dataclasses import IrisTemplate
    from iris.nodes.matcher.simple_hamming_distance_matcher import SimpleHammingDistanceMatcher

    def wavelets(planes: NDArray[np.bool_]) -> list[NDArray[np.bool_]]:
        return [np.stack(list(planes[i : i + 2]), axis=-1) for i in (0, 2)]

    templates = [
        IrisTemplate(iris_codes=wavelets(code), mask_codes=wavelets(mask), iris_code_version="v0.1")
        for code, mask in zip(unpacked(gallery, "codes", 25), unpacked(gallery, "masks", 25))
    ]
    matcher = SimpleHammingDistanceMatcher(rotation_shift=shifts)
    pairs = list(combinations(templates, 2))
    return len(pairs) / least_seconds(lambda: [matcher.run(a, b) for a, b in pairs])


if __name__ == "__main__":
    tool, path, shift_limit = sys.argv[1:]
    rate = {"numkong": numkong_rate, "faiss-cpu": faiss_rate, "open-iris": open_iris_rate}[tool]
    print(rate(Path(path), int(shift_limit)))
