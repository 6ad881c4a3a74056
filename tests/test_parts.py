"""Shards, merging, checkpoints and the memory cap: however a run is cut up, its result is one."""

import io
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from runs import BUSY, figures, make_gallery, next_tile, wait_for

SAMPLES = Path(__file__).resolve().parent / "samples"
POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
OFTEN = ["--checkpoint", "saved.npz", "--checkpoint-every", "0.01", "--threads", "2"]


def shard(irisbatch, count, *arguments):
    """Returns the parts' names, and what the shards said."""
    names = [f"part-{i}.npz" for i in range(1, count + 1)]
    return names, [
        irisbatch.json("match", *arguments, "--shard", f"{i}/{count}", "--out", name)
        for i, name in enumerate(names, 1)
    ]


def start(irisbatch, *arguments):
    command = [irisbatch.program, "match", *map(str, arguments), "--json"]
    return subprocess.Popen(
        command, cwd=irisbatch.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def edit(path, **changes):
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **{**arrays, **changes})


@pytest.fixture
def small(tmp_path):
    return make_gallery(tmp_path / "small.npz", 700)


@pytest.fixture
def long(tmp_path):
    """A run that a test has the time to stop."""
    return make_gallery(tmp_path / "long.npz", 6000)


@pytest.mark.unsanitized
def test_seven_shards_give_the_whole_result(irisbatch, tmp_path):
    gallery = make_gallery(tmp_path / "g.npz", 8400)  # two columns of tiles
    whole = irisbatch.json("match", gallery, *BUSY, "--candidates", "whole.csv")
    assert whole["pairs"]["failed"] and whole["audit"]["identical"]
    names, said = shard(irisbatch, 7, gallery, *BUSY)
    merged = irisbatch.json("merge", *names[::-1], "--candidates", "merged.csv")
    assert figures(merged) == figures(whole)
    assert (tmp_path / "merged.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    pairs = [part["shard_pairs"] for part in said]
    assert sum(pairs) == 8400 * 8399 // 2
    assert all(abs(share - sum(pairs) / 7) <= 128 * 8192 for share in pairs)


@pytest.mark.parametrize(
    "arguments",
    [
        ["probes.npz", "--top", "2"],
        ["--pairs", "pairs.csv"],
        ["--comparator", "learned", "--comparator", "daugman"],
        ["--same-side", "--resamples", "0", "--audit", "0"],
    ],
    ids=["probes", "list", "model", "sides"],
)
def test_every_protocol_shards(irisbatch, tmp_path, small, arguments):
    make_gallery(tmp_path / "probes.npz", 300, seed=1)
    listed = np.random.default_rng(0).integers(0, 700, (500, 2))
    np.savetxt(tmp_path / "pairs.csv", listed, "%d", ",", header="a,b", comments="")
    names, _ = shard(irisbatch, 4, small, *arguments)
    whole = irisbatch.json("match", small, *arguments)
    assert figures(irisbatch.json("merge", *names)) == figures(whole)


def test_more_shards_than_tiles_and_no_labels(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=np.eye(8, dtype=bool)[:5, None])
    names, said = shard(irisbatch, 3, "g.npz")
    assert sorted(part["shard_pairs"] for part in said) == [0, 0, 10]
    assert figures(irisbatch.json("merge", *names)) == figures(irisbatch.json("match", "g.npz"))


def test_exports_without_labels_fail_before_the_run(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=np.eye(8, dtype=bool)[:, None])
    for export in ("--pyeer", "--bob"):
        assert "--labels" in irisbatch.error("match", "g.npz", export, "s", "--out", "p.npz")
    assert not (tmp_path / "p.npz").exists()


def test_a_whole_run_is_a_part_too(irisbatch, tmp_path, small):
    whole = irisbatch.json("match", small, "--out", "all.npz", "--report", "match.html")
    assert figures(irisbatch.json("merge", "all.npz", "--report", "merge.html")) == figures(whole)
    for page in ("match.html", "merge.html"):
        assert whole["digest"][:12] in (tmp_path / page).read_text()
    assert "--top" in irisbatch.error("merge", "all.npz", "--candidates", "c.csv", status=2)
    assert "would replace" in irisbatch.error("merge", "all.npz", "--report", "all.npz", status=2)


def test_merge_names_what_is_missing_or_repeated(irisbatch, tmp_path, small):
    names, _ = shard(irisbatch, 4, small)
    assert "missing: 2/4, 4/4" in irisbatch.error("merge", names[0], names[2])
    shutil.copy(tmp_path / names[1], tmp_path / "copy.npz")
    assert "2/4 is given twice, as part-2.npz and as copy.npz" in irisbatch.error(
        "merge", *names, "copy.npz"
    )
    irisbatch("match", small, "--shard", "2/3", "--out", "third.npz")
    assert "third.npz is one of 3 shards" in irisbatch.error("merge", *names, "third.npz")
    assert "small.npz: it is not a part" in irisbatch.error("merge", *names, small)


def test_a_run_is_known_by_its_content(irisbatch, tmp_path, small):
    with np.load(small) as file:
        codes, labels = file["codes"], file["labels"]
    codes[-1, 0, 0] ^= True
    labels[-1] = labels[0]
    for name, changes in [("moved", {}), ("bit", {"codes": codes}), ("eye", {"labels": labels})]:
        edit(shutil.copy(small, tmp_path / f"{name}.npz"), **changes)
    irisbatch("train", small, "--out", "a.json", "--sigma", 2)
    irisbatch("train", small, "--out", "b.json", "--sigma", 3)
    model = ["--model", "a.json"]
    irisbatch("match", small, *model, "--shard", "1/2", "--out", "1.npz")
    irisbatch("match", small, *model, "--checkpoint", "saved.npz")
    saved = (tmp_path / "saved.npz").read_bytes()
    for arguments, difference in [
        (["bit.npz", *model], "other templates"),
        (["eye.npz", *model], "other names or labels"),
        ([small, "--model", "b.json"], "another model"),
        ([small, *model, "--fmr", 0.1], "other options"),
        ([small, *model, "--threshold", 0.3], "other options"),
        ([small, *model, "--comparator", "ssf"], "other options"),
    ]:
        irisbatch("match", *arguments, "--shard", "2/2", "--out", "2.npz")
        message = irisbatch.error("merge", "1.npz", "2.npz")
        assert f"2.npz is of another run than 1.npz: it has {difference}" in message
        message = irisbatch.error("match", *arguments, "--checkpoint", "saved.npz")
        assert f"saved.npz is a checkpoint of another run, with {difference}" in message
    second = ["moved.npz", *model, "--kernel", "portable", "--shard", "2/2", "--out", "2.npz"]
    assert "of shard 1/1" in irisbatch.error("match", *second, "--checkpoint", "saved.npz")
    assert (tmp_path / "saved.npz").read_bytes() == saved
    irisbatch("match", *second)
    irisbatch("merge", "1.npz", "2.npz")


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("--shard 0/2 --out p.npz", "counts from 1"),
        ("--shard 3/2 --out p.npz", "counts from 1"),
        ("--shard 0/0 --out p.npz", "I/N"),
        ("--shard 2 --out p.npz", "I/N"),
        ("--shard 1/2", "needs --out"),
        ("--shard 1/2 --out p.npz --scores s.csv", "--scores needs all pairs"),
        ("--shard 1/2 --out p.npz --matrix m.npy", "--matrix needs all pairs"),
        ("--shard 1/2 --out p.npz --report r.html", "irisbatch merge"),
        ("--checkpoint-every 5", "needs --checkpoint"),
        ("--checkpoint c.npz --checkpoint-every 0", "above 0"),
        ("--checkpoint small.npz", "would replace the input"),
        ("--checkpoint p.npz --out p.npz", "one file"),
        ("--memory 64", "with its unit"),
        ("--memory -1G", "with its unit"),
    ],
)
def test_wrong_usage(irisbatch, small, arguments, words):
    assert words in irisbatch.error("match", small, *arguments.split(), status=2)


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.unsanitized)]
)
def test_a_signal_saves_the_run(irisbatch, tmp_path, long, number):
    running = start(irisbatch, long, *OFTEN, "--kernel", "portable-direct")
    wait_for(lambda: next_tile(tmp_path / "saved.npz"), running)
    running.send_signal(number)
    output, message = running.communicate()
    assert (running.returncode, output) == (1, "") and "is saved in saved.npz" in message
    assert "unfinished checkpoint" in irisbatch.error("merge", "saved.npz")
    resumed = irisbatch("match", long, *OFTEN, "--json")
    assert "resuming from saved.npz" in resumed.stderr
    whole = figures(irisbatch.json("match", long))
    assert figures(json.loads(resumed.stdout)) == whole
    assert figures(irisbatch.json("merge", "saved.npz")) == whole


@pytest.mark.unsanitized
def test_kills_at_random_moments_lose_nothing(irisbatch, tmp_path, long):
    chance, saved, reached = random.Random(0), tmp_path / "saved.npz", [0]
    for kernel in ["portable-direct", "portable-runs"] * 3:
        running = start(irisbatch, long, *BUSY, *OFTEN, "--kernel", kernel)
        if chance.random() < 0.7:
            wait_for(lambda: next_tile(saved) > reached[-1], running)
        time.sleep(chance.uniform(0, 0.03))
        running.kill()
        running.communicate()
        reached.append(next_tile(saved))
    assert reached == sorted(reached) and len(set(reached)) > 2
    resumed = irisbatch.json("match", long, *BUSY, *OFTEN)
    assert figures(resumed) == figures(irisbatch.json("match", long, *BUSY))


def test_the_samples_of_version_1_open(irisbatch, tmp_path):
    whole = irisbatch.json("match", SAMPLES / "run-v1.npz", "--top", 1, "--scores", "whole.csv")
    merged = irisbatch.json("merge", SAMPLES / "part-v1-1.npz", SAMPLES / "part-v1-2.npz")
    assert figures(merged) == figures(whole)
    resume = ["match", SAMPLES / "run-v1.npz", "--top", 1, "--checkpoint", "saved.npz"]
    for device in ("cpu", "opencl"):
        shutil.copy(SAMPLES / "checkpoint-v1.npz", tmp_path / "saved.npz")
        assert next_tile(tmp_path / "saved.npz") == 1
        resumed = irisbatch.json(*resume, "--device", device, "--scores", "s.csv", env=POCL)
        assert figures(resumed) == figures(whole)
        assert (tmp_path / "s.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_two_devices_share_a_run(irisbatch, tmp_path):
    gallery = make_gallery(tmp_path / "g.npz", 1500)
    env = {**POCL, "POCL_DEVICES": "pthread pthread"}
    shared = irisbatch.json("match", gallery, *BUSY, "--device", "opencl:0,1", env=env)
    assert "opencl:0" in shared["run"]["device"] and "opencl:1" in shared["run"]["device"]
    assert figures(shared) == figures(irisbatch.json("match", gallery, *BUSY))


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"format_version": 3}, "format_version is 3, and irisbatch"),
        ({"templates": np.uint64([2**31 - 1])}, "impossible entries"),
        ({"text_bytes": np.uint64([2**42])}, "impossible text"),
        ({"threshold_count": np.uint64([2**61])}, "impossible thresholds"),
        ({"top": np.int32([100])}, "impossible candidates"),
        ({"shards": np.int32([2**31 - 1])}, "impossible settings"),
        ({"counts": np.uint64([[2**40, 1]])}, "impossible counts"),
        ({"counts": np.uint64([[5, 1]])}, "impossible counts"),
    ],
)
def test_impossible_parts_are_refused(irisbatch, tmp_path, changes, words):
    edit(shutil.copy(SAMPLES / "checkpoint-v1.npz", tmp_path / "p.npz"), **changes)
    resume = ["match", SAMPLES / "run-v1.npz", "--top", 1, "--checkpoint"]
    for command in (["merge"], resume):
        message = irisbatch.error(*command, "p.npz")
        assert "p.npz" in message and words in message


def test_a_header_that_promises_terabytes(irisbatch, tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<u8", "fortran_order": False, "shape": (2**40, 2)}
    )
    with (
        zipfile.ZipFile(SAMPLES / "part-v1-1.npz") as sample,
        zipfile.ZipFile(tmp_path / "p.npz", "w") as file,
    ):
        for name in sample.namelist():
            file.writestr(name, header.getvalue() if name == "counts.npy" else sample.read(name))
    assert "promises" in irisbatch.error("merge", "p.npz")


def on_a_full_disk(irisbatch, *arguments):
    done = subprocess.run(
        [irisbatch.program, "match", *map(str, arguments)],
        cwd=irisbatch.folder,
        env={**os.environ, "TMPDIR": str(irisbatch.folder)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    return done.stderr


def test_a_full_disk_keeps_the_last_checkpoint(irisbatch, tmp_path):
    saved = shutil.copy(SAMPLES / "checkpoint-v1.npz", tmp_path / "saved.npz")
    run = [SAMPLES / "run-v1.npz", "--top", 1]
    assert "cannot write saved.npz" in on_a_full_disk(irisbatch, *run, "--checkpoint", "saved.npz")
    assert "cannot write p.npz" in on_a_full_disk(irisbatch, *run, "--shard=1/2", "--out=p.npz")
    done = irisbatch("match", *run, "--out", "/dev/full", status=1)
    assert "No space left" in done.stderr and "EER" in done.stdout
    assert list(tmp_path.iterdir()) == [saved]
    assert saved.read_bytes() == (SAMPLES / "checkpoint-v1.npz").read_bytes()


def test_a_full_disk_cannot_spool(irisbatch, tmp_path, long):
    assert "set TMPDIR" in on_a_full_disk(irisbatch, long, "--memory", "100K")
    assert list(tmp_path.iterdir()) == [long]


def test_a_spooled_gallery_gives_the_same_files(irisbatch, tmp_path):
    small = make_gallery(tmp_path / "g.npz", 150)
    results = [
        irisbatch.json("match", small, *BUSY, "--matrix", f"{cap}.npy", "--memory", cap)
        for cap in ("1G", "8K")
    ]
    assert figures(results[0]) == figures(results[1])
    assert (tmp_path / "1G.npy").read_bytes() == (tmp_path / "8K.npy").read_bytes()


def with_peak(irisbatch, *arguments):
    """The result, and the peak of resident memory in MiB. A child of this large process would
    start with its peak, so GNU time does the measuring."""
    command = ["/usr/bin/time", "-f", "%M", irisbatch.program, *arguments, "--json"]
    done = subprocess.run(command, cwd=irisbatch.folder, capture_output=True, text=True, check=True)
    return figures(json.loads(done.stdout)), int(done.stderr.split()[-1]) / 1024


@pytest.mark.unsanitized
def test_a_gallery_of_twice_the_cap(irisbatch, tmp_path):
    chance = np.random.default_rng(0)
    for name, count in [("g.npz", 16384), ("probes.npz", 3)]:
        codes = chance.integers(0, 256, (count, 2, 16, 128), np.uint8)
        masks, labels = np.full_like(codes, 255), np.arange(count) // 2
        np.savez(
            tmp_path / name, codes=codes, masks=masks, labels=labels, angles=1024, format_version=1
        )
    arguments = ["match", "g.npz", "probes.npz", "--shifts", "1", "--threads", "8", "--top", "2"]
    free, free_peak = with_peak(irisbatch, *arguments)
    capped, peak = with_peak(irisbatch, *arguments, "--memory", "64M")
    assert capped == free
    assert free_peak > 128 and peak < 64
    # A run so long that, with more memory, `auto` would load the OpenCL drivers.
    shard = ["match", "g.npz", "--shard=1/999", "--out=p.npz"]
    assert with_peak(irisbatch, *shard, "--memory=64M")[1] < 64


@pytest.mark.unsanitized
def test_candidates_are_printed_within_the_cap(irisbatch, tmp_path):
    gallery = make_gallery(tmp_path / "g.npz", 2000)
    result, peak = with_peak(irisbatch, "match", gallery, "--top=50", "--memory=64M")
    searches = result["identification"]["searches"]
    assert sum(len(search["candidates"]) for search in searches) == 1999 * 50
    assert peak < 64


@pytest.mark.unsanitized
def test_reconstructions_are_made_within_the_cap(irisbatch, tmp_path):
    arguments = ["reconstruct", make_gallery(tmp_path / "g.npz", 1000), "--marginals"]
    arguments += ["--repeats=100", "--snapshots=1", "--interval=64", "--device=cpu"]
    free, free_peak = with_peak(irisbatch, *arguments, "--out=free.npz")
    capped, peak = with_peak(irisbatch, *arguments, "--out=capped.npz", "--memory=32M")
    assert capped == free
    assert (tmp_path / "capped.npz").read_bytes() == (tmp_path / "free.npz").read_bytes()
    assert peak < 32 < free_peak


@pytest.mark.unsanitized
def test_more_than_2_to_the_32_pairs_in_one_bin(irisbatch, tmp_path):
    """All templates are one byte, the same but for 3 that differ from the rest in two bits."""
    count, odd = 93000, 3
    codes = np.zeros((count, 1, 8), bool)
    codes[[0, count // 2, -1], 0, :2] = True
    np.savez(tmp_path / "g.npz", codes=codes, labels=np.arange(count))
    thresholds = ["--threshold", 0, "--threshold", 0.25]
    result = irisbatch.json("match", "g.npz", "--shifts", 0, *thresholds, "--out", "part.npz")
    pairs = count * (count - 1) // 2
    alike = pairs - odd * (count - odd)
    assert alike > 2**32
    assert result["pairs"] == {"genuine": 0, "impostor": pairs, "failed": 0}
    assert [point["false_matches"] for point in result["at_threshold"]] == [alike, pairs]
    assert figures(irisbatch.json("merge", "part.npz")) == figures(result)
