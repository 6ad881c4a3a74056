"""The Python package gives what the command line gives."""

import copy
import csv
import html
import pickle
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.unsanitized

QUICK = {"snapshots": 3, "interval": 1000}
RANDOM = np.random.default_rng(8)
CODES, MASKS = RANDOM.random((6, 2, 3, 21)) < 0.5, RANDOM.random((6, 2, 3, 21)) < 0.8


def flags(keywords):
    for key, values in keywords.items():
        for value in values if isinstance(values, list) else [values]:
            yield f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")


def figures(result):
    """All of the JSON that does not depend on where and when it ran."""
    described = result if isinstance(result, dict) else result.to_dict()
    return {key: value for key, value in described.items() if key != "run"}


@pytest.fixture
def gallery(irb):
    """30 eyes of 3 samples, also saved as g.npz."""
    made = irb.synth(eyes=30, samples=3, seed=5)
    sides, sessions = np.arange(90) // 3 % 2, np.arange(90) % 2
    irb.Gallery(made.codes, made.masks, made.labels, made.names, sides, sessions).save("g.npz")
    return irb.load("g.npz")


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"shifts": 3, "min_bits": 1200, "rotate": "whole", "threshold": [0.3, 0.41]},
        {"comparator": ["daugman", "ssf"], "typical_bits": 900.5, "resamples": 150, "seed": 4},
        {"comparator": ["minhd", "learned"], "train_eyes": 12, "sigma": 1.5, "baseline": 0.55},
        {"comparator": "minhd+gaussfit", "shifts": 5, "min_bits": 1200, "rotate": "whole"},
        {"top": 3, "fpir": [0.2], "audit": 2, "same_side": True},
        {"cross_session": True, "kernel": "portable", "threads": 1},
    ],
    ids=str,
)
def test_match_is_the_command(irb, irisbatch, gallery, keywords):
    result = irb.match(gallery, **keywords)
    printed = irisbatch.json("match", "g.npz", *flags(keywords))
    assert figures(result) == figures(printed)
    assert result.to_dict()["run"]["kernel"] == printed["run"]["kernel"]


def test_probes_lists_and_written_scores_are_the_commands(irb, irisbatch, gallery):
    probes = gallery[1::3]
    probes.save("p.npz")
    listed = [(0, 0), (3, 80), (29, 89)]
    rows = (f"{probes.names[a]},{gallery.names[b]}\n" for a, b in listed)
    Path("pairs.csv").write_text("a,b\n" + "".join(rows))
    printed = irisbatch.json("match", "g.npz", "p.npz", "--pairs", "pairs.csv")
    for pairs in (listed, "pairs.csv"):
        assert figures(irb.match(gallery, probes, pairs=pairs)) == figures(printed)

    files = {"scores": "s.csv", "matrix": "m.npy", "bob": "b.txt", "pyeer": "e"}
    irisbatch("match", "g.npz", "p.npz", "--top=2", "--candidates=c.csv", *flags(files))
    ours = {key: f"py-{name}" for key, name in files.items()}
    irb.match(gallery, probes, top=2, **ours).save_candidates("py-c.csv")
    for name in ("s.csv", "m.npy", "b.txt", "e_genuine.txt", "e_impostor.txt", "c.csv"):
        assert Path(f"py-{name}").read_bytes() == Path(name).read_bytes()
    assert np.array_equal(irb.distances(gallery, probes), np.load("m.npy"))
    records = irb.pair_scores(gallery, probes)
    with open("s.csv") as file:
        written = list(csv.DictReader(file))
    assert list(probes.names[records["a"]]) == [row["a"] for row in written]
    for key in ("genuine", "shift", "differing", "valid", "score"):
        assert records[key] == pytest.approx([float(row[key]) for row in written], abs=1e-9)


def test_counts_and_distances_against_numpy(irb):
    gallery, probes = irb.Gallery(CODES, MASKS), irb.Gallery(CODES[:2], MASKS[:2])
    counts = irb.shift_counts(gallery, probes, shifts=4)
    for shift in range(-4, 5):
        valid = MASKS[:2, None] & np.roll(MASKS, shift, -1)
        differing = valid & (CODES[:2, None] ^ np.roll(CODES, shift, -1))
        assert np.array_equal(counts.valid[..., shift + 4], valid.sum((2, 3, 4)))
        assert np.array_equal(counts.differing[..., shift + 4], differing.sum((2, 3, 4)))
    least = (counts.differing / counts.valid).min(-1).astype(np.float32)
    assert np.array_equal(irb.distances(gallery, shifts=4)[:2], least)
    assert np.isnan(irb.distances(gallery, probes, min_bits=126)).all()


def test_a_matrix_of_several_batches(irb):
    codes = np.random.default_rng(1).random((4200, 1, 16)) < 0.5
    matrix = irb.distances(irb.Gallery(codes), shifts=0)
    for row in (0, 3900, 4199):
        assert np.array_equal(matrix[row], (codes != codes[row]).mean((1, 2)))


def test_curves_hold_the_reported_rates(irb, gallery):
    result = irb.match(gallery, comparator=["minhd", "ssf"], threshold=[0.3, 0.45], min_bits=1500)
    for name, reported in result.to_dict()["comparators"].items():
        curves, pairs = result.curves(name), reported["pairs"]
        scored = pairs["genuine"] + pairs["impostor"] - pairs["failed"]
        assert curves.genuine.sum() + curves.impostor.sum() == scored and pairs["failed"]
        for point in reported["at_threshold"]:
            (step,) = np.flatnonzero(curves.thresholds == point["threshold"])
            assert curves.fmr[step] == point["false_matches"] / pairs["impostor"]
            assert curves.fnmr[step] == point["false_non_matches"] / pairs["genuine"]
    unlabelled = irb.match(irb.Gallery(CODES)).curves()
    assert unlabelled.impostor.sum() == 15
    assert np.isnan(unlabelled.fmr).all() and np.isnan(unlabelled.fnmr).all()


def test_shards_and_checkpoints_give_the_whole(irb, gallery):
    whole, parts = figures(irb.match(gallery, top=2)), ["1.npz", "2.npz", "3.npz"]
    for shard, out in enumerate(parts, 1):
        assert irb.match_shard(gallery, shard=shard, shards=3, out=out, top=2).to_dict()
    assert figures(irb.merge(parts)) == whole
    with pytest.raises(irb.InputError):
        irb.merge(parts[1:])
    assert figures(irb.match(gallery, top=2, checkpoint="saved.npz")) == whole
    assert figures(irb.merge(["saved.npz"])) == whole


def test_models(irb, irisbatch, gallery, caplog):
    printed = irisbatch.json("train", "g.npz", "--train-eyes=10", "--out=cli.json")
    model = irb.train(gallery, train_eyes=10)
    model.save("py.json")
    assert model.to_dict() == irb.load_model("py.json").to_dict() == printed
    given = irb.match(gallery, comparator="gaussfit", model="cli.json")
    assert "left out" in caplog.text and "was trained" not in caplog.text
    on_the_spot = irb.match(gallery, comparator="gaussfit", train_eyes=10)
    assert figures(given) == figures(on_the_spot) and on_the_spot.model.to_dict() == printed
    assert "trained on the first 10 eyes" in caplog.text


def test_reports(irb, gallery):
    result = irb.match(irb.Gallery(CODES, MASKS, labels=['"><script>', "b", "c"] * 2))
    frame = re.fullmatch(r'<iframe sandbox [^<]*srcdoc="([^"<]*)"></iframe>', result._repr_html_())
    assert html.unescape(frame[1]) == result.to_html()
    assert "<svg" in result.to_html() and '"><script>' not in result.to_html()
    result.save_report("report.html")
    assert Path("report.html").read_text() == result.to_html()
    result.save_plots("plots")
    assert list(Path("plots").glob("*.svg"))
    assert "EER" in str(result)


@pytest.mark.parametrize(
    "keywords",
    [
        {"fraction": 0.25, "jv": -0.1, "jh": 0.4, "repeats": 2, "seed": 2**63, **QUICK},
        {"method": "exact", "marginals": True, "seed_mask": "sector.npy"},
    ],
    ids=str,
)
def test_reconstruct_is_the_command(irb, irisbatch, keywords):
    gallery = irb.Gallery(CODES, MASKS, labels=range(6))
    gallery.save("g.npz")
    sector = np.broadcast_to(np.arange(21) < 5, (3, 21))
    np.save("sector.npy", sector)
    printed = irisbatch.json("reconstruct", "g.npz", "--out=cli.npz", *flags(keywords))
    assert figures(irb.reconstruct_to_files(gallery, "py.npz", **keywords)) == figures(printed)
    assert Path("py.npz").read_bytes() == Path("cli.npz").read_bytes()

    if "seed_mask" in keywords:
        keywords = {**keywords, "seed_mask": sector}
    grown, saved, loaded = (
        irb.reconstruct(gallery, **keywords),
        np.load("cli.npz"),
        irb.load("cli.npz"),
    )
    assert figures(grown) == figures(printed)
    assert np.array_equal(np.packbits(grown.seeds, -1), saved["seeds"])
    assert np.array_equal(grown.probability, saved.get("probability"))
    assert np.array_equal(grown.starts[grown.seeds], grown.codes[grown.seeds])
    for key in ("codes", "masks", "labels"):
        assert np.array_equal(getattr(grown.gallery, key), getattr(loaded, key))


def test_reconstructions_of_several_batches(irb):
    codes = np.random.default_rng(6).random((30, 1, 16, 4096)) < 0.5
    keywords = {"fraction": 0.5, "repeats": 4, "snapshots": 1, "interval": 1, "marginals": True}
    grown = irb.reconstruct(irb.Gallery(codes), **keywords)  # 34 MB, and a batch holds 24
    assert np.array_equal(grown.codes[grown.seeds], codes.repeat(4, 0)[grown.seeds])
    assert np.array_equal(grown.probability, grown.codes) and grown.seeds.mean() == 0.5


def test_studies_are_the_command(irb, irisbatch, gallery):
    keywords = {"templates": 3, "repeats": 2, "jv": [0.1, 0.3], "jh": [0.2, 0.4, 0.6], **QUICK}
    coupling = irb.study_coupling(gallery, **keywords)
    printed = irisbatch.json("study", "coupling", "g.npz", *flags(keywords))
    assert figures(coupling) == figures(printed)
    point = next(point for point in printed["grid"] if (point["jv"], point["jh"]) == (0.3, 0.2))
    assert coupling.distance[1, 0] == point["mean"]

    keywords = {"templates": 4, "repeats": 2, "fraction": [0.2, 0.1], "threshold": 0.35, **QUICK}
    seeds = irb.study_seeds(gallery, **keywords)
    printed = irisbatch.json("study", "seeds", "g.npz", *flags(keywords))
    assert figures(seeds) == figures(printed)
    assert seeds.match_rates[1, 350] == printed["fractions"][1]["reconstructed"]["match_rate"]
    for study in (coupling, seeds):
        study.save_plots("plots")
        assert "<svg" in study.to_html()


def test_encode_and_synth_are_the_commands(irb, irisbatch):
    textures = np.random.default_rng(2).integers(256, size=(3, 64, 512), dtype=np.uint8)
    masks = np.broadcast_to(np.arange(512) < 400, textures.shape)
    Path("in").mkdir()
    for i in range(3):
        Image.fromarray(textures[i]).save(f"in/e{i}.png")
        Image.fromarray(masks[i] * np.uint8(255)).save(f"in/e{i}_mask.png")
    irisbatch("encode", "in", "--encoder=ma", "--eye-pattern=(\\d)", "--out=cli.npz")
    irb.encode_folder("in", "ma", eye_pattern="(\\d)").save("folder.npz")
    irb.encode(textures, "ma", masks, range(3), ["e0", "e1", "e2"]).save("arrays.npz")
    assert len({Path(f"{name}.npz").read_bytes() for name in ("cli", "folder", "arrays")}) == 1

    irisbatch("synth", "--like=masek", "--eyes=3", "--samples=2", "--seed=7", "--out=cli.npz")
    irb.synth("masek", eyes=3, samples=2, seed=7).save("py.npz")
    assert Path("py.npz").read_bytes() == Path("cli.npz").read_bytes()
    assert irb.load("py.npz").to_dict() == irisbatch.json("info", "py.npz")


@pytest.mark.parametrize(
    "held",
    [
        lambda bits: bits,
        lambda bits: bits.tolist(),
        lambda bits: bits.astype(">i4"),
        lambda bits: np.asfortranarray(bits, np.float16),
        lambda bits: bits.repeat(2, -1)[..., ::2],
    ],
)
def test_arrays_of_any_kind(irb, held):
    gallery = irb.Gallery(held(CODES), held(MASKS))
    assert np.array_equal(gallery.codes, CODES) and np.array_equal(gallery.masks, MASKS)
    assert (len(gallery), gallery.shape, gallery.labels) == (6, (2, 3, 21), None)


def test_texts_parts_and_copies(irb):
    labels = np.array(["é", 7, b"x", 2.0, Path("a/b"), np.int8(7)], object)
    gallery = irb.Gallery(CODES[:, 0], labels=labels, names=np.arange(6.0), shifts=3)
    assert list(gallery.labels) == ["é", "7", "x", "2", "a/b", "7"] and gallery.masks.all()
    for part in (gallery[gallery.labels == "7"], gallery[1::4], gallery[[1, -1]]):
        for kept in (part, pickle.loads(pickle.dumps(part)), copy.deepcopy(part)):
            assert np.array_equal(kept.codes, CODES[[1, 5], :1])
            assert (list(kept.names), kept.shifts) == (["1", "5"], 3)


def test_objects_like_those_of_open_iris(irb):
    bits = np.random.default_rng(3).random((3, 2, 2, 4, 40, 2)) < 0.6
    gallery = irb.Gallery([SimpleNamespace(iris_codes=[*c], mask_codes=[*m]) for c, m in bits])
    assert (gallery.shape, gallery.shifts) == ((4, 4, 40), 15)
    assert np.array_equal(gallery.codes[:, 2], bits[:, 0, 1, :, :, 0])
    assert np.array_equal(gallery.masks[:, 1], bits[:, 1, 0, :, :, 1])


MISTAKES = [
    ("Gallery(CODES * 2)", "InputError", "codes: it holds 2"),
    ("Gallery(CODES * 0.5)", "InputError", "it holds 0.5"),
    ("Gallery(CODES * 1j)", "InputError", "its type"),
    ("Gallery(CODES[0, 0])", "InputError", r"its shape is \(3, 21\)"),
    ("Gallery(CODES[:0])", "InputError", "no templates"),
    ("Gallery(np.ma.array(CODES, mask=~MASKS))", "UsageError", "masked array"),
    ("Gallery(CODES, MASKS[:, :, :1])", "InputError", "masks: its shape"),
    ("Gallery(CODES, MASKS & False)", "InputError", "probably inverted"),
    ("Gallery(CODES, labels=range(5))", "InputError", "labels: .* 6 templates"),
    ("Gallery(CODES, labels=[*'abcde', np.nan])", "InputError", "labels: item 5 is nan"),
    ("Gallery(CODES, labels=[*'abcde', ''])", "InputError", "labels: .* '5' has an empty label"),
    ("Gallery(CODES, labels=[*'abcde', 'nan'])", "InputError", "labels: .* '5' has no label"),
    ("Gallery(CODES, labels=dict(enumerate('abcabc')))", "InputError", "it is a dict"),
    ("load('absent.npz')", "InputError", "absent.npz"),
    ("load('g.npz\\0')", "UsageError", "null character"),
    ("load('g.npz', label='x')", "TypeError", "label"),
    ("match(CODES)", "TypeError", "expected a Gallery"),
    ("match(g, shift=3)", "TypeError", "shift"),
    ("match(g, shifts=2.5)", "TypeError", "shifts"),
    ("match(g, shifts=-1)", "UsageError", "negative"),
    ("match(g, shifts=2**32 + 1)", "UsageError", "too large"),
    ("shift_counts(g, shifts=10**9)", "UsageError", "from 0 to 64"),
    ("match(g, comparator='hd')", "UsageError", "minhd"),
    ("match(g, sigma=2)", "UsageError", "on the spot"),
    ("match(g, pairs=[(0, -1)])", "UsageError", "negative"),
    ("match(g, pairs=[(0, 90)])", "UsageError", "below 90"),
    ("match(g, device='opencl:31')", "DeviceError", "device"),
    ("match(g, scores='/dev/full')", "OutputError", "No space"),
    ("match(g, matrix='g.npz')", "UsageError", "would replace"),
    ("match(g[:9]).save_report('g.npz')", "UsageError", "would replace"),
    ("reconstruct(g, seed_mask=np.ones(5))", "InputError", "a template is"),
    ("encode(np.zeros((1, 64, 512)), 'ma')", "InputError", "float64"),
    ("synth(eyes=2**29, samples=2)", "MemoryError", "GB"),
]


@pytest.mark.parametrize(("call", "exception", "message"), MISTAKES)
def test_mistakes_are_exceptions(irb, gallery, call, exception, message):
    names = {**globals(), **vars(irb), "g": gallery}
    with pytest.raises(eval(exception, names), match=message):
        eval(call, names)
