"""Texts in memory, as users of spaCy and pandas give them."""

from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import varkit

TEXTS = ["I haue it", "", "de man lopet vp"]


@pytest.fixture(params=["english", "tagger", "model"])
def any_model(request):
    return request.getfixturevalue(request.param)


def answers(results):
    return [result.to_dict() | {"id": None} for result in results]


@pytest.mark.parametrize(
    "held",
    [
        tuple,
        iter,
        np.array,
        lambda texts: dict(zip("abc", texts, strict=True)),
        lambda texts: pd.Series([texts[0], np.nan, texts[2]], index=[7, 7, 2], dtype=object),
        lambda texts: pd.Series([texts[0], pd.NA, texts[2]], dtype="string"),
        lambda texts: pd.Series([texts[0], None, texts[2]], dtype="category"),
        lambda texts: [varkit.Document("a", texts[0]), None, texts[2]],
    ],
)
def test_any_iterable_gives_a_result_for_each_text_in_order(any_model, held):
    alone = [next(any_model.pipe([text])) for text in TEXTS]
    assert answers(any_model.pipe(held(TEXTS))) == answers(alone)


def test_results_are_those_of_single_texts(english, tagger, model, unknowns):
    assert [result.text for result in english.pipe(TEXTS[:2])] == ["I have it", ""]
    assert next(english.pipe(TEXTS, keep=["haue"])).text == english.normalize(TEXTS[0], keep=["haue"]).text == TEXTS[0]
    assert answers(tagger.pipe(TEXTS)) == answers(map(tagger.tag, TEXTS))
    assert answers(model.pipe(text.text for text in unknowns[:3])) == answers(model.classify(unknowns[:3]))
    assert not next(model.pipe([None])).in_domain


def test_ids_are_positions_or_labels(english):
    assert [result.id for result in english.pipe(TEXTS)] == ["0", "1", "2"]
    assert [result.id for result in english.pipe(pd.Series(TEXTS, index=["x", "y", "z"]))] == ["x", "y", "z"]


def test_an_endless_stream_is_read_as_it_is_needed(english, monkeypatch):
    monkeypatch.setattr("varkit.models.base.PIPED_CHARACTERS", 1000)
    results = english.pipe("haue" * (number % 2) for number in count())
    assert [result.text for result in islice(results, 50)] == ["", "have"] * 25


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("I haue it", r"put it in a list"),
        (pd.DataFrame({"text": TEXTS}), "one column"),
        (["a", 1350], "Text 1 must be a string; got int"),
        ([Path("a.txt")], "read_corpus"),
        (None, "list of strings"),
    ],
)
def test_what_is_no_texts_is_refused(any_model, texts, message):
    with pytest.raises(varkit.UsageError, match=message):
        list(any_model.pipe(texts))


@pytest.mark.parametrize(
    "texts",
    [
        "I haue it.",
        ["haue", "loue"],
        "Haue you it?",
        "a\nb",
        "x" * 5000,
        "",
        pd.Series([np.nan, "I haue"]),
        "so / and so",
        pd.DataFrame({"text": TEXTS}),
    ],
    ids=range(9),
)
def test_a_text_where_a_path_is_wanted_points_to_pipe(english, tagger, model, texts):
    for function, own in ((varkit.normalise, english), (varkit.tag, tagger), (varkit.classify, model)):
        with pytest.raises(varkit.InputError, match=r"pipe\(texts\)"):
            function(texts, own)


def test_several_texts_where_one_is_wanted_point_to_pipe(english, tagger):
    for method in (english.normalise, tagger.tag):
        with pytest.raises(varkit.UsageError, match=r"pipe\(texts\)"):
            method(TEXTS)


def test_a_misspelt_option_gets_the_list_of_options(english):
    with pytest.raises(varkit.UsageError, match=r"one of tokenised, threshold, .*, capitals; got 'treshold'"):
        english.pipe(TEXTS, treshold=0)


def test_a_missing_file_is_still_called_one(english):
    with pytest.raises(varkit.InputError, match=r"my letter\.txt: No such file") as caught:
        varkit.normalise("my letter.txt", english)
    assert "pipe" not in str(caught.value)
