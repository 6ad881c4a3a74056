"""Which template is which: folders, gallery with probes, labels, pair lists and provenance."""

import csv
import json
import os
import pickle

import numpy as np
import pytest
import writers
from writers import eyes, holds, imported

CODES, MASKS = eyes((2, 8, 128), 8)
NAMES = [f"img{i}" for i in range(8)]
EYES = [0, 0, 1, 1, 2, 2, 3, 3]


def write(path, *lines):
    with open(path, "w") as file:
        file.write("\n".join(lines) + "\n")


def save(path, which=slice(None), **arrays):
    np.savez(path, codes=CODES[which], masks=MASKS[which], **arrays)


def save_folder(folder, indices):
    """Its templates are named 0, 1 and so on."""
    os.makedirs(folder)
    for name, index in enumerate(indices):
        writers.npy(f"{folder}/{name}", CODES[index], MASKS[index])


def genuine(irisbatch, *arguments):
    return irisbatch.json("match", *arguments)["pairs"]["genuine"]


def scored(irisbatch, *arguments):
    irisbatch("match", *arguments, "--scores", "scores.csv")
    with open("scores.csv") as file:
        return sorted((row["a"], row["b"]) for row in csv.DictReader(file))


@pytest.fixture(autouse=True)
def _in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


# Folders


def test_links_add_no_template_twice(irisbatch):
    save_folder("store/run1", range(4))
    os.symlink("run1", "store/latest")
    os.symlink("run1/0.npy", "store/best.npy")
    os.symlink("run1/0_mask.npy", "store/best_mask.npy")
    save_folder("elsewhere", [4])
    for link in ("store/x", "store/y"):
        os.symlink("../elsewhere", link)
    gallery = imported(irisbatch, "store")
    assert gallery["names"] == ["run1/0", "run1/1", "run1/2", "run1/3", "x/0"]
    assert holds(gallery, CODES[:5], MASKS[:5]) and "4 linked" in gallery["notes"]


def test_a_folder_of_links_is_read_through_them(irisbatch):
    save_folder("all", range(3))
    os.mkdir("some")
    for name in ("1.npy", "1_mask.npy", "2.npy", "2_mask.npy"):
        os.symlink(f"../all/{name}", f"some/{name}")
    assert holds(imported(irisbatch, "some"), CODES[1:3], MASKS[1:3])


def test_files_passed_over_are_counted_by_kind(irisbatch):
    save_folder("store", range(4))
    write("store/settings.json", '{"template": null, "code": 3}')
    np.savez("store/stack.npz", codes=CODES.reshape(16, 8, 128))
    np.save("store/labels.npy", [0, 0, 1, 1])
    for name in ("a.log", "b.log", "notes.txt", "old.pkl"):
        write(f"store/{name}", "not a template")
    gallery = imported(irisbatch, "store")
    assert holds(gallery, CODES[:4], MASKS[:4])
    assert (
        "passed over 7 files (1 .json, 2 .log, 1 .npy, 1 .npz, 1 .pkl, 1 .txt)" in gallery["notes"]
    )


@pytest.mark.parametrize("other", ["b_2.png", "b_2_template.png", "b_2_lg.png"])
def test_a_second_naming_habit_is_not_left_out(irisbatch, tmp_path, other):
    writers.write_folder(tmp_path / "in", writers.usit)
    for index in range(12):
        writers.save_image(f"in/a_eye{index}.png", np.eye(300))
    os.rename("in/b_2_code.png", f"in/{other}")
    assert f"{other} seems to be a template" in irisbatch.error("info", "in")
    assert len(imported(irisbatch, "in", "--code-suffix", "_code")["names"]) == 3


def test_a_second_container_is_not_left_out(irisbatch):
    save_folder("store", range(3))
    np.savez("store/3.npz", code=CODES[3], mask=MASKS[3])
    assert "seems to be a template" in irisbatch.error("info", "store")


@pytest.mark.parametrize("source", ["store", "store/0.pkl"])
def test_pickles_are_never_opened(irb, source):
    os.mkdir("store")
    with open("store/0.pkl", "wb") as file:
        pickle.dump(CODES[0], file)
    with pytest.raises(irb.InputError, match="pickles"):
        irb.load(source)


def test_names_that_are_not_utf8_stay_apart(irisbatch):
    os.mkdir("store")
    for index, name in enumerate(["Müller_1", "Müller_2", "Möller_1", "Möller_2"]):
        writers.npy(os.fsdecode(f"store/{name}".encode("latin-1")), CODES[index], MASKS[index])
    labels = imported(irisbatch, "store", "--eye-pattern", r"(\w+)_")["labels"]
    assert labels == ["Möller", "Möller", "Müller", "Müller"]


def test_escape_codes_in_names_do_not_reach_the_terminal(irisbatch):
    save("g.npz", names=["\x1b[2J\x9b", *NAMES[1:]], **{"\x1b[31m": EYES})
    write("list.csv", "\x1b[0;title\x07,img1")
    outputs = [
        irisbatch.error("info", "g.npz", "--eye-pattern", "(img)"),
        irisbatch.error("match", "g.npz", "--pairs", "list.csv"),
        irisbatch("info", "g.npz").stdout,
    ]
    assert all("[" in text and text.replace("\n", "").isprintable() for text in outputs)


# A gallery and its probes


def test_a_label_row_never_serves_two_templates(irb, irisbatch):
    save_folder("gallery", [0, 2, 4, 6])
    save_folder("probes", [7, 5, 3, 1])
    rows = [f"gallery/{i}.npy,e{i}" for i in range(4)] + [
        f"probes/{i}.npy,e{3 - i}" for i in range(4)
    ]
    command = "gallery", "probes", "--labels", "t.csv"
    for prefix in ("", "D:\\data\\"):
        write("t.csv", "name,eye", *(prefix + row for row in rows))
        gallery, probes = irb.load_both("gallery", "probes", labels="t.csv")
        assert list(probes.labels) == list(gallery.labels[::-1]) == ["e3", "e2", "e1", "e0"]
        write("t.csv", "name,eye", *(prefix + row for row in rows[:-1]))
        assert "no row names the template '3'" in irisbatch.error("match", *command)
        with pytest.raises(irb.InputError, match="no row names"):
            irb.load("probes", labels="t.csv")
    write("t.csv", "name,eye", *(f"{i},e{i}" for i in range(4)))
    assert "its own row" in irisbatch.error("match", *command)
    with pytest.raises(irb.InputError, match="its own row"):
        irb.load_both("gallery", "probes", labels="t.csv")


def test_rows_may_name_gallery_files(irisbatch):
    save("g.npz", slice(0, 8, 2))
    save("p.npz", slice(1, 8, 2))
    write("t.csv", "name,eye", *(f"{file}/{i},e{i}" for file in ("g.npz", "p") for i in range(4)))
    assert genuine(irisbatch, "g.npz", "p.npz", "--labels", "t.csv") == 4


def test_a_mask_never_serves_two_templates(irb, irisbatch):
    for side, folder in enumerate(["gallery", "probes"]):
        os.makedirs(f"masks/{folder}")
        os.mkdir(folder)
        np.save(f"{folder}.npy", CODES[side::2])
        for i in range(4):
            np.save(f"{folder}/{i}.npy", CODES[2 * i + side])
            np.save(f"masks/{folder}/{i}.npy", MASKS[2 * i + side])
    _, probes = irb.load_both("gallery", "probes", masks="masks")
    assert np.array_equal(probes.masks, MASKS[1::2])
    assert "would serve both" in irisbatch.error(
        "match", "gallery", "probes", "--masks", "masks/gallery"
    )
    np.save("valid.npy", MASKS[::2])
    with pytest.raises(irb.InputError, match="would serve both"):
        irb.load_both("gallery.npy", "probes.npy", masks="valid.npy")


def test_probes_inside_the_gallerys_folder(irisbatch):
    save_folder("store", range(4))
    save_folder("store/probes", range(4, 8))
    assert "is inside" in irisbatch.error("match", "store", "store/probes")


def test_a_gallery_given_twice_is_not_compared_with_itself(irb, irisbatch):
    save("g.npz", names=NAMES)
    write("t.csv", "name,eye", *(f"{name},e{eye}" for name, eye in zip(NAMES, EYES)))
    assert genuine(irisbatch, "g.npz", "g.npz", "--labels", "t.csv") == 8
    gallery = irb.Gallery(CODES, MASKS, labels=EYES, names=NAMES)
    assert irb.match(gallery, gallery[4:6]).to_dict()["pairs"]["genuine"] == 2


@pytest.mark.parametrize(
    "one, other",
    [("007", "7"), ("a", "A"), ("a", "a "), ("s07_L", "S7_l"), ("7", "7.0"), ("7", "\uff10\uff17")],
)
def test_labels_that_differ_only_in_spelling(irb, irisbatch, one, other):
    save("g.npz", slice(2), labels=[one, "x"])
    save("p.npz", slice(2, 4), labels=[other, "x"])
    assert "spelling" in irisbatch.error("match", "g.npz", "p.npz")
    assert genuine(irisbatch, "g.npz", "p.npz", "--trust-input") == 1
    with pytest.raises(irb.InputError, match="spelling"):
        irb.match(irb.load("g.npz"), irb.load("p.npz"))
    with pytest.raises(irb.InputError, match="spelling"):
        irb.concatenate([irb.load("g.npz"), irb.load("p.npz")])
    with pytest.raises(irb.InputError, match="spelling"):
        irb.Gallery(CODES[:2], labels=[one, other])


def test_spellings_beyond_ascii_and_labels_that_do_differ(irb):
    for labels in (["é1", "e\u03011"], ["Ж1", "ж1"]):
        with pytest.raises(irb.InputError, match="spelling"):
            irb.Gallery(CODES[:2], labels=labels)
    labels = ["1 12", "11 2", "10", "100", "1_0", "1.5", "0", "1"]
    assert list(irb.Gallery(CODES, labels=labels).labels) == labels


@pytest.mark.parametrize("key, one, other", [("sides", "left", "L"), ("sessions", "01", "1")])
def test_sides_and_sessions_spelled_in_two_ways(irb, irisbatch, key, one, other):
    save("g.npz", slice(2), labels=[1, 2], **{key: [one, one]})
    save("p.npz", slice(2, 4), labels=[1, 2], **{key: [other, other]})
    assert "spelling" in irisbatch.error("match", "g.npz", "p.npz")
    with pytest.raises(irb.InputError, match="spelling"):
        irb.Gallery(CODES[:2], labels=[1, 2], **{key: [one, other]})


def test_trust_is_kept_by_import(irisbatch):
    save("g.npz", labels=list("aAbBcCdD"))
    irisbatch("import", "g.npz", "--trust-input", "--out", "kept.npz")
    assert genuine(irisbatch, "kept.npz") == 0


# Label tables

ROWS = [(name, f"p{eye // 2}", eye % 2) for name, eye in zip(NAMES, EYES)]


@pytest.mark.parametrize(
    "header, row, options",
    [
        ("name,subject,side", "{0},{1},{word}", {}),
        ("File Name;Person ID;Eye", "{0}.png;{1};{word}", {}),
        ("name,subject,eye", "{0},{1},{number}", {}),
        ("", "{0} {1}{word}", {}),
        ("", "{1}{word}\t{0}", {}),
        ("# name eye", "{0}   {1}{word}", {}),
        (
            "PATH,REFERENCE_ID",
            "{0},{1}{word}",
            {"name_column": "PATH", "eye_column": "REFERENCE_ID"},
        ),
        ("name,eye,iris", "{0},{word},{1}{word}", {"eye_column": "iris"}),
    ],
)
def test_tables_of_other_forms(irb, header, row, options):
    save("g.npz", names=NAMES)
    write(
        "t.csv",
        header,
        *(row.format(*cells, word=["left", "R"][cells[2]], number=2 - cells[2]) for cells in ROWS),
    )
    labels = irb.load("g.npz", labels="t.csv", **options).labels
    assert np.array_equal(np.equal.outer(EYES, EYES), labels[:, None] == labels)


@pytest.mark.parametrize(
    "header, row, cause",
    [
        ("name,eye,side", "{0},{1},{word}", "two sides"),
        ("name,subject", "{0},{1}", "--eye-column subject"),
        ("name,id,eye", "{0},{1},{2}", "two values"),
        ("name,subject,eye", "{0},{0},{1}{word}", "two subjects"),
        ("name,eye", "{0},1.2345{2}E+11", "rounded"),
        ("PATH,REFERENCE_ID", "{0},{1}", "--name-column"),
        ("", "{0},{1},{word}", "header"),
    ],
)
def test_tables_that_would_join_the_wrong_eyes(irisbatch, header, row, cause):
    save("g.npz", names=NAMES)
    write("t.csv", header, *(row.format(*cells, word="LR"[cells[2]]) for cells in ROWS))
    assert cause in irisbatch.error("match", "g.npz", "--labels", "t.csv")


def test_labels_that_name_the_person_or_the_side_in_python(irb):
    _, people, sides = zip(*ROWS)
    with pytest.raises(irb.InputError, match="two sides"):
        irb.Gallery(CODES, labels=people, sides=sides)
    with pytest.raises(irb.InputError, match="left or right"):
        irb.Gallery(CODES, labels=["LR"[side] for side in sides])


def test_other_columns_stay_with_the_gallery(irb, irisbatch):
    save("g.npz", names=NAMES, usable=np.float32([0.1, 0.7, 0.8, np.nan, 0.9, 1, 0.75, 0.2]))
    rows = (
        f"{name},{person},{'LR'[side]},{'AB'[i % 2] if i else 'NA'}"
        for i, (name, person, side) in enumerate(ROWS)
    )
    write("t.csv", "name,subject,side,Sensor/model", *rows)
    irisbatch("import", "g.npz", "--labels", "t.csv", "--out", "all.npz")
    for gallery in (irb.load("all.npz"), pickle.loads(pickle.dumps(irb.load("all.npz")))):
        columns = {name: list(texts[:4]) for name, texts in gallery.columns.items()}
        assert columns == {
            "name": NAMES[:4],
            "eye": ["p0L", "p0L", "p0R", "p0R"],
            "side": list("LLRR"),
            "usable": ["0.1", "0.7", "0.8", ""],
            "subject": ["p0"] * 4,
            "Sensor/model": ["", "B", "A", "B"],
        }
    assert list(gallery[5:7].columns["usable"]) == ["1", "0.75"]
    made = irb.Gallery(CODES[:3], columns={"usable": [0.5, None, 2]})
    assert list(made.columns["usable"]) == ["0.5", "", "2"]


def test_text_is_read_once_and_cannot_be_changed(irb):
    gallery = irb.Gallery(CODES[:2], labels=["é", "👁 long"])
    assert gallery.labels is gallery.labels and list(gallery.labels) == ["é", "👁 long"]
    with pytest.raises(ValueError, match="read-only"):
        gallery.labels[0] = "x"


# Pair lists


def test_a_list_has_one_orientation(irisbatch):
    save("g.npz", slice(3))
    save("p.npz", slice(3, 8))
    command = "g.npz", "p.npz", "--pairs", "list.csv"
    for rows in (["0,1", "1,4"], ["1,0", "4,1"], ["gallery,probe", "0,1", "1,4"]):
        write("list.csv", *rows)
        assert scored(irisbatch, *command) == [("1", "0"), ("4", "1")]
    for header, pairs in (("probe,gallery", [("0", "1")]), ("gallery,probe", [("1", "0")])):
        write("list.csv", header, "0,1")
        assert scored(irisbatch, *command) == pairs
    for rows in (["0,1", "1,2"], ["image1,image2", "0,1"], ["0,1", "1,4", "4,0"]):
        write("list.csv", *rows)
        assert "could be the probe" in irisbatch.error("match", *command)
    write("list.csv", "probe,gallery", "1,4")
    assert "'4' is not in the gallery" in irisbatch.error("match", *command)


@pytest.mark.parametrize(
    "row", ["enrol/1.npy,verify/2.npy", "/x/verify/2,/x/enrol/1", "1,verify/2"]
)
def test_a_list_may_name_the_folders(irb, irisbatch, row):
    save_folder("enrol", range(4))
    save_folder("verify", range(4, 8))
    write("list.csv", row)
    assert scored(irisbatch, "enrol", "verify", "--pairs", "list.csv") == [("2", "1")]
    irb.match(irb.load("enrol"), irb.load("verify"), pairs="list.csv", scores="python.csv")
    with open("python.csv") as python, open("scores.csv") as command:
        assert python.read() == command.read()


@pytest.mark.parametrize(
    "header, row",
    [
        ("file1 file2", "img{0}.png img{1}.png"),
        ("", "img{0},img{1},{2}"),
        ("", "{2} img{0} img{1}"),
        ("", "img{0}\timg{1}\t0.{0}{1}"),
        ("label,Image 1,Image 2", "{2},img{0},img{1}"),
    ],
)
def test_lists_as_protocols_publish_them(irisbatch, header, row):
    save("g.npz", names=NAMES)
    pairs = [(0, 1), (0, 2), (2, 3), (3, 6)]
    write("list.txt", header, *(row.format(a, b, int(EYES[a] == EYES[b])) for a, b in pairs))
    assert scored(irisbatch, "g.npz", "--pairs", "list.txt") == [
        (NAMES[a], NAMES[b]) for a, b in pairs
    ]


def test_a_flag_among_names_that_are_numbers(irisbatch):
    save("g.npz")
    for rows in (["1 2 3", "0 3 6", "1 4 5"], ["2 3 1", "3 6 0", "4 5 1"]):
        write("list.txt", *rows)
        assert scored(irisbatch, "g.npz", "--pairs", "list.txt") == [
            ("2", "3"),
            ("3", "6"),
            ("4", "5"),
        ]
    write("list.txt", "0 1 1", "0 2 0", "1 5 0")
    assert "header" in irisbatch.error("match", "g.npz", "--pairs", "list.txt")


# Provenance


def test_import_keeps_the_format_and_a_rotation_when_told(irb, irisbatch, tmp_path):
    bits = writers.write_folder(tmp_path / "in", writers.usit)
    digests = {
        how: irisbatch.json("match", "in", "--rotate", how)["digest"] for how in ("rings", "whole")
    }
    assert digests["rings"] != digests["whole"]
    for how, options in (("rings", []), ("whole", ["--rotate", "whole"])):
        irisbatch("import", "in", *options, "--out", "g.npz")
        done, gallery = irisbatch("match", "g.npz", "--json"), irb.load("g.npz")
        assert json.loads(done.stdout)["digest"] == digests[how]
        assert ("USIT's hd" in done.stderr) == (how == "rings")
        for copy in (gallery, gallery[:2], pickle.loads(pickle.dumps(gallery))):
            assert (copy.origin, copy.rotate) == ("format usit", how)
    assert (
        irb.match(irb.Gallery(*bits, names=writers.NAMES, rotate="whole")).to_dict()["digest"]
        == digests["whole"]
    )


def test_unlike_encoders_are_not_compared_or_joined(irb, irisbatch):
    textures = np.random.default_rng(0).integers(0, 255, (2, 64, 512), np.uint8)
    ma, masek = (
        irb.encode(textures, encoder, names=[encoder, f"{encoder}2"]) for encoder in ("ma", "masek")
    )
    ma.save("ma.npz")
    masek.save("masek.npz")
    assert "encoder" in irisbatch.error("match", "ma.npz", "masek.npz")
    assert "encoder" in irisbatch.error("import", "ma.npz", "masek.npz", "--out", "g.npz")
    with pytest.raises(irb.InputError, match="encoder"):
        irb.match(ma, masek)


def test_a_model_serves_only_the_options_that_it_was_trained_under(irb):
    gallery = irb.synth(eyes=30, samples=3)
    model = irb.train(gallery, rotate="whole")
    with pytest.raises(irb.Error, match="rotat"):
        irb.match(gallery, model=model, comparator="gaussfit", rotate="rings")


def test_open_iris_shape_keeps_its_shifts(irb):
    codes, masks = writers.templates((4, 16, 256), 2)
    assert irb.Gallery(codes, masks).shifts == 15 and irb.Gallery(codes, shifts=3).shifts == 3
    with pytest.raises(irb.UsageError, match="half the 256 angles"):
        irb.Gallery(codes, shifts=1000)


def test_failures_to_enrol_are_named_counted_and_kept(irb, irisbatch, tmp_path):
    codes, masks = writers.write_folder(tmp_path / "in", writers.open_iris)
    failure = json.dumps({"error": {"message": "shut"}, "iris_template": None})
    write("in/a_0.json", failure)
    irisbatch("import", "in", "--out", "g.npz")
    assert irb.load("g.npz").failures == irb.load("in")[:2].failures == [("a_0", "shut")]
    assert irisbatch.json("match", "g.npz")["failed_to_enrol"] == 1
    lines = [json.dumps(writers.open_iris_object(*pair)) for pair in zip(codes, masks)]
    write("all.jsonl", lines[0], failure, lines[1])
    gallery = irb.load("all.jsonl")
    assert list(gallery.names) == ["0", "2"] and gallery.failures == [("1", "shut")]
    assert "only failures" in irisbatch.error("info", "in/a_0.json")


# Joining and filtering


def test_import_joins_and_filters(irb, irisbatch):
    save(
        "a.npz",
        slice(4),
        names=NAMES[:4],
        labels=EYES[:4],
        usable=[0.5, 0.7, 0.9, np.nan],
        sensor=list("AABA"),
    )
    save("b.npz", slice(4, 8), names=NAMES[4:], labels=EYES[4:], usable=[1, 0.2, 0.8, 0.71])
    assert holds(imported(irisbatch, "a.npz", "b.npz"), CODES, MASKS)
    joined = irb.concatenate([irb.load("a.npz"), irb.load("b.npz")])
    for conditions, kept in [
        (["usable>0.7"], [2, 4, 6, 7]),
        (["usable <= 0.70", "sensor=A"], [0, 1]),
        (["sensor!=A"], [2]),
        (["sensor="], [4, 5, 6, 7]),
        (["eye==1"], [2, 3]),
    ]:
        options = [word for condition in conditions for word in ("--where", condition)]
        gallery = imported(irisbatch, "a.npz", "b.npz", *options)
        assert gallery["names"] == list(joined.where(*conditions).names) == [NAMES[i] for i in kept]
        assert holds(gallery, CODES[kept], MASKS[kept])
    for condition, status, cause in [
        ("size>1", 2, "it has name, eye, usable, sensor"),
        ("usable", 2, "reads like"),
        ("usable>high", 2, "not a number"),
        ("usable=>0.7", 2, "signs"),
        ("sensor>1", 1, "'A', which is not a number"),
        ("usable>2", 1, "no template"),
    ]:
        assert cause in irisbatch.error(
            "import", "a.npz", "--where", condition, "-o", "x.npz", status=status
        )


def test_what_cannot_be_joined(irb):
    named = irb.Gallery(CODES[:2], names=["a", "b"], labels=[1, 2])
    for other, cause in [
        (
            irb.Gallery(CODES[2:4], names=["c", "a"], labels=[1, 2]),
            "both have a template named 'a'",
        ),
        (irb.Gallery(CODES[2:4], names=["c", "d"]), "has labels"),
        (irb.Gallery(CODES[2:4, :1], labels=[1, 2]), "1x8x128"),
    ]:
        with pytest.raises(irb.InputError, match=cause):
            irb.concatenate([named, other])
    unnamed = irb.concatenate([irb.Gallery(CODES[:2]), irb.Gallery(CODES[2:])])
    assert unnamed.names is None and np.array_equal(unnamed.codes, CODES)
