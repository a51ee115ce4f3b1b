"""What the tagger learns, and what every tagger must do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varkit
from tests import made_up_grammar as grammar
from tests.plug_in.u_for_v import EveryWordANoun
from varkit.corpus.split import Split
from varkit.engine.matching.key_index import KeyRules
from varkit.tagger.context import gru
from varkit.tagger.linking import groups_in
from varkit.tagger.separation.pieces import written_pieces
from varkit.tagger.separation.separator import recurrences

NOUN, VERB = grammar.NOUNS[0], grammar.VERBS[0]


def readings(model, text, **options):
    return [f"{word.form}/{word.tag}/{word.lemma}" for word in model.tag(text, **options).words]


def made_up(count, seed):
    return varkit.Document.of_lines("made-up", list(grammar.sentences(count, seed)))


def test_it_learns_the_language_and_knows_how_sure_it_is(tagger, write):
    result = varkit.evaluate_tagger(write("gold.conllu", grammar.conllu(100, seed=1)), tagger)
    every, seen, unseen = result.scores
    assert every.tag > 0.99
    assert every.lemma_proposed >= every.lemma > 0.92
    assert seen.words + unseen.words == every.words
    assert unseen.lemma > 0.85
    assert result.calibration_error < 0.06
    assert result.lexicon[0].lemma < result.lexicon[3].lemma == every.lemma
    as_written, *estimates = result.separation
    assert as_written.found < 0.9 < 0.98 < min(estimate.found for estimate in estimates)


def test_context_tells_a_homograph(tagger):
    assert readings(tagger, f"de lop lop ge{VERB} .")[1:3] == ["lop/N/lop", "lop/V/lopen"]


def test_it_makes_lemmas_that_it_never_saw(tagger):
    assert readings(tagger, "de sucimo rusipet tode lop .")[1:4] == [
        "sucimo/N/sukimo",
        "rusipet/V/rusipen",
        "tode/P+D/to+de",
    ]


def test_the_parts_of_a_word_share_its_lemma(tagger):
    name, verb, _, _, particle, _ = tagger.tag(f"Jan {VERB}et de {NOUN} op .").words
    assert (name.lemma, name.part_of) == ("Johannes", None)
    assert (verb.lemma, verb.part_of) == (particle.lemma, particle.part_of) == (f"op{VERB}en", 1)


def test_parts_are_put_in_the_order_of_their_lemma():
    words = [("keuren", "afkeuren", True), ("het", "het", False), ("af", "afkeuren", True)]
    words += [("hir", "hieraf", False), ("af", "hieraf", False), ("die", "die", False), ("die", "die", False)]
    groups = groups_in([varkit.Word(form, "", lemma, is_part=is_part) for form, lemma, is_part in words])
    assert list(groups) == [(2, 0), (3, 4)]


def test_words_are_separated_and_keep_what_was_written(tagger):
    text = f"Jan en{VERB}et. Jan lop ge\n{VERB}."
    found = [(word.form, word.written, text[word.start : word.end]) for word in tagger.tag(text).words]
    assert found[1:3] == [("en", f"en{VERB}et", "en"), (f"{VERB}et", f"en{VERB}et", f"{VERB}et")]
    assert found[6] == (f"ge{VERB}", f"ge\n{VERB}", f"ge\n{VERB}")
    assert tagger.tag(text, tokenised=True).forms == text.split()
    assert tagger.tag(text, separate=False).forms == text.replace(".", " .").split()


def test_lines_and_other_texts_make_no_difference(tagger):
    text = " ".join(map(grammar.written, grammar.sentences(30, seed=2)))
    alone = tagger.tag(text)
    among = varkit.tag([varkit.Document("a", "Jan"), varkit.Document("b", text.replace(" ", "\r\n"))], tagger)[1]
    assert (among.forms, among.tags, among.lemmas) == (alone.forms, alone.tags, alone.lemmas)
    assert [w.alternatives for w in among.words] == [w.alternatives for w in alone.words]


def test_a_text_gets_the_same_bits_alone_and_in_company_whatever_is_cached(tagger_path, monkeypatch):
    texts = [" ".join(map(grammar.written, grammar.sentences(size, seed=size))) for size in (1, 40, 2, 9, 11)]
    documents = [varkit.Document("", text) for text in [*texts, "sucimo"]]

    def bits(model, documents):
        splits = [Split.of_raw(document.text) for document in documents]
        batch = model.batch([document.text for document in documents], splits)
        return batch.forms, batch.pieces.probabilities.tolist(), batch.analyses.probabilities.tolist(), batch.words(0)

    together = varkit.load_tagger(tagger_path)
    cold = bits(together, documents)
    assert bits(together, documents) == cold
    monkeypatch.setattr("varkit.tagger.model.MAX_CACHED_FORMS", 20)
    monkeypatch.setattr("varkit.cache.CAPACITY", 20)
    forgetful = varkit.load_tagger(tagger_path)
    alone = [bits(forgetful, [document]) for document in documents[::-1]][::-1]
    assert [[value for own in alone for value in own[part]] for part in range(3)] == list(cold[:3])
    assert alone[0][3] == cold[3]
    assert max(map(len, forgetful.separator._caches)) <= 20
    assert sum(map(len, forgetful.tagger._caches.values())) <= 20 + len(alone[0][0])


def test_a_boundary_is_compared_with_the_rest_of_its_own_text():
    pieces = written_pieces([Split.of_raw("vor hen uorhen vor hen vor de vor"), Split.of_raw("hen vorhen")])
    assert np.expm1(recurrences(pieces, np.array([0]), KeyRules.from_tables())).round().tolist() == [[1, 1, 2, 0]]


@pytest.fixture(scope="module")
def small():
    """Without punctuation, and with the neural method in the combination."""
    words = [word for word in made_up(12, 0).words if word.lemma]
    return varkit.train_tagger(varkit.Document.of_lines("small", [words]), method="combined")


@pytest.fixture(scope="module", params=["default", "combined", "neural", "plug-in"])
def any_tagger(request, tagger, small):
    if request.param == "neural":
        return varkit.load_tagger(varkit.train_tagger(made_up(12, 0), method="neural").to_bytes())
    return {"default": tagger, "combined": small}.get(request.param) or varkit.load_tagger(EveryWordANoun())


@settings(max_examples=12)
@given(st.lists(st.text("engdeKİſ.,-'\n\r \t\u0364\u00ad\x01<4", max_size=25) | st.just("a" * 300), max_size=3))
def test_every_tagger_gives_every_word_ranked_readings(any_tagger, texts):
    results = any_tagger.apply([varkit.Document("", text) for text in texts])
    for text, result in zip(texts, results, strict=True):
        assert "".join(result.forms).replace("\xad", "") == "".join(text.split()).replace("\xad", "")
        for word in result.words:
            probabilities = [reading.probability for reading in word.alternatives]
            assert word.alternatives[0] == (word.tag, word.lemma, word.confidence)
            assert probabilities == pytest.approx(sorted(probabilities, reverse=True), abs=0.001)
            assert 0 <= sum(probabilities) <= 1.0001
            assert len({reading[:2] for reading in word.alternatives}) == len(probabilities)
            assert text[word.start : word.end] in word.written
            assert "".join(text[word.start : word.end].split()).replace("\xad", "") == word.form.replace("\xad", "")


def test_a_corpus_without_punctuation_gives_it_no_tag(small):
    assert readings(varkit.load_tagger(small.to_bytes()), "Jan, de")[:2] == ["Jan/NAME/Johannes", ",//"]


def test_the_same_corpus_gives_the_same_model():
    one, other = (varkit.train_tagger(made_up(1, 0)).to_bytes() for _ in range(2))
    assert one == other


def test_corrections_take_and_the_rest_stays(tagger):
    lines = [[w._replace(lemma="Jan") if w.form == "Jan" else w for w in s] for s in grammar.sentences(4, seed=5)]
    lines.append([varkit.Word("Jan", "NAME", "Jan"), varkit.Word("ja", "ITJ", "jawel")])
    adapted = varkit.train_tagger(varkit.Document.of_lines("corrected", lines), base=tagger)
    assert readings(adapted, f"Jan ja . de lop en{VERB}et") == [
        "Jan/NAME/Jan", "ja/ITJ/jawel", "./PC/", "de/D/de", "lop/N/lop", "en/NEG/ne", f"{VERB}et/V/{VERB}en"
    ]  # fmt: skip
    assert readings(tagger, "Jan") == ["Jan/NAME/Johannes"]
    with pytest.raises(varkit.InputError, match="tagset"):
        varkit.train_tagger(varkit.Document.of_lines("other", [[varkit.Word("de", "470", "de")] * 20]), base=tagger)


def test_cross_validation_meets_unseen_forms():
    every, _, unseen = varkit.evaluate_tagger(made_up(8, 0), folds=2).scores
    assert every.words == sum(bool(word.lemma) for word in made_up(8, 0).words)
    assert unseen.words >= 8


def test_the_recurrent_layer_has_the_gradient_that_it_claims():
    random = np.random.default_rng(0)
    inputs, weights = (
        random.normal(0, 0.5, (4, 3, 2, 2, 3)).astype("f4"),
        random.normal(0, 0.5, (3, 2, 3, 3)).astype("f4"),
    )
    errors = random.normal(0, 1, (4, 2, 2, 3)).astype("f4")
    slopes = gru.backward(gru.forward(inputs.copy(), weights), weights, errors.copy())
    for number, slope in enumerate(slopes):
        nudge, losses = random.normal(0, 0.003, slope.shape).astype("f4"), []
        for sign in (1, -1):
            moved = [own + sign * nudge if n == number else own.copy() for n, own in enumerate((inputs, weights))]
            losses.append((gru.forward(*moved).states[1:] * errors).sum())
        assert (losses[0] - losses[1]) / 2 == pytest.approx((slope * nudge).sum(), rel=0.02)


def test_a_number_is_never_borrowed_from_another():
    rows = [
        ("xii", "twaalf", False),
        (".xiiij.", "veertien", False),
        ("dusent", "1290", True),
        ("hondert", "1290", True),
    ]
    words = [varkit.Word(form, "NUM", lemma, is_part=is_part) for form, lemma, is_part in rows]
    model = varkit.train_tagger(varkit.Document.of_lines("numbers", [words] * 3))
    lemmas = [model.tag(form).lemmas[0] for form in ("xiiii", "xiii", "hondert", "dusentech")]
    assert lemmas[:2] == ["veertien", "xiii"]
    assert "1290" not in lemmas


def test_a_users_decision_wins_where_the_model_will_not_learn(tagger):
    text = f"de lop en{VERB}et . Jan lop ge {VERB} . de lop lop ge{VERB} ."
    words = list(tagger.tag(text, separate=False).document().words)
    words[1] = words[1]._replace(tag="V", lemma="Lop")
    adapted = varkit.train_tagger(varkit.Document("corrected", text, words=tuple(words)), base=tagger)
    tagged = varkit.load_tagger(adapted.to_bytes()).tag(text)
    assert tagged.words[1][:4] == ("lop", "V", "Lop", 1)
    assert tagged.forms == tagger.tag(text, tokenised=True).forms != tagger.tag(text).forms
    assert adapted.tag(f"de lop lop ge{VERB} .").lemmas[1] == "lop"


def test_a_batch_is_read_in_parts_with_the_same_result(tagger, monkeypatch):
    texts = [varkit.Document("", grammar.written(words)) for words in grammar.sentences(12, seed=4)]

    def read():
        return [(*word[:3], word.part_of) for result in tagger.apply(texts) for word in result.words]

    whole = read()
    monkeypatch.setattr("varkit.tagger.model.BATCH_WORDS", 15)
    assert read() == whole
    assert any(part is not None for *_, part in whole[20:])
