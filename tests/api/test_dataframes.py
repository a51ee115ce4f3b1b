import sys

import pandas as pd
import pytest

import varkit
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"


def test_normalised_words_have_a_row_each(english):
    frame = varkit.to_dataframe(english.pipe({"a": "I haue", "gap": None, "b": "loue"}))
    assert list(frame) == ["id", "original", "normalised", "start", "end", "confidence", "status", "alternatives"]
    assert frame[["id", "normalised", "end"]].to_numpy().tolist() == [["a", "I", 1], ["a", "have", 6], ["b", "love", 4]]


def test_tagged_words_have_their_tags_and_lemmas(tagger):
    frame = varkit.to_dataframe(tagged := tagger.tag("de man lopet ."))
    assert [frame[name].tolist() for name in ("form", "tag", "lemma")] == [tagged.forms, tagged.tags, tagged.lemmas]
    assert varkit.to_dataframe(tagged.document(), "words")["lemma"].tolist() == tagged.lemmas


@pytest.mark.pipelines
def test_the_layers_of_a_modern_pipeline_are_columns(english):
    tagged = varkit.tag(varkit.Document("a", "I haue loue"), english, modern="en_core_web_sm")
    frame = varkit.to_dataframe(tagged)
    assert (frame["norm"].tolist(), frame["upos"][0]) == (["I", "have", "love"], "PRON")


def test_a_verdict_is_a_row_and_its_year_stays_whole(model, unknowns):
    verdicts = list(model.pipe([unknowns[0].text, None]))
    frame = varkit.to_dataframe(verdicts)
    assert "place_position_lat" in frame and "place_position" not in frame
    assert frame["in_domain"].tolist() == [True, False]
    assert (frame["place_best"][0], frame["date_year"][0]) == (verdicts[0].place.best, verdicts[0].date.year)
    assert frame["date_year"].dtype == "Int64" and frame["date_year"][1] is pd.NA


def test_results_join_back_on_a_shuffled_index(english, model, unknowns):
    table = varkit.to_dataframe(unknowns[:8]).sample(frac=1, random_state=0)
    table["found"] = varkit.to_dataframe(model.pipe(table["text"]))["place_best"]
    assert table["found"].tolist() == [verdict.place.best for verdict in model.pipe(table["text"].tolist())]
    words = varkit.to_dataframe(english.pipe(pd.Series(["I haue", "loue"], index=[7, 3])))
    assert words.groupby("id").size().to_dict() == {3: 1, 7: 2}


def test_other_results_have_their_main_table_or_a_named_one(english, model, charters, unknowns):
    rules, hits = varkit.rules(charters), varkit.search("ende", charters[:5])
    assert varkit.to_dataframe(rules)["rule_target"].tolist() == [use.rule.target for use in rules.uses]
    assert varkit.to_dataframe(hits)["start"].tolist() == [hit.start for hit in hits.hits]
    assert len(varkit.to_dataframe(hits, "spellings")) == len(hits.spellings())
    assert list(varkit.to_dataframe(varkit.variants(charters))) == ["lemma", "tag", "forms", "word_class"]
    matches = varkit.to_dataframe(varkit.match(["haue", "loue"], english, top=1))
    assert matches[["input", "word"]].to_numpy().tolist() == [[0, "have"], [1, "love"]]
    assert varkit.to_dataframe(varkit.expand("love", english, top=1)).iloc[0, :2].tolist() == ["love", "loue"]
    assert varkit.to_dataframe(varkit.align([("I haue", "I have")])).iloc[1].tolist() == ["haue", "have", 1]
    evaluation = varkit.evaluate_classifier(unknowns[:10], model)
    measures = varkit.to_dataframe(evaluation).set_index(["section", "name"])["value"]
    assert measures["place", "accuracy"] == evaluation.value("place", "accuracy")
    assert varkit.to_dataframe(charters[:2])["place"].tolist() == [text.label("place") for text in charters[:2]]


def test_what_cannot_be_a_table_is_refused(english, monkeypatch):
    with pytest.raises(varkit.UsageError, match="got str"):
        varkit.to_dataframe(["I haue"])
    with pytest.raises(varkit.UsageError, match="no table 'hits'"):
        varkit.to_dataframe(english.normalise("haue"), "hits")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(varkit.UsageError, match="pip install pandas"):
        varkit.to_dataframe([])
