"""A gallery, its probes, a model and the options are checked together, whatever their source."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from runs import figures
from test_match import noisy_eyes, rows

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def save(tmp_path):
    def write(name, gallery, chosen=slice(None), **more):
        arrays = {key: gallery[key][chosen] for key in gallery}
        if "origin" in more:  # which only a packed file has
            more.update(format_version=1, angles=arrays["codes"].shape[-1])
            arrays.update({key: np.packbits(arrays[key], axis=-1) for key in ("codes", "masks")})
        np.savez(tmp_path / name, **arrays, **more)
        return name

    return write


def named(eyes=6, samples=2, spelling="{}"):
    gallery = noisy_eyes(eyes, samples, noise=0.1)
    gallery["labels"] = np.array([spelling.format(eye) for eye in gallery["labels"]])
    gallery["names"] = np.array([f"img{i}" for i in range(eyes * samples)])
    return gallery


@pytest.mark.parametrize(
    "ours, theirs", [("{:03}", "{}"), ("S{}_L", "s{}_l"), ("{}", "{}.0"), ("e{}", "e{} ")]
)
def test_an_eye_spelled_otherwise_among_the_probes(irisbatch, irb, save, ours, theirs):
    save("g.npz", named(spelling=ours), slice(0, None, 2))
    save("p.npz", named(spelling=theirs), slice(1, None, 2))
    try:
        genuine = irb.match(irb.load("g.npz"), irb.load("p.npz")).to_dict()["pairs"]["genuine"]
    except irb.InputError as refusal:
        assert "the gallery" in str(refusal) and "the probes" in str(refusal)
        assert repr(ours.format(0)) in irisbatch.error("match", "g.npz", "p.npz")
    else:
        assert genuine == 6 and theirs.endswith(" ")  # spaces are trimmed on reading


def test_a_training_eye_spelled_otherwise(irisbatch, save):
    save("old.npz", named(8, 4, "{:03}"))
    irisbatch("train", "old.npz", "--train-eyes", 4, "--sigma", 2, "--out", "m.json")
    assert irisbatch.json("match", "old.npz", "--model", "m.json")["left_out"] == 16
    message = irisbatch.error("match", save("new.npz", named(8, 4)), "--model", "m.json")
    assert "training eyes" in message and "'000'" in message


def test_a_model_serves_only_what_it_was_trained_under(irisbatch, save, tmp_path):
    save("g.npz", named(8, 4), origin="encoder masek")
    under = ["--rotate", "whole", "--min-bits", 30]
    irisbatch("train", "g.npz", "--train-eyes", 4, "--sigma", 2, *under, "--out", "m.json")
    model = json.loads((tmp_path / "m.json").read_text())
    assert [model[key] for key in ("rotate", "min_bits", "origin")] == [
        "whole",
        30,
        "encoder masek",
    ]

    using = ["--model", "m.json", "--comparator", "gaussfit"]
    irisbatch("match", "g.npz", *using, *under)
    assert "--rotate whole" in irisbatch.error("match", "g.npz", *using, *under[2:])
    assert "--min-bits 30" in irisbatch.error("match", "g.npz", *using, *under[:2])
    other = save("o.npz", named(8, 4), origin="encoder ma")
    assert "encoder masek" in irisbatch.error("match", other, *using, *under)

    for key in ("rotate", "min_bits", "origin"):  # as release 0.1.0 wrote it
        del model[key]
    (tmp_path / "m.json").write_text(json.dumps(model))
    irisbatch("match", other, *using)


def test_templates_of_two_encoders(irisbatch, save):
    save("g.npz", named(), slice(0, None, 2), origin="encoder masek")
    save("p.npz", named(), slice(1, None, 2), origin="format osiris")
    assert "format osiris" in irisbatch.error("match", "g.npz", "p.npz")
    irisbatch("match", "g.npz", save("unknown.npz", named(), slice(1, None, 2)))


@pytest.mark.parametrize("ours, theirs, used", [(8, 15, 15), (15, 8, 15), (3, 8, 3), (3, 15, None)])
def test_the_shifts_that_either_side_records(irisbatch, save, ours, theirs, used):
    save("g.npz", named(), slice(0, None, 2), shifts=ours)
    save("p.npz", named(), slice(1, None, 2), shifts=theirs)
    if used:
        assert irisbatch.json("match", "g.npz", "p.npz")["settings"]["shifts"] == used
    else:
        assert "--shifts" in irisbatch.error("match", "g.npz", "p.npz")
    assert irisbatch.json("match", "g.npz", "p.npz", "--shifts", 2)["settings"]["shifts"] == 2


def test_a_recorded_rotation_is_the_default(irisbatch, save):
    whole = irisbatch.json("match", save("plain.npz", named(8, 4)), "--rotate", "whole")
    save("g.npz", named(8, 4), rotation="whole")
    assert figures(irisbatch.json("match", "g.npz")) == figures(whole)
    assert irisbatch.json("match", "g.npz", "--rotate", "rings")["digest"] != whole["digest"]
    assert irisbatch.json("train", "g.npz", "--sigma", 2, "--out", "m.json")["rotate"] == "whole"


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("comparator", ["minhd", "ssf"])
def test_a_probe_is_not_compared_with_itself(irisbatch, save, tmp_path, labelled, comparator):
    gallery = named(60, 2)  # enough pairs for cutoffs to close
    if not labelled:
        del gallery["labels"]
    probes = {key: gallery[key][10:70].copy() for key in gallery}
    probes["names"][0] = "copy"  # the same bits under another name
    probes["codes"][1] ^= True  # other bits under the same name
    both = [save("g.npz", gallery), save("p.npz", probes), "--comparator", comparator]
    files = ["--scores", "s.csv", "--matrix", "m.npy", "--candidates", "c.csv", "--top", 1]
    result = irisbatch.json("match", *both, *files)

    pairs = result["pairs"]
    counted = pairs["genuine"] + pairs["impostor"] if labelled else result["all"]["count"]
    scores = rows(tmp_path / "s.csv")[1:]
    assert counted == len(scores) == 60 * 120 - 58
    assert [a for a, b, *_ in scores if a == b] == ["img11"]
    assert {probe for probe, _, found, *_ in rows(tmp_path / "c.csv") if probe == found} <= {
        "img11"
    }
    assert not np.isnan(np.load(tmp_path / "m.npy")).any()

    for shard in ("1", "2"):
        irisbatch("match", *both, "--top", 1, "--shard", f"{shard}/2", "--out", f"{shard}.npz")
    assert figures(irisbatch.json("merge", "1.npz", "2.npz")) == figures(result)


def test_nameless_probes_are_the_gallery_only_if_they_are_all_of_it(irb):
    codes = named()["codes"]
    gallery = irb.Gallery(codes)
    assert len(irb.pair_scores(gallery, irb.Gallery(codes))) == 12 * 11
    assert len(irb.pair_scores(gallery, irb.Gallery(codes[[*range(11), 0]]))) == 12 * 12
    assert len(irb.pair_scores(gallery, gallery[4:6])) == 2 * 11  # a subset has names


def test_one_template_under_two_labels(irisbatch, save):
    message = irisbatch.error("match", save("g.npz", named()), save("p.npz", named(spelling="x{}")))
    assert "'img0' is in both" in message


def test_failures_to_enrol_reach_parts_and_merges(irisbatch, save):
    lost = {"failures": [["a.png", "no pupil"], ["b.png", "no pupil"]]}
    both = [save("g.npz", named(), slice(0, 9), **lost), save("p.npz", named(), slice(9, None))]
    assert irisbatch.json("match", *both, "--out", "all.npz")["failed_to_enrol"] == 2
    assert irisbatch.json("merge", "all.npz")["failed_to_enrol"] == 2
    save("g.npz", named(), slice(0, 9))
    assert "another run" in irisbatch.error("match", *both, "--checkpoint", "all.npz")


def test_parts_name_their_comparators(irisbatch, save, tmp_path):
    asked = ["--comparator", "ssf", "--comparator", "minhd", "--fmr", 0.2]
    result = irisbatch.json("match", save("g.npz", named()), *asked, "--out", "p.npz")
    assert figures(irisbatch.json("merge", "p.npz")) == figures(result)
    assert [point["target"] for point in result["at_fmr"]] == [0.2]
    arrays = dict(np.load(tmp_path / "p.npz"))
    assert list(arrays["comparator_names"]) == [b"ssf", b"minhd"]
    arrays["comparator_names"][0] = b"future"
    np.savez(tmp_path / "p.npz", **arrays)
    assert "'future'" in irisbatch.error("merge", "p.npz")


def test_a_part_of_the_first_version_merges_with_a_new_one(irisbatch, tmp_path):
    old = [shutil.copy(SAMPLES / f"part-v1-{shard}.npz", tmp_path) for shard in (1, 2)]
    irisbatch("match", SAMPLES / "run-v1.npz", "--top", 1, "--shard", "2/2", "--out", "new.npz")
    assert figures(irisbatch.json("merge", old[0], "new.npz")) == figures(
        irisbatch.json("merge", *old)
    )


@pytest.mark.parametrize(
    "options, words",
    [
        ({"comparator": "daugman", "typical_bits": 0.5}, "from 1 to"),
        ({"comparator": "daugman", "typical_bits": -1}, "negative"),
        ({"typical_bits": 100}, "for --comparator daugman"),
        ({"shifts": 1000}, "from 0 to 20"),
        ({"min_bits": 241}, "240 bits"),
        ({"fmr": 5}, "fraction"),
        ({"top": 0}, "1 or more"),
        ({"skip_unknown": True}, "list of pairs"),
        ({"sigma": 2}, "training on the spot"),
    ],
)
def test_an_option_is_honoured_or_refused(irb, save, options, words):
    with pytest.raises(irb.UsageError, match=words):
        irb.match(irb.load(save("g.npz", named())), **options)


def test_python_refuses_before_the_work_and_keeps_the_result_after_it(irb, save):
    gallery = named()
    labelled = irb.load(save("g.npz", gallery))
    with pytest.raises(irb.UsageError, match="one comparator"):
        irb.distances(labelled, comparator=["minhd", "ssf"])
    with pytest.raises(irb.InputError, match="genuine"):
        irb.match(irb.Gallery(gallery["codes"]), pyeer="x", checkpoint="saved.npz")
    assert not Path("saved.npz").exists()
    with pytest.raises(irb.OutputError) as failure:
        irb.match(labelled, bob="/dev/full", scores="s.csv")
    assert failure.value.result.to_dict()["pairs"]["genuine"] == 6
    assert len(rows("s.csv")) == 1 + 66


@pytest.mark.parametrize("more", [[], ["p.npz"], ["--pairs", "list.csv"]])
def test_files_from_one_pass_equal_those_from_their_own(irisbatch, save, tmp_path, more):
    save("g.npz", named(150, 2))
    save("p.npz", named(150, 2), slice(100, None))
    listed = np.random.default_rng(0).integers(0, 300, (5000, 2))
    (tmp_path / "list.csv").write_text("a,b\n" + "".join(f"img{a},img{b}\n" for a, b in listed))
    files = {"--scores": "{}.csv", "--matrix": "{}.npy", "--bob": "{}.txt", "--pyeer": "{}"}
    together = [word.format("all") for option in files.items() for word in option]
    irisbatch("match", "g.npz", *more, *together, "--memory", "1M")  # in several batches
    for option, name in files.items():
        irisbatch("match", "g.npz", *more, option, name.format("one"))
    for ending in (".csv", ".npy", ".txt", "_genuine.txt", "_impostor.txt"):
        assert (tmp_path / f"all{ending}").read_bytes() == (tmp_path / f"one{ending}").read_bytes()
