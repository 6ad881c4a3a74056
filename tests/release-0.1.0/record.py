"""Makes files.tar.xz and results.json with a build of release 0.1.0 (commit ced20e5).

    python3 tests/release-0.1.0/record.py PATH/TO/irisbatch

files.tar.xz holds synthetic galleries, and the models, parts and half-finished checkpoints that
0.1.0 made of them. results.json holds what it printed. tests/test_release.py checks both.
"""

import hashlib
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent

MATCHES = [
    "ising.npz",
    "ising.npz --shifts 0",
    "ising.npz --shifts 21 --min-bits 1200 --threshold 0.3 --threshold 0.41",
    "ising.npz --rotate whole --shifts 5",
    "ising.npz --comparator daugman --typical-bits 900 --comparator ssf",
    "ising.npz --model model.json --comparator gaussfit --comparator minhd+gaussfit",
    "ising.npz --model model.json --comparator learned --top 4",
    "ising.npz --comparator minhd+gaussfit --train-eyes 10",
    "masek.npz --comparator minhd --comparator daugman",
    "masek.npz --shifts 40",
    "open-iris.npz --comparator open-iris-linear --comparator minhd",
    "many.npz --same-side",
    "many.npz --cross-session --audit 3",
    "many.npz probes.npz --same-side --cross-session",
    "unlabelled.npz --threshold 0.35",
]

# Each of these is also stored as three parts, and as a checkpoint.
LONG_RUNS = {
    "plain": "many.npz",
    "wide": "wide.npz",
    "comparators": "many.npz --comparator minhd --comparator ssf --comparator daugman --top 2",
    "model": "many.npz --model many.json --comparator learned --comparator minhd+gaussfit",
    "probes": "many.npz probes.npz --top 3 --fpir 0.05 --threshold 0.3 --same-side",
    "listed": "many.npz --pairs pairs.csv --comparator minhd --comparator open-iris-linear",
}

# Each writes the file that ends it.
FILES = [
    "match ising.npz --comparator minhd --comparator ssf --scores scores.csv",
    "match many.npz probes.npz --matrix matrix.npy",
    "match many.npz probes.npz --top 3 --candidates candidates.csv",
    "match masek.npz --bob bob.txt",
]

RECONSTRUCTIONS = [
    "masek.npz --snapshots 5 --interval 10000 --seed 3",
    "ising.npz --method random-site --snapshots 3 --interval 2000 --fraction 1/4",
    "probes.npz --method exact --repeats 2 --jv 0.3 --jh 0.5",
]


def hash_of(data):
    return hashlib.sha256(data).hexdigest()


def run(words):
    command = [PROGRAM, *words.split(), "--quiet"]
    return subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.PIPE).stdout


def make_galleries():
    for like, eyes in ("ising", 26), ("masek", 5), ("open-iris", 4):
        run(f"synth --like {like} --eyes {eyes} --samples 3 --out {like}.npz")

    # Enough small templates for several tiles, with a duplicate and one that is wholly masked.
    run("synth --like ising --eyes 150 --samples 5 --seed 1 --out large.npz")
    with np.load(FOLDER / "large.npz") as large:
        codes, masks = (np.unpackbits(large[key], -1)[:, :, 2:4, ::2] for key in ("codes", "masks"))
    (FOLDER / "large.npz").unlink()
    codes[21], masks[21], masks[33] = codes[2], masks[2], 0
    eye, sample = np.divmod(np.arange(len(codes)), 5)
    arrays = {
        "codes": codes.astype(bool),
        "masks": masks.astype(bool),
        "names": np.array([f"eye{e}_{s}" for e, s in zip(eye, sample)]),
        "labels": np.array([f"eye{e}" for e in eye]),
        "sides": np.array(["L", "R"])[eye % 2],
        "sessions": np.array(["spring", "autumn"])[sample % 2],
    }
    enrolled = (sample < 4) & (eye < 140)
    for name, chosen in ("many", enrolled), ("probes", sample == 4):
        np.savez(FOLDER / "raw.npz", shifts=4, **{k: v[chosen] for k, v in arrays.items()})
        run(f"import raw.npz --out {name}.npz")
    np.savez(FOLDER / "raw.npz", shifts=4, codes=codes[:40], masks=masks[:40])
    run("import raw.npz --out unlabelled.npz")

    # More than the 8,192 templates of one column of tiles.
    run("synth --like ising --eyes 2100 --samples 4 --seed 2 --out raw.npz")
    with np.load(FOLDER / "raw.npz") as wide:
        ring = np.unpackbits(wide["codes"], -1)[:, :1, 2:3, ::4].astype(bool)
    np.savez(FOLDER / "raw.npz", shifts=1, codes=ring, labels=np.arange(len(ring)) // 4)
    run("import raw.npz --out wide.npz")
    (FOLDER / "raw.npz").unlink()

    names = arrays["names"][enrolled]
    pairs = [(a, b) for b in range(len(names)) for a in range(max(b - 40, 0), b)]
    rows = [f"{names[a]},{names[b]}\n" for a, b in pairs]
    (FOLDER / "pairs.csv").write_text("a,b\n" + "".join(rows))


def interrupt(words, name):
    """Kills the run as soon as it has saved, until that falls before its end."""
    path = FOLDER / f"{name}-checkpoint.npz"
    options = ["--threads=1", "--kernel=portable", "--checkpoint-every=1e-9", "--quiet"]
    for _ in range(50):
        path.unlink(missing_ok=True)
        command = [PROGRAM, "match", *words.split(), *options, "--checkpoint", path]
        with subprocess.Popen(command, cwd=FOLDER, stdout=subprocess.DEVNULL) as process:
            while not path.exists() and process.poll() is None:
                pass
            process.kill()
        with np.load(path) as saved:
            if 0 < saved["next_tile"][0] < saved["end_tile"][0]:
                return
    sys.exit(f"{name} always finished")


def figures(result):
    """Less what may change: intervals, timing, settings, and the longer lists."""
    if isinstance(result, list):
        return [figures(item) for item in result[:3]]
    if not isinstance(result, dict):
        return result
    return {
        key: figures(value)
        for key, value in result.items()
        if key not in ("run", "settings") and "interval" not in key
    }


def record():
    run("train ising.npz --train-eyes 12 --out model.json")
    run("train many.npz --out many.json")
    for name, words in LONG_RUNS.items():
        interrupt(words, name)
        for shard in 1, 2, 3:
            run(f"match {words} --shard {shard}/3 --out {name}-part-{shard}.npz")
    stored = sorted(FOLDER.glob("[!.]*"))
    with tarfile.open(HERE / "files.tar.xz", "w:xz") as archive:
        for path in stored:
            archive.add(path, path.name)

    results = {"long_runs": LONG_RUNS, "matches": {}, "files": {}, "reconstructions": {}}
    for words in [*MATCHES, *LONG_RUNS.values()]:
        results["matches"][words] = figures(json.loads(run(f"match {words} --json")))
    for words in FILES:
        run(words)
        results["files"][words] = hash_of((FOLDER / words.split()[-1]).read_bytes())
    for words in RECONSTRUCTIONS:
        run(f"reconstruct {words} --out grown.npz")
        with np.load(FOLDER / "grown.npz") as grown:
            results["reconstructions"][words] = hash_of(grown["codes"].tobytes())
    # A line to each entry.
    sections = (
        f'"{name}": {{\n'
        + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in entries.items())
        + "\n}"
        for name, entries in results.items()
    )
    (HERE / "results.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    PROGRAM = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        FOLDER = Path(scratch)
        assert subprocess.check_output([PROGRAM, "--version"]).split() == [b"irisbatch", b"0.1.0"]
        make_galleries()
        record()
