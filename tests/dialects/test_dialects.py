from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import varkit
from benchmarks import corpora
from varkit.dialects.distances import classical_mds, complete_linkage, mantel, spelling_distances
from varkit.dialects.feature_ranking import relief


@pytest.fixture(scope="module")
def survey(charters):
    named = [replace(d, text=f"{d.text} te {d.value('place').lower()}") for d in charters]
    return varkit.dialects(named, words="huys")


@pytest.mark.parametrize("method", ["relief", "model"])
def test_each_town_is_told_by_its_habits_and_not_by_its_name(survey, method):
    def features(place, kind):
        return [t for t in survey.telling if (t.place, t.kind, t.method) == (place, kind, method)]

    assert any("z" in t.feature for t in features("Westhaven", "trigram"))
    assert any(t.feature == "u → uy" for t in features("Noordmolen", "rule"))
    assert all("ij" in t.feature for t in features("Middelveld", "variant")[:2])
    assert all(t.here >= t.elsewhere for t in survey.telling if t.kind == "variant")
    assert not {place.name.lower() for place in survey.places} & {word for t in survey.telling for word in t.examples}


def test_a_trace_counts_what_is_written(survey, charters):
    (trace,) = survey.traces
    for use in trace.places:
        texts = [d.text for d in charters if d.value("place") == use.group]
        assert use.times == " ".join(texts).split().count(use.option)
    assert sum(use.times for use in trace.periods) == sum(use.times for use in trace.places) > 0


def test_a_rule_is_traced_where_it_is_the_habit(charters):
    (trace,) = varkit.dialects(charters, rules="i>y", top=1).traces
    assert max((use for use in trace.places if use.option == "i → y"), key=lambda use: use.share).group == "Noordmolen"


def test_relief_prefers_what_tells_to_what_varies():
    random = np.random.default_rng(0)
    X = sparse.csr_array(np.column_stack([np.arange(40) < 20, random.random(40), np.ones(40)]).astype(np.float32))
    assert relief(X, random.random((40, 40)), np.arange(20), np.arange(20, 40)) == pytest.approx([1, 0, 0], abs=0.1)


def test_distance_goes_by_the_choice_and_not_by_the_amount_of_text():
    random, variables = np.random.default_rng(0), np.repeat(np.arange(400), 2)
    shares = random.dirichlet([1, 1], 400)
    large, small = (random.multinomial(size, shares).ravel() for size in (200, 3))
    assert spelling_distances(np.array([large, small], float), variables)[0, 1] < 0.12
    assert spelling_distances(np.array([[9.0, 0], [0, 9]]), np.zeros(2, int))[0, 1] == pytest.approx(1)


def test_clusters_and_plane_of_points_on_a_line():
    line = np.array([0, 1, 2, 10, 11, 30, 31.0])
    distances = np.abs(line[:, None] - line) / 31
    tree, clusters = complete_linkage(distances, None)
    assert tree[-1, 2] == 1
    assert sorted(np.bincount(clusters)[1:]) == [2, 2, 3]
    assert np.diff(classical_mds(distances)[:, 0]) * 31 == pytest.approx(np.diff(line))
    found = mantel(distances, distances * 500, list("abcdefg"))
    assert (found.pearson, found.spearman, found.remotest) == (1, 1, "g")
    assert found.p < 0.01
    assert mantel(distances[:4, :4], distances[:4, :4], list("abcd")).p == pytest.approx(1 / 24, abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--rule", "q>x"], 1, "does not have the rule"),
        (["--rule", "ae"], 2, "Write a rule like"),
        (["--word", "xyzzy"], 1, "does not have the word"),
        (["--clusters", "5"], 2, "from 1 to 4"),
        (["--where", "place=Westhaven"], 1, "only Westhaven"),
    ],
)
def test_refusals(run, folder, arguments, status, message):
    result = run("dialects", folder, *arguments)
    assert (result.status, message in result.err) == (status, True)


@pytest.mark.real_data
def test_the_lower_rhine_stands_apart_and_spelling_follows_the_ground():
    found = varkit.dialects(corpora.ren())
    cluster = {place.name: place.cluster for place in found.places}
    assert {name for name in cluster if cluster[name] == cluster["Kleve"]} == {"Kleve", "Wesel", "Duisburg"}
    assert (found.correlation.remotest, found.correlation.without_remotest > 0.4) == ("Riga", True)


@pytest.mark.parametrize("text", ["", "a b"])
def test_texts_without_variants_are_refused(charters, text):
    with pytest.raises(varkit.InputError, match="nothing to compare"):
        varkit.dialects([replace(document, text=text) for document in charters[:8]])
