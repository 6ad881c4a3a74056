"""What the tests of shards, checkpoints and ranks share."""

import time

import numpy as np

# Options that give every array of a tally something to hold.
BUSY = ["--top", "3", "--threshold", "0.2", "--comparator", "minhd", "--comparator", "ssf"]


def make_gallery(path, count, seed=0):
    """Synthetic templates of 2 x 32 bits, three to an eye, with twins and one wholly masked."""
    random = np.random.default_rng(seed)
    eyes = random.permutation(count) // 3
    codes = (random.random((count, 2, 32)) < 0.5)[eyes] ^ (random.random((count, 2, 32)) < 0.1)
    masks = random.random(codes.shape) < 0.9
    codes[-2], masks[-2], masks[5] = codes[1], masks[1], False
    sides = np.array(["L", "R"])[eyes % 2]
    np.savez(path, codes=codes, masks=masks, labels=eyes, sides=sides, shifts=2)
    return path


def figures(result):
    return {key: value for key, value in result.items() if key != "run"}


def next_tile(checkpoint):
    if not checkpoint.exists():
        return 0
    with np.load(checkpoint) as file:
        return int(file["next_tile"][0])


def wait_for(condition, process):
    """Returns early if the process ends."""
    while not condition() and process.poll() is None:
        time.sleep(0.002)
