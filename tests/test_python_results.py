"""The resident index, a result's attributes and tables, and the keywords, as Python users meet them."""

import inspect
import math
import multiprocessing
import pydoc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import ROOT

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def gallery(irb):
    return irb.load(ROOT / "data/synthetic.npz")


def best_by_numpy(enrolled, probes, shifts):
    """[probes, templates] of the least distance, counted bit by bit."""
    codes, masks = probes.codes[:, None], probes.masks[:, None]
    distances = []
    for shift in range(-shifts, shifts + 1):
        valid = masks & np.roll(enrolled.masks, shift, -1)
        differing = valid & (codes ^ np.roll(enrolled.codes, shift, -1))
        distances.append(differing.sum((2, 3, 4)) / valid.sum((2, 3, 4)))
    return np.min(distances, 0)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_an_index_finds_the_closest_as_it_grows(irb, gallery, device):
    enrolled, probes = gallery[::5], gallery[1:100:5]
    scores = best_by_numpy(enrolled, probes, 4)
    index = irb.Index(enrolled[:7], shifts=4, device=device)
    for count in (7, 8, 100):
        if count > len(index):
            index.add(enrolled[len(index) : count])
        found = index.search(probes, top=5)
        assert found.index.shape == found.score.shape == found.shift.shape == (20, 5)
        np.testing.assert_allclose(found.score, np.sort(scores[:, :count])[:, :5], atol=1e-5)
        np.testing.assert_allclose(found.score, np.take_along_axis(scores, found.index, 1), 1e-6)
    assert index.name(found.index[3, 0]) == enrolled.names[3]


def test_places_without_a_candidate_are_marked(irb, gallery):
    found = irb.Index(gallery[:3]).search(gallery[0], top=4)  # which is not its own candidate
    assert sorted(found.index[0]) == [-1, -1, 1, 2] and np.isnan(found.score[0, 2:]).all()
    with pytest.raises(IndexError):
        irb.Index(gallery[:3]).name(-1)


def test_an_index_refuses_what_does_not_fit_and_stays_whole(irb, gallery):
    index, other = irb.Index(gallery), irb.synth("masek", eyes=1, samples=1)
    for call in (index.add, index.search):
        with pytest.raises(irb.Error, match="2x10x512"):
            call(other)
    with pytest.raises(irb.UsageError, match="top is 0"):
        index.search(gallery[0], top=0)
    assert len(index) == 500 and index.search(gallery[0]).index[0, 0] in range(1, 5)


def test_threads_and_forked_children_share_an_index(irb, gallery):
    index, probes = irb.Index(gallery[::5], device="cpu"), gallery[1:200:5]
    wanted = index.search(probes).index[:, 0].tolist()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: index.search(probes[i]).index[0, 0], range(40))) == wanted

    def check():
        assert index.search(probes).index[:, 0].tolist() == wanted

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_headline_figures_are_attributes(irb, gallery):
    result = irb.match(gallery)
    figures = result.to_dict()
    assert result.eer == figures["eer"]["rate"] == pytest.approx((2 / 1000 + 247 / 123750) / 2)
    assert result.eer_interval[0] < result.eer < result.eer_interval[1]
    assert (result.eer_threshold, round(result.d_prime, 2)) == (0.40432, 5.05)
    assert result.pairs == {"genuine": 1000, "impostor": 123750, "failed": 0}
    assert (result.advice, result.failed_to_enrol, result.digest) == ([], 0, figures["digest"])
    assert round(result.degrees_of_freedom) == 373 and result.candidates == []


def test_figures_that_need_labels_are_nan_without_them(irb, gallery):
    result = irb.match(irb.Gallery(gallery.codes[:20], gallery.masks[:20]), threshold=0.3)
    figures = result.eer, *result.eer_interval, result.eer_threshold, result.d_prime
    assert all(map(math.isnan, figures))
    assert result.at_threshold[0]["matches"] > 0 and result.worst_genuine == []


def test_tables_go_into_pandas(irb, gallery):
    import pandas

    result = irb.match(gallery, comparator=["minhd", "ssf"], threshold=[0.3, 0.4], top=2)
    rates = pandas.DataFrame(result.at_fmr).set_index(["comparator", "target"])
    assert rates.loc["minhd", 0.001].false_non_matches == 3
    assert ((rates.fnmr_low < rates.fnmr) & (rates.fnmr < rates.fnmr_high)).all()
    assert list(pandas.DataFrame(result.at_threshold).threshold) == [0.3, 0.4] * 2
    candidates = pandas.DataFrame(result.candidates)
    assert list(candidates["rank"]) == [1, 2] * 500
    assert pandas.DataFrame(result.worst_genuine).score.is_monotonic_decreasing
    assert pandas.DataFrame(result.closest_impostors).score.is_monotonic_increasing
    assert pandas.DataFrame(result.curves().to_dict()).genuine.sum() == 1000
    assert len(pandas.DataFrame(irb.pair_scores(gallery[:5]))) == 10


def test_help_shows_every_keyword_with_its_type(irb):
    functions = [irb.Index, *filter(inspect.isfunction, map(vars(irb).get, irb.__all__))]
    for function in functions:
        kinds = [parameter.kind for parameter in inspect.signature(function).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds, function
    assert "min_bits: int | None" in pydoc.render_doc(irb.match)


@pytest.mark.parametrize(
    ("function", "keywords", "message"),
    [
        ("match", {"treshold": 0.3}, r"^match\(\) .*'treshold'; did you mean 'threshold'"),
        ("pair_scores", {"threshold": 0.3}, r"^pair_scores\(\) .*'threshold'"),
        ("distances", {"top": 3}, r"^distances\(\) .*'top'"),
        ("Index", {"threshold": 0.3}, "'threshold'"),
        ("match", {"same_side": "no"}, "True or False"),
    ],
)
def test_a_keyword_that_would_be_ignored_is_refused(irb, gallery, function, keywords, message):
    with pytest.raises(TypeError, match=message):
        getattr(irb, function)(gallery, **keywords)
