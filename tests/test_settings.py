"""The library's table of settings, as the command line and Python offer it."""

import importlib
import inspect

import pytest
from conftest import ROOT

GALLERY = ROOT / "data/synthetic.npz"
VALUES = {
    "shifts": 3,
    "min_bits": 50,
    "rotate": "whole",
    "top": 2,
    "audit": 4,
    "resamples": 100,
    "seed": 2**63 - 1,
    "typical_bits": 900.5,
}


def test_a_value_of_each_kind_reaches_the_result(irisbatch, irb):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in VALUES.items()]
    printed = irisbatch.json("match", GALLERY, "--comparator", "daugman", *flags)["settings"]
    assert {key: printed[key] for key in VALUES} == VALUES
    result = irb.match(irb.load(GALLERY), comparator="daugman", **VALUES)
    assert result.to_dict()["settings"] == printed


def test_each_setting_is_in_the_help_of_both(irisbatch, irb):
    settings = importlib.import_module("irisbatch._settings").SETTINGS
    text, parameters = irisbatch("help", "match").stdout, inspect.signature(irb.match).parameters
    assert {*VALUES, "same_side", "cross_session"} <= settings.keys() <= parameters.keys()
    for option in settings.values():
        assert f"  {option.flag.decode()} " in text
    shown = [parameters[key].annotation for key in ("top", "rotate", "typical_bits", "same_side")]
    assert shown == ["int | None", "str | None", "float | None", "bool"]


def test_a_function_takes_only_the_groups_that_it_uses(irb):
    with pytest.raises(TypeError, match="resamples"):
        irb.Index(irb.load(GALLERY), resamples=100)


def test_each_keyword_takes_the_default_that_help_shows(irb):
    parameters = list(inspect.signature(irb.match).parameters.values())[1:]
    gallery = irb.load(GALLERY)
    spelled_out = irb.match(gallery, **{p.name: p.default for p in parameters})
    assert spelled_out.digest == irb.match(gallery).digest
