"""Reranking by spelling style, and that a text's result is its own."""

import random
from dataclasses import replace

import numpy as np
import pytest

import varkit
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split


def pairs_by(scribe, count, rng):
    """Both scribes write u, one for o and the other for i. Only their word for *and* tells them apart."""
    vowel, conjunction = (("o", "þyñ"), ("i", "qẅx"))[scribe]
    stems = ["".join(rng.choice(letters) for letters in ("bdgklm", "ae", "nprst", "ae", "bdgkl")) for _ in range(count)]
    return [pair for stem in stems for pair in ((f"{stem}un", f"{stem}{vowel}n"), (conjunction, "and"))]


def text_by(scribe, count, rng):
    return " ".join(form for form, _ in pairs_by(scribe, count, rng))


@pytest.fixture(scope="module")
def stored():
    rng = random.Random(0)
    pairs = [pair for turn in range(8) for pair in pairs_by(turn % 2, 125, rng)]
    return varkit.train_normaliser(pairs).to_bytes()


@pytest.mark.parametrize(("scribe", "word"), [(0, "zazezon"), (1, "zazezin")])
def test_an_unseen_form_is_read_as_its_scribe_would_mean_it(stored, scribe, word):
    # The neighbours within reach of the context are alike, so only the style can tell.
    text = text_by(scribe, 55, random.Random(1)) + " na" * 7 + " zazezun"
    assert varkit.load_normaliser(stored).normalise(text, threshold=0).words[-1].normalised == word


def test_only_stretches_near_a_centre_are_reranked_if_the_model_says_so(stored):
    trained = varkit.load_normaliser(stored).trained
    near = text_by(0, 55, random.Random(1))

    def probabilities(text, **changes):
        changed = replace(trained, style_reranker=replace(trained.style_reranker, **changes))
        return changed.read(Passage([Split.of_text(text)])).probabilities.tolist()

    silent = {"weights": np.zeros_like(trained.style_reranker.weights)}
    for text, same_as in ((near, {}), (near + " ffvvff" * 60, silent), ("zazezun", silent)):
        assert probabilities(text) != probabilities(text, **silent)
        assert np.allclose(probabilities(text, max_distance=120), probabilities(text, **same_as))


def test_a_result_is_the_same_to_the_last_bit_in_any_company(stored, monkeypatch):
    monkeypatch.setattr("varkit.cache.CAPACITY", 150)
    rng = random.Random(2)
    texts = [Split.of_text(text_by(n % 2, size, rng)) for n, size in enumerate((70, 1, 0, 200, 20))]
    together, alone = (varkit.load_normaliser(stored).trained for _ in range(2))
    expected = together.read(Passage(texts)).probabilities
    for _ in ("cold", "warm"):
        assert np.array_equal(np.concatenate([alone.read(Passage([text])).probabilities for text in texts]), expected)
        assert 0 < len(alone._cache) <= 150
        assert len(alone.style_reranker._cache) <= 150
