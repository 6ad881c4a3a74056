"""How the command line reads options, explains them, and answers signals."""

import os
import re
import signal
import subprocess
import time

import pytest
from conftest import ROOT

GALLERY = ROOT / "data/synthetic.npz"
QUICK = "match", GALLERY, "--resamples", 0


def commands(irisbatch):
    listing = irisbatch("help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_whole_numbers_are_decimal(irisbatch):
    result = irisbatch.json(*QUICK, "--threads", "09", "--shifts", "010")  # 09 is not octal
    assert result["settings"]["shifts"] == 10


def test_every_number_may_be_a_quotient_or_a_percentage(irisbatch):
    def figures(threshold, fpir):
        result = irisbatch.json(*QUICK, "--threshold", threshold, "--top", 1, "--fpir", fpir)
        return {**result, "run": None}

    assert figures("0.375", "0.07") == figures("3/8", "7%") == figures("37.5%", "7e-2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shifts 0 --shifts 8", "--shifts may be given only once, but is both '0' and '8'"),
        ("--device cpu --device opencl", "--device may be given only once"),
        ("--shifts -1", "--shifts is '-1'"),
        ("--shifts 0x8", "--shifts is '0x8'"),
        ("--shifts 8.5", "whole number"),
        ("--seed 18446744073709551616", "2^64 - 1"),
        ("--threshold 0,32", "--threshold is '0,32'"),
        ("--threshold 0x0.4", "one number"),
        ("--threshold nan", "one number"),
        ("--threshold 1/0", "one number"),
        ("--threshold -1", "0 or more"),
        ("--memory 0x1G", "a size with its unit"),
        ("--scores=", "--scores is empty"),
        ("--rotate ring", "rings or whole"),
        ("--fpir 1%", "--fpir needs --top"),
        ("--skip-unknown", "--skip-unknown needs --pairs"),
        ("--treshold 0.3", "unknown option --treshold; did you mean --threshold?"),
        ("--min_bits=3", "unknown option --min_bits; did you mean --min-bits?"),
        ("--thresh 0.3", "did you mean --threshold?"),
        ("-shifts 4", "did you mean --shifts?"),
        ("--xyzzy", "unknown option --xyzzy; see 'irisbatch help match'"),
        ("--shifts", "--shifts"),
    ],
)
def test_wrong_usage_is_named(irisbatch, options, message):
    assert message in irisbatch.error("match", GALLERY, *options.split(), status=2)


def test_the_same_value_may_be_given_twice(irisbatch):
    assert irisbatch.json(*QUICK, "--shifts", 2, "--shifts=2")["settings"]["shifts"] == 2


def test_two_dashes_end_the_options(irisbatch, tmp_path):
    (tmp_path / "-g.npz").symlink_to(GALLERY)
    assert irisbatch("info", "--", "-g.npz").stdout == irisbatch("info", GALLERY).stdout


def test_a_mistyped_command_gets_a_guess(irisbatch):
    assert "did you mean match?" in irisbatch.error("mtach", status=2)


def test_help_fits_100_columns_and_names_each_option_once(irisbatch):
    assert len(commands(irisbatch)) >= 10
    for command in commands(irisbatch):
        text = irisbatch("help", command).stdout
        assert max(map(len, text.splitlines())) <= 100, command
        options = re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.MULTILINE)
        assert len(options) == len(set(options)) > 0, command
        headings = re.findall(r"^\S.*:$", text, re.MULTILINE)
        assert len(headings) == len(set(headings)), command


@pytest.mark.unsanitized
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_burst_of_signals_still_saves_the_checkpoint(irisbatch, tmp_path, number):
    irisbatch("synth", "--eyes", 2000, "--samples", 4, "--out", "long.npz")
    command = [irisbatch.program, "match", "long.npz", "--kernel", "portable"]
    command += ["--checkpoint", "saved.npz", "--checkpoint-every", "0.01"]
    running = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    while not (tmp_path / "saved.npz").exists():
        assert running.poll() is None
        time.sleep(0.01)
    for _ in range(5):
        running.send_signal(number)
        time.sleep(0.001)
    assert "is saved in saved.npz" in running.communicate()[1]
    assert running.returncode == 1


@pytest.mark.unsanitized
def test_a_later_signal_ends_a_process_that_is_stuck(irisbatch, tmp_path):
    """Opening the pipe waits for the program to open it, after which it cannot stop by itself."""
    os.mkfifo(tmp_path / "labels.csv")
    command = [irisbatch.program, "info", GALLERY, "--labels", tmp_path / "labels.csv"]
    with subprocess.Popen(command) as running, (tmp_path / "labels.csv").open("w"):
        for _ in range(100):
            running.terminate()
            time.sleep(0.1)
            if running.poll() is not None:
                break
        assert running.poll() == -signal.SIGTERM
