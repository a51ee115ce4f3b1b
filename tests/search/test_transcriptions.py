import pytest

import varkit
from tests.search.test_search import found, lemmatised

TEXT = "ende en̄ dat herten is hertē die unsi vnſí"


@pytest.mark.parametrize("model", [None, "middle-low-german", "early-modern-dutch"])
@pytest.mark.parametrize("forms", [["ende", "en̄"], ["herten", "hertē"], ["unsi", "vnſí"]], ids=lambda forms: forms[0])
def test_a_query_finds_what_differs_only_by_the_table(forms, model):
    assert [found(query, TEXT, model) for query in forms] == [forms, forms]


def test_the_corpus_need_not_have_the_query_itself():
    (hit,) = varkit.search("ende", varkit.Document("a", "dit en̄ dat")).hits
    assert (hit.spelling, hit.reason, hit.confidence) == ("en̄", "ende in other letters", 0.9)
    assert found("ende dat", "dit en̄ dat") == ["en̄ dat"]


def test_lemmas_outrank_the_table():
    assert found("schon", lemmatised("schon/schon schön/schön")) == ["schon"]


def test_the_table_may_be_the_users_or_none(run, write):
    assert found("ende", TEXT, transcription="none") == found("ende", TEXT, read_as="literal") == ["ende"]
    text, table = write("a.txt", "dat ꝥ en̄"), write("signs.tsv", "from\tto\nꝥ\tthaet\n")
    hits = run("search", "thaet", text, "--transcription", table, "--format", "jsonl").records()
    assert [hit["spelling"] for hit in hits] == ["ꝥ"]
