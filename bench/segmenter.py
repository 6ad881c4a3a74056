"""Measures the segmenter: python bench/segmenter.py [renders] [rates] [real] [speed]

renders  contours and masks against the truth of rendered eyes, and refusals of shut or no eyes
rates    the equal error rate of rendered eyes, with found and with true geometry
real     frames of real eyes (a folder for each under --real), as they are and degraded
speed    `irisbatch encode` on one thread, over the time that Pillow takes to decode the PNGs

It needs the irisbatch package, NumPy and Pillow. The segmenter was tuned on the renderer's seeds below
800,000 and on the two eyes in ../shared/eyes, so the default seed is above those.
"""

from __future__ import annotations

import argparse
import io
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import irisbatch
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

ROOT = Path(__file__).resolve().parent.parent
SIZES = (320, 280), (640, 480)
BATCH = 100  # images in memory at once

Floats = NDArray[np.float64]


def errors(found: Floats, truth: Floats) -> Floats:
    """[N, 2]: the farthest that pupil and limbus are off, in pixels for each 100 of iris radius."""
    x, y, radius = (found - truth).reshape(-1, 2, 3).transpose(2, 0, 1)
    return np.asarray(100 * (np.hypot(x, y) + abs(radius)) / truth[:, 5:])


def rendered(count: int, seed: int, **options: Any) -> Iterator[tuple[Any, Any]]:
    for first in range(0, count, BATCH):
        eyes = min(BATCH, count - first)
        truth = irisbatch.synth_images(eyes=eyes, samples=1, seed=seed + first, **options)
        yield truth, irisbatch.segment(truth.images)


def measure_renders(arguments: argparse.Namespace) -> None:
    """Shares are of all images, so a refusal counts as a miss."""
    print("scene     size      accepted  pupil<1  limbus<3   both  off>10  IoU of accepted")
    for scene in ("ordinary", "hard", "shut", "eyeless"):
        for size in SIZES:
            offs, overlaps = [], []
            for truth, found in rendered(arguments.count, arguments.seed, scene=scene, size=size):
                offs.append(np.c_[found.ok, errors(found.circles, truth.circles)])
                pairs = zip(found.masks, truth.masks, found.ok)
                overlaps += [(a & b).sum() / (a | b).sum() for a, b, ok in pairs if ok]
            ok, pupil, limbus = np.concatenate(offs).T
            print(f"{scene:9} {size[0]}x{size[1]} {ok.mean():10.1%}", end="")
            if scene in ("ordinary", "hard"):
                near = pupil <= 1, limbus <= 3, (pupil <= 1) & (limbus <= 3)
                shares = *near, np.fmax(pupil, limbus) > 10
                print(*(f"{share.mean():8.1%}" for share in shares), end="")
                print(f"{np.mean(overlaps):7.3f}", end="")
            print(flush=True)


def measure_rates(arguments: argparse.Namespace) -> None:
    """The true geometry is tried on the images that the segmenter accepts, and on all."""
    print("scene     size     EER found  true, same images  true, all images")
    for scene, size in [("ordinary", size) for size in SIZES] + [("hard", SIZES[0])]:
        options = {"eyes": arguments.count // 10, "samples": 5, "seed": arguments.seed}
        truth = irisbatch.synth_images(scene=scene, size=size, **options)
        named: Any = {"labels": truth.labels, "names": truth.names}
        found: Any = irisbatch.encode(truth.images, **named)
        true: Any = irisbatch.encode(
            truth.images, masks=truth.masks, circles=truth.circles, **named
        )
        galleries = found, true[np.isin(true.names, found.names)], true
        rates = (irisbatch.match(gallery).to_dict()["eer"]["rate"] for gallery in galleries)
        print(f"{scene:9} {size[0]}x{size[1]}", *(f"{rate:14.2%}" for rate in rates), flush=True)


def as_jpeg(image: Image.Image) -> Image.Image:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=30)
    return Image.open(file)


def with_glare(image: Image.Image, circles: Floats, rng: np.random.Generator) -> Image.Image:
    """Two bright patches, as spectacles make, somewhere on the limbus to either side."""
    y, x = np.indices(image.size[::-1])
    grey = np.asarray(image, float)
    centre_x, centre_y, radius = np.nan_to_num(circles[3:], nan=image.height / 3)
    for side in (0, np.pi):
        angle, distance = side + rng.uniform(-0.9, 0.9), radius * rng.uniform(0.8, 1.2)
        across = (x - centre_x - distance * np.cos(angle)) / rng.uniform(0.15, 0.35)
        down = (y - centre_y - distance * np.sin(angle)) / rng.uniform(0.1, 0.25)
        grey += 255 * np.exp(-(((across**2 + down**2) / radius**2) ** 2))
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def scaled(image: Image.Image, factor: float) -> Image.Image:
    return image.resize((int(image.width * factor), int(image.height * factor)), Image.LANCZOS)


# Each takes an image, the circles that were found in it, and a random generator.
DEGRADATIONS: dict[str, Callable[..., Image.Image]] = {
    "as they are": lambda image, *_: image,
    "half size": lambda image, *_: scaled(image, 0.5),
    "2.5 x size": lambda image, *_: scaled(image, 2.5),
    "dimmed": lambda image, *_: image.point(lambda grey: grey // 4),
    "hazy": lambda image, *_: image.point(lambda grey: 70 + grey * 0.7),
    "blurred": lambda image, *_: image.filter(ImageFilter.GaussianBlur(2.5)),
    "JPEG": lambda image, *_: as_jpeg(image),
    "glare": with_glare,
}


def degrade(frames: list[Image.Image], clean: Floats, how: str) -> tuple[Any, Floats]:
    """Segments degraded frames. Also gives how far each one's contours are from the clean ones."""
    rng = np.random.default_rng(0)
    images = [np.asarray(DEGRADATIONS[how](*pair, rng)) for pair in zip(frames, clean)]
    found = irisbatch.segment(images)
    scale = images[0].shape[1] / frames[0].width
    half = np.array([0.5, 0.5, 0] * 2)
    return found, errors((found.circles + half) / scale - half, clean).max(axis=1)


def distances(found: Any, other: Any = None) -> Floats:
    """MinHD of every pair, over 8 shifts each way."""
    galleries = [
        irisbatch.encode(one.textures[one.ok], "masek", one.texture_masks[one.ok])
        for one in (found, other or found)
    ]
    scores = irisbatch.distances(*galleries)
    return np.asarray(scores.ravel() if other else scores[np.triu_indices(len(scores), 1)])


def measure_real(arguments: argparse.Namespace) -> None:
    """There is no truth, so `moved` counts contours a tenth of a radius from the clean frame's."""
    folders = sorted(path for path in arguments.real.iterdir() if path.is_dir())
    videos = [[Image.open(file) for file in sorted(path.glob("*.png"))] for path in folders]
    clean = [irisbatch.segment(list(map(np.asarray, frames))).circles for frames in videos]
    print("frames      ", *(f"{path.name}: accepted moved median HD |" for path in folders), end="")
    print(" least HD between eyes")
    for how in DEGRADATIONS:
        results = [degrade(frames, circles, how) for frames, circles in zip(videos, clean)]
        print(f"{how:12}", end="")
        for found, moved in results:
            counts = f"{found.ok.sum():12} of {len(found)} {(moved > 10).sum():5}"
            print(f"{counts} {np.nanmedian(distances(found)):9.3f} |", end="")
        print(f"{np.nanmin(distances(results[0][0], results[1][0])):8.3f}", flush=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_speed(arguments: argparse.Namespace) -> None:
    """The best of three turns each. Pillow saves the PNGs, at its usual compression."""
    count = min(arguments.count, 300)
    images = irisbatch.synth_images(eyes=count, samples=1, seed=arguments.seed, size=(640, 480))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.png") for name in images.names]
        for path, image in zip(paths, images.images):
            Image.fromarray(image).save(path)
        command = [
            arguments.program,
            "encode",
            folder,
            "--threads",
            "1",
            "--out",
            "/dev/null",
            "-q",
        ]
        turns = [
            (
                seconds(lambda: [Image.open(path).load() for path in paths]),
                seconds(lambda: subprocess.run(command, check=True)),
            )
            for _ in range(3)
        ]
    pillow, ours = 1000 * np.min(turns, axis=0) / count
    print(f"encode {ours:.2f} ms an image, Pillow {pillow:.2f} ms: {ours / pillow:.2f}x")


PARTS = {
    "renders": measure_renders,
    "rates": measure_rates,
    "real": measure_real,
    "speed": measure_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--count", type=int, default=1000, help="images of each scene and size")
    parser.add_argument("--seed", type=int, default=900_000)
    parser.add_argument("--real", type=Path, default=ROOT.parent / "shared" / "eyes")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "irisbatch")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    for part in arguments.parts:
        if part == "real" and not arguments.real.is_dir():
            print(f"skipped: {arguments.real} is absent")
        else:
            PARTS[part](arguments)
        print()


if __name__ == "__main__":
    main()
