"""An output is of the kind that its name says, replaces only what it may, and works anywhere."""

import json
import os
import shlex
import subprocess

import numpy as np
import pytest
from conftest import ROOT

GALLERY = ROOT / "data/synthetic.npz"
MATCH = ["match", GALLERY, "--resamples", 0]


@pytest.mark.parametrize(
    "command, right",
    [
        ("match g --out result.json", ".npz"),
        ("match g -o results.CSV", ".npz"),
        ("match g --checkpoint saved.json", ".npz"),
        ("match g --report r.pdf", ".html"),
        ("match g --scores s.xlsx", ".csv"),
        ("match g --scores s.csv.gz", ".csv"),
        ("match g --matrix m.csv", ".npy"),
        ("match g --matrix m.npz", ".npy"),
        ("match g --bob s.csv", ".txt"),
        ("match g --top 1 --candidates c.json", ".csv"),
        ("merge p --report r.pdf", ".html"),
        ("study seeds g --report r.tex", ".html"),
        ("train g --out model.npz", ".json"),
        ("import g --out g.mat", ".npz"),
        ("encode g --encoder masek --out g.npy", ".npz"),
        ("reconstruct g --out grown.png", ".npz"),
        ("synth --out g.csv", ".npz"),
    ],
)
def test_a_name_of_another_format_is_refused_before_any_input_is_read(
    irisbatch, tmp_path, command, right
):
    message = irisbatch.error(*command.split(), status=2)
    assert command.split()[-1] in message and f"End its name in {right}" in message
    assert not os.listdir(tmp_path)


def test_a_name_that_promises_no_format_is_free(irisbatch, tmp_path):
    irisbatch(*MATCH, "--out", "part.1", "--checkpoint", "saved", "--scores", "scores.txt")
    assert (tmp_path / "scores.txt").read_text().startswith("a,b,")
    irisbatch("merge", "part.1")


def writers(path):
    return {
        "gallery": ["synth", "--eyes", 2, "--out", path],
        "part": [*MATCH, "--out", path],
        "model": ["train", GALLERY, "--train-eyes", 8, "--out", path],
        "scores": [*MATCH, "--scores", path],
    }


@pytest.mark.parametrize("old", writers(""))
def test_a_file_is_replaced_only_by_its_own_kind(irisbatch, tmp_path, old):
    commands = writers("file")
    irisbatch(*commands[old])
    before = (tmp_path / "file").read_bytes()
    others = [command for kind, command in commands.items() if kind != old]
    if old != "part":
        others.append([*MATCH, "--checkpoint", "file"])
    for command in others:
        assert "would replace it" in irisbatch.error(*command, status=2)
    assert (tmp_path / "file").read_bytes() == before
    irisbatch(*commands[old])


def test_other_peoples_files_are_spared_but_an_empty_one_is_not(irisbatch, tmp_path):
    np.savez(tmp_path / "mine.npz", weights=[1, 2])
    (tmp_path / "mine.json").write_text('{"sigma": 2}')
    assert "another kind" in irisbatch.error(*writers("mine.npz")["gallery"], status=2)
    assert "another kind" in irisbatch.error(*writers("mine.json")["model"], status=2)
    (tmp_path / "empty.npz").touch()
    irisbatch(*writers("empty.npz")["gallery"])


def test_a_table_among_templates_can_be_redone_but_no_template_is_replaced(irisbatch, tmp_path):
    (tmp_path / "in").mkdir()
    codes = np.random.default_rng(0).random((3, 2, 8, 128)) < 0.5
    for name, code in zip("abc", codes):
        np.save(tmp_path / f"in/{name}.npy", code)
    for _ in range(2):
        irisbatch("match", "in", "--scores", "in/scores.csv")
    np.savetxt(tmp_path / "in/d_code.csv", codes[0, 0], "%d", ",")
    assert "of the input" in irisbatch.error("match", "in", "--scores", "in/d_code.csv", status=2)


def test_a_table_of_circles_is_an_input(irisbatch, tmp_path):
    irisbatch("synth", "--images", "eyes", "--eyes", 1, "--samples", 2)
    circles = (tmp_path / "eyes/circles.csv").rename(tmp_path / "c.csv")
    before = circles.read_bytes()
    command = "match", "eyes", "--circles", "c.csv", "--scores", "c.csv"
    assert "would replace the input c.csv" in irisbatch.error(*command, status=2)
    assert circles.read_bytes() == before


def test_two_outputs_cannot_be_one_file(irisbatch):
    assert "one file" in irisbatch.error(*MATCH, "--scores", "s", "--bob", "./s", status=2)
    irisbatch(*MATCH, "--scores", os.devnull, "--out", os.devnull)


def test_a_pipe_takes_any_kind(irisbatch, tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with subprocess.Popen(["cat", tmp_path / "pipe.csv"], stdout=subprocess.PIPE) as reader:
        try:
            irisbatch("synth", "--eyes", 2, "--out", "pipe.csv")
            assert reader.stdout.read().startswith(b"PK")
        finally:
            reader.kill()


@pytest.mark.unsanitized
def test_python_refuses_the_same(irb):
    gallery = irb.load(GALLERY)
    result = irb.match(gallery, top=1, resamples=0)
    model = irb.train(gallery, train_eyes=8)
    gallery[:3].save("other.npz")
    for attempt in (
        lambda: gallery.save("g.csv"),
        lambda: model.save("model.npz"),
        lambda: result.save_report("r.pdf"),
        lambda: result.save_candidates("c.xlsx"),
        lambda: irb.match(gallery, scores="s.npy"),
        lambda: irb.match(gallery, matrix="m.csv"),
        lambda: irb.match_shard(gallery, shard=1, shards=2, out="other.npz"),
        lambda: irb.reconstruct_to_files(gallery, "grown.json"),
    ):
        with pytest.raises(irb.UsageError, match="End its name in|would replace it"):
            attempt()
    assert os.listdir() == ["other.npz"] and len(irb.load("other.npz")) == 3


@pytest.fixture
def with_mounts(irisbatch, tmp_path):
    """Runs a script with mounts of its own, in which `irisbatch` and `match` are commands."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this user may not make a mount namespace")
    program = shlex.quote(str(irisbatch.program))
    start = f"""irisbatch() {{ {program} "$@"; }}
        match() {{ irisbatch {shlex.join(map(str, MATCH))} "$@"; }}"""

    def run(script):
        command = [*unshare, "bash", "-euc", start + script]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_a_mounted_file_is_written(irisbatch, with_mounts, tmp_path):
    """As after docker run --read-only -v outside.csv:/in/s.csv."""
    (tmp_path / "outside.csv").write_text("old\n" * 3_000_000)
    (tmp_path / "outside.npz").touch(0o644)
    done = with_mounts("""
        mkdir in; mount -t tmpfs none in; touch in/s.csv in/g.npz
        mount --bind outside.csv in/s.csv; mount --bind outside.npz in/g.npz
        mount -o remount,bind,ro in
        match --scores in/s.csv
        irisbatch synth --eyes 3 --out in/g.npz""")
    assert done.returncode == 0, done.stderr
    irisbatch(*MATCH, "--scores", "plain.csv")
    assert (tmp_path / "outside.csv").read_bytes() == (tmp_path / "plain.csv").read_bytes()
    assert irisbatch.json("info", "outside.npz")["templates"] == 15
    assert (tmp_path / "outside.npz").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "mount, option, words",
    [("rw", "--checkpoint", "mount its folder"), ("ro", "--scores", "Read-only")],
)
def test_an_unfit_mount_fails_before_any_input_is_read(with_mounts, mount, option, words):
    done = with_mounts(f"""
        touch outside out; mount --bind -o {mount} outside out
        irisbatch match missing.npz {option} out""")
    assert done.returncode == 1 and words in done.stderr


def test_a_mounted_file_on_a_full_disk_keeps_its_contents(with_mounts):
    done = with_mounts("""
        mkdir disk; mount -t tmpfs -o size=16k none disk
        echo old >disk/s.csv; touch s.csv; mount --bind disk/s.csv s.csv
        match --scores s.csv >/dev/null || cat s.csv""")
    assert "No space left" in done.stderr and done.stdout == "old\n"


def test_a_full_disk_leaves_no_new_folder_and_still_gives_the_result(with_mounts):
    done = with_mounts("""
        mkdir disk; mount -t tmpfs -o size=64k none disk
        match --plots disk/new/plots --json || ls -A disk >&2""")
    assert done.stderr.rstrip().endswith("No space left on device")
    assert json.loads(done.stdout)["digest"]


def test_a_full_disk_replaces_no_plot(with_mounts):
    done = with_mounts("""
        mkdir disk; mount -t tmpfs -o size=64k none disk
        for name in det roc scores-minhd; do echo old >disk/$name.svg; done
        match --plots disk >/dev/null || cat disk/*; ls -A disk | wc -l""")
    assert done.stdout.split() == ["old", "old", "old", "3"]
