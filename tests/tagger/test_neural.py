import random
import subprocess
import sys

import numpy as np
import pytest

from tests.made_up_language import WORDS, old
from varkit.corpus.document import Word
from varkit.errors import InputError, UsageError
from varkit.storage.model_file import read_model, write_model
from varkit.storage.records import from_tree, to_tree
from varkit.tagger.neural.model import NeuralTagger
from varkit.tagger.neural.skip_gram import skip_gram

LEMMAS = WORDS[::40]


def corpus(phrases, seed):
    """Plurals end in -s, and *tho* is the verb *do* after *na* but otherwise the preposition *to*."""
    rng = random.Random(seed)
    words = []
    for _ in range(phrases):
        for lemma in rng.choices(LEMMAS, k=3):
            ending, tag = rng.choice([("", "singular"), ("s", "plural")])
            words.append(Word(old(lemma, rng) + ending, tag, lemma))
        before, tag, lemma = rng.choice([("na", "verb", "do"), ("ut", "preposition", "to")])
        words += [Word(before, "particle", before), Word("tho", tag, lemma)]
    return words


def best(tagger, *texts):
    found = tagger.analyse(texts)
    return [(found.tag_names[found.tags[place]], found.lemma_names[found.lemmas[place]]) for place in found.best]


def same(first, second):
    return all(
        np.array_equal(getattr(first, name), getattr(second, name)) for name in ("tags", "lemmas", "probabilities")
    )


@pytest.fixture(scope="module")
def tagger():
    return NeuralTagger.fit([corpus(80, seed=1)])


def test_learns_tags_and_lemmas(tagger):
    words = corpus(40, seed=2)
    found = best(tagger, [word.form for word in words])
    assert np.mean([answer == (word.tag, word.lemma) for answer, word in zip(found, words, strict=True)]) > 0.9


def test_finds_the_lemma_of_an_unseen_spelling(tagger):
    found = best(tagger, [lemma[:4].upper() + lemma[3:] for lemma in LEMMAS])
    assert np.mean([lemma == wanted for (_, lemma), wanted in zip(found, LEMMAS, strict=True)]) > 0.8


def test_context_resolves_a_homograph(tagger):
    assert best(tagger, [LEMMAS[0], "na", "tho", LEMMAS[1]])[2] == ("verb", "do")
    assert best(tagger, [LEMMAS[0], "ut", "tho", LEMMAS[1]])[2] == ("preposition", "to")


def test_readings_are_ranked_probabilities_even_for_odd_tokens(tagger):
    found = tagger.analyse([["tho", "", "[]", "Ж", "x" * 500]])
    assert len(found) == 5
    assert (found.probabilities > 0).all()
    assert (np.bincount(found.rows, found.probabilities) < 1.0001).all()
    assert (np.diff(found.probabilities)[np.diff(found.rows) == 0] <= 0).all()


def test_empty_texts_have_no_readings(tagger):
    assert len(tagger.analyse([])) == len(tagger.analyse([[], []])) == 0
    assert len(tagger.analyse([[], ["na"], []])) == 1


def test_other_texts_do_not_change_an_answer(tagger):
    alone = tagger.analyse([["tho", "na"]])
    among = tagger.analyse([["ut", "na"] * 300, ["tho", "na"], ["tho"]])
    assert among.probabilities[among.best[600:602]] == pytest.approx(alone.probabilities[alone.best], abs=1e-4)


def test_survives_a_model_file(tagger, tmp_path):
    write_model(tmp_path / "model", {"kind": "tagger"}, to_tree(tagger))
    restored = from_tree(NeuralTagger, read_model(tmp_path / "model", "tagger")[1])
    texts = [[word.form for word in corpus(5, seed=3)]]
    assert same(restored.analyse(texts), tagger.analyse(texts))


def test_training_is_repeatable_and_leaves_the_global_generator_alone():
    np.random.seed(1)
    first, second = (NeuralTagger.fit([corpus(4, seed=1), []]).analyse([LEMMAS]) for _ in range(2))
    assert same(first, second)
    assert np.random.random() == np.random.RandomState(1).random()


def test_words_may_lack_a_tag_or_a_lemma():
    words = [Word("ic", "", "ik"), Word("sie", "", "zien"), Word("hem")] * 4
    tagger = NeuralTagger.fit([words], "paper")
    assert best(tagger, ["ic", "sie", "hem"])[:2] == [("", "ik"), ("", "zien")]
    assert tagger.lemma_names == ["ik", "zien"]


def test_refuses_a_corpus_without_annotation_and_an_unknown_size():
    for texts in ([], [[Word("ic")]]):
        with pytest.raises(InputError, match="annotated"):
            NeuralTagger.fit(texts)
    with pytest.raises(UsageError, match="laptop, paper"):
        NeuralTagger.fit([corpus(1, seed=1)], "huge")


def test_skip_gram_brings_words_with_the_same_neighbours_together():
    rng = np.random.default_rng(0)
    words = rng.integers(0, 200, 20_000)
    neighbours = 2 * rng.integers(0, 100, (len(words), 4)) + words[:, None] % 2
    vectors = skip_gram(words, neighbours, 200, 16, rng)
    nearest = (vectors @ vectors.T - 2 * np.eye(200)).argmax(axis=1)
    assert (nearest % 2 == np.arange(200) % 2).all()


def test_importing_loads_neither_thinc_nor_spacy():
    code = "import sys, varkit.tagger.neural.model; sys.exit('thinc' in sys.modules or 'spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
