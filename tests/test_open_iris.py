"""Against the real open-iris package, on its own objects. Skipped where it is not installed."""

import json
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.unsanitized

iris = pytest.importorskip("iris", reason="pip install open-iris")


@pytest.fixture(scope="module")
def templates():
    """Four synthetic eyes, three times each: turned, noisy and partly masked."""
    random, shape, made = np.random.default_rng(4), (2, 16, 256, 2), []
    for eye in random.random((4, *shape)) < 0.5:
        for turn in random.integers(-9, 10, 3):
            code = np.roll(eye, turn, axis=2) ^ (random.random(shape) < 0.2)
            mask = random.random(shape) < 0.9
            mask[:, 8:, : random.integers(100)] = False
            made.append(
                iris.IrisTemplate(iris_codes=[*code], mask_codes=[*mask], iris_code_version="v0.1")
            )
    return made


@pytest.mark.parametrize(
    ("normalise", "comparator", "tolerance"),
    [(False, "minhd", 0), (True, "open-iris-linear", 1e-5)],
)
def test_its_simple_matcher_agrees(irb, templates, normalise, comparator, tolerance):
    matcher = iris.SimpleHammingDistanceMatcher(normalise=normalise)
    gallery = irb.Gallery(templates)
    ours = irb.pair_scores(gallery, gallery, comparator=comparator)["score"]
    theirs = np.array([matcher.run(a, b) for a in templates for b in templates if a is not b])
    assert np.abs(ours - theirs).max() <= tolerance
    assert (theirs < 0.35).sum() == 24  # the genuine pairs, both ways round


@pytest.mark.filterwarnings("ignore:invalid value")  # it divides by an empty half
def test_its_default_matcher_agrees(irb, templates):
    def without(template, angles):
        masks = np.array(template.mask_codes)
        masks[:, :, angles] = False
        return iris.IrisTemplate(
            iris_codes=template.iris_codes, mask_codes=[*masks], iris_code_version="v0.1"
        )

    lost = [slice(128), slice(128, None), slice(120), slice(135, None)]
    chosen = [*templates[:4], *map(without, templates[1:], lost)]
    matcher = iris.HammingDistanceMatcher()
    theirs = np.array([[matcher.run(a, b) for b in chosen] for a in chosen])
    ours = irb.distances(irb.Gallery(chosen), comparator="open-iris", min_bits=1)
    assert np.abs(ours - theirs).max() <= 1e-6
    assert np.abs(theirs - theirs.T).max() > 0.01


def test_its_objects_and_its_files_give_one_gallery(irb, templates):
    Path("all.jsonl").write_text("\n".join(json.dumps(t.serialize()) for t in templates))
    from_objects, from_file = irb.Gallery(templates), irb.load("all.jsonl")
    for key in ("codes", "masks", "shifts"):
        assert np.array_equal(getattr(from_objects, key), getattr(from_file, key))
