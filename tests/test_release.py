"""Release 0.1.0's results, stored files and manual still hold. See release-0.1.0/record.py."""

import hashlib
import json
import re
import shutil
import tarfile

import numpy as np
import pytest
from conftest import ROOT
from examples import blocks, run_examples, unknown_options
from PIL import Image

RELEASE = ROOT / "tests/release-0.1.0"
RESULTS = json.loads((RELEASE / "results.json").read_text())
_, *SECTIONS = re.split(r"^## (.*)", (RELEASE / "manual.md").read_text(), flags=re.MULTILINE)
MANUAL = dict(zip(SECTIONS[::2], SECTIONS[1::2]))


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(RELEASE / "files.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture
def stored(unpacked, tmp_path):
    shutil.copytree(unpacked, tmp_path, dirs_exist_ok=True)


def assert_holds(now, then, where="result"):
    """A result may gain keys. Of a list, only the start was recorded."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{where}.{key} is gone"
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        assert len(now[:3]) == len(then), where
        for i, value in enumerate(then):
            assert_holds(now[i], value, f"{where}[{i}]")
    elif where.endswith("d_prime") and then is not None:
        assert abs(now) == pytest.approx(then, rel=1e-9), where  # it had no sign
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-9), where
    else:
        assert now == then, where


def without_run(result):
    return {key: value for key, value in result.items() if key != "run"}


@pytest.mark.parametrize("words", RESULTS["matches"])
def test_a_match_gives_the_same_digest_and_figures(irisbatch, stored, words):
    assert_holds(irisbatch.json("match", *words.split()), RESULTS["matches"][words])


@pytest.mark.parametrize("words", RESULTS["files"])
def test_a_score_file_has_the_same_bytes(irisbatch, stored, tmp_path, words):
    irisbatch(*words.split())
    written = (tmp_path / words.split()[-1]).read_bytes()
    assert hashlib.sha256(written).hexdigest() == RESULTS["files"][words]


@pytest.mark.parametrize("words", RESULTS["reconstructions"])
def test_a_reconstruction_has_the_same_bits(irisbatch, stored, tmp_path, words):
    irisbatch("reconstruct", *words.split(), "--out", "grown.npz")
    with np.load(tmp_path / "grown.npz") as grown:
        bits = grown["codes"].tobytes()
    assert hashlib.sha256(bits).hexdigest() == RESULTS["reconstructions"][words]


@pytest.mark.parametrize("name", RESULTS["long_runs"])
def test_parts_merge_alone_and_with_new_ones(irisbatch, stored, name):
    words = RESULTS["long_runs"][name]
    parts = [f"{name}-part-{shard}.npz" for shard in (1, 2, 3)]
    old = irisbatch.json("merge", *parts)
    assert_holds(old, RESULTS["matches"][words])
    irisbatch("match", *words.split(), "--shard", "2/3", "--out", parts[1])
    assert_holds(irisbatch.json("merge", *parts), RESULTS["matches"][words])


@pytest.mark.parametrize("name", RESULTS["long_runs"])
def test_a_checkpoint_resumes(irisbatch, stored, name):
    command = ["match", *RESULTS["long_runs"][name].split(), "--json"]
    done = irisbatch(*command, "--checkpoint", f"{name}-checkpoint.npz")
    assert 0 < float(re.search(r"resuming from .* ([\d.]+)% done", done.stderr)[1]) < 100
    whole = irisbatch(*command)
    assert without_run(json.loads(done.stdout)) == without_run(json.loads(whole.stdout))


@pytest.mark.unsanitized
def test_a_gallery_opens_whole(irb, stored):
    gallery = irb.load("many.npz")
    with np.load("many.npz") as file:
        for key in "codes", "masks":
            assert np.array_equal(getattr(gallery, key), np.unpackbits(file[key], -1))
        for key in "names", "labels", "sides", "sessions":
            assert list(getattr(gallery, key)) == list(file[key])
        assert gallery.shifts == file["shifts"]


def make_the_readers_own_data(irb, folder):
    """Synthetic stand-ins for the folders templates/ and textures/, named as CASIA's are."""
    random = np.random.default_rng(0)
    templates = irb.synth(eyes=24, samples=3)
    irises = random.random((24, 16, 64))
    for name in "templates", "textures":
        (folder / name).mkdir()
    for i, (code, mask) in enumerate(zip(templates.codes, templates.masks)):
        name = f"S1{i // 3:03}L{i % 3:02}"
        np.save(folder / f"templates/{name}_code.npy", code)
        np.save(folder / f"templates/{name}_mask.npy", mask)
        coarse = 170 * irises[i // 3] + 80 * random.random((16, 64))
        texture = Image.fromarray(coarse.astype(np.uint8)).resize((512, 64), Image.BICUBIC)
        texture.save(folder / f"textures/{name}.bmp")


@pytest.mark.unsanitized
@pytest.mark.parametrize("page", [page for page in MANUAL if page != "install.md"])
def test_the_manuals_examples_run(irb, irisbatch, tmp_path, monkeypatch, page):
    """test_install.py builds those of install.md."""
    make_the_readers_own_data(irb, tmp_path)
    run_examples(MANUAL[page], page, irb, tmp_path, monkeypatch)
    assert not unknown_options(MANUAL[page], irisbatch)


def test_the_manuals_model_loads(irisbatch, stored, tmp_path):
    (model,) = (code for language, code in blocks(MANUAL["comparators.md"]) if language == "json")
    (tmp_path / "typed.json").write_text(model)
    result = irisbatch.json("match", "masek.npz", "--model=typed.json", "--comparator=gaussfit")
    assert result["settings"]["model"]["sigma"] == 1.6
