"""Every consumer finds the same words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import varkit
from varkit.corpus.numbered_text import NumberedText
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import count_words, fold


@given(st.lists(st.text("aAſé1𐌰•'.,-¬()[] \n\r\u00ad\u00a0\u0304", max_size=30), max_size=4))
def test_numbered_text_has_the_words_of_the_tokeniser(texts):
    words = [[token.text for token in varkit.tokenise(text) if token.is_word] for text in texts]
    forms, numbered = [fold(word) for own in words for word in own], NumberedText(texts)
    assert [numbered.forms[number] for number in numbered.ids] == forms
    assert numbered.forms == list(dict.fromkeys(forms))
    assert WordStream.of(texts).lengths.tolist() == list(map(len, words)) == list(map(count_words, texts))
    if texts:
        assert Passage(list(map(Split.of_text, texts))).forms == forms


@pytest.mark.parametrize("word", ["go•ernour", "•overnour", "gouer-\nnour", "go(u)ernour"])
def test_a_damaged_or_broken_word_is_one_word_for_every_command(word, english, tagger, model):
    text = f"the {word} • came"
    assert [token.text for token in varkit.tokenise(text) if token.is_word] == ["the", word, "came"]
    assert [one.original for one in english.normalise(text).words] == ["the", word, "came"]
    assert tagger.tag(text, separate=False).words[1].end == len(f"the {word}")
    assert next(model.pipe([text])).words == 3
    assert len(varkit.search(fold(word), varkit.Document("a", text), read_as="literal").hits) == 1
