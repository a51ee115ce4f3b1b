"""The Historical Tagger. Most tests use a made-up pipeline, which tags by look-up."""

import hashlib
import json
import pickle
import socket
import sys

import pytest
import spacy
from spacy.language import Language

import varkit
from benchmarks.corpora import DATA
from tests.conftest import ROOT
from tests.made_up_pipeline import blank_english, without_exceptions
from varkit.historical.pipeline import ModernPipeline
from varkit.historical.projection import TOO_LONG
from varkit.models import catalogue as models
from varkit.models.semantic_lexicons import senses_of

KNOWN = {
    "PRP PRON": "he we you it ourselves",
    "PRP$ PRON": "our",
    "VB VERB": "love be want",
    "VBZ VERB": "is has",
    "MD AUX": "shall",
    "NN NOUN": "king horse gold want",
    "NNS NOUN": "selves horses",
    "POS PART": "'s",
    ". PUNCT": ". , ( )",
}
TEXT = "Hee hath our selues,\n\n(the King's Horse) shalbe thine...  'Tis acquain-\ntance"
ENGLISH = "-m", "early-modern-english"
needs_pymusas = pytest.mark.skipif(sys.version_info >= (3, 15), reason="pymusas has no release for this Python")


@Language.component("made_up_tagger")
def made_up_tagger(doc):
    for token in doc:
        tags = next((tags for tags, words in KNOWN.items() if token.lower_ in words.split()), "XX X")
        token.tag_, token.pos_, token.lemma_ = *tags.split(), token.text
    return doc


@Language.component("made_up_retokeniser")
def made_up_retokeniser(doc):
    with doc.retokenize() as retokeniser:
        retokeniser.merge(doc[:2], {"TAG": "BOTH", "LEMMA": "both"})
        retokeniser.split(doc[2], ["go", "ld"], [(doc[2], 0)] * 2, {"TAG": ["A", "B"], "LEMMA": ["a", "b"]})
    return doc


def pipeline(*components):
    nlp = blank_english()
    for name in components:
        nlp.add_pipe(name)
    return nlp


@pytest.fixture(scope="module")
def modern():
    return pipeline("made_up_tagger")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    without_exceptions(pipeline("made_up_tagger")).to_disk(folder := tmp_path_factory.mktemp("modern"))
    return folder


@pytest.fixture
def tag(english, modern):
    def tagged(text, metadata=None, **options):
        return varkit.tag([varkit.Document("a", text, metadata or {})], english, **{"modern": modern} | options)[0]

    return tagged


def test_tags_come_back_across_joins_and_splits(tag, english):
    result = tag(TEXT)
    rows = dict(zip(result.forms, zip(result.tags, result.lemmas, result.layers["upos"], strict=True), strict=True))
    assert rows["our selues"] == ("PRP", "ourselves", "PRON")
    assert rows["shalbe"] == ("MD+VB", "shall+be", "AUX")
    assert rows["King's"][::2] == ("NN+POS", "NOUN")
    assert rows["'Tis"] == ("PRP+VBZ", "It+is", "VERB")
    assert [TEXT[word.start : word.end] for word in result.words] == result.forms
    assert [result.forms[line][0] for line in result.lines()] == ["Hee", "("]
    words = [pair for pair in zip(result.forms, result.layers["norm"], strict=True) if pair[0].strip(",.()")]
    assert words == [(word.original, word.normalised) for word in english.normalise(TEXT).words]


def test_the_pipeline_reads_substitutes(tag):
    result = tag("Thou hast a Horse, Iohn, and art thou well/")
    assert result.lemmas == ["thou", "have", "a", "horse", ",", "John", ",", "and", "are", "thou", "well", "/"]
    assert (result.tags[0], result.tags[-1], result.layers["norm"][:2]) == ("PRP", ".", ["Thou", "hast"])


def test_given_tokens_get_one_entry_each(tag):
    tokens = ["our", "selues", "(golde),", "shalbe", "+", "x" * 500, "\u200b"]
    result = tag(" ".join(tokens), tokenised=True)
    assert (result.forms, result.tags[:4]) == (tokens, ["PRP$", "NNS", "NN", "MD+VB"])
    assert tag("our selues", separate=False).forms == ["our", "selues"]


def test_the_users_options_reach_the_pipeline(tag):
    result = tag("thou golde and siluer", keep=["thou", "golde"], variants={"siluer": "gold"})
    assert result.lemmas == result.layers["norm"] == ["thou", "golde", "and", "gold"]
    assert tag("my disdainefulnesse", threshold=1).lemmas == ["my", "disdainefulnesse"]


def test_rules_see_the_tags_and_what_they_change_is_tagged_again(tag, english, modern):
    text, rules = "Our horses golde, our horses are here.", [varkit.WordRule("*s", "*'s", tag="NNS", tag_after="NN")]
    assert tag(text, rules=rules).tags[1::4] == ["NN+POS", "NNS"]
    (result,) = varkit.normalise([varkit.Document("a", text)], english, rules=rules, modern=modern)
    assert result.text == "Our horse's gold, our horses are here."


def test_a_pipeline_may_retokenise(tag):
    result = tag("our King golde loue", modern=pipeline("made_up_tagger", "made_up_retokeniser"))
    assert (result.tags, result.lemmas) == (["BOTH", "BOTH", "A+B", "VB"], ["both", "both", "a+b", "love"])
    assert [word.part_of for word in result.words] == [0, 0, None, None]


def test_empty_and_long_texts(english, modern, monkeypatch):
    monkeypatch.setattr(modern, "max_length", 50)
    texts = ["", " \n", "?", "loue golde " * TOO_LONG, "loue golde.\n" * TOO_LONG]
    results = varkit.tag([varkit.Document("a", text) for text in texts], english, modern=modern)
    expected = [[], [], ["XX"], ["VB", "NN"] * TOO_LONG, ["VB", "NN", "."] * TOO_LONG]
    assert [result.tags for result in results] == expected
    assert results[0].to_dict()["words"] == []


def test_needless_components_are_skipped():
    nlp = pipeline("parser", "attribute_ruler", "ner")
    assert ModernPipeline(nlp).unused == ["ner", "parser"]
    nlp.get_pipe("attribute_ruler").add([[{"DEP": "aux"}]], {"POS": "AUX"})
    assert ModernPipeline(nlp).unused == ["ner"]
    nlp.add_pipe("made_up_tagger")
    assert ModernPipeline(nlp).unused == []


def test_pipelines_that_cannot_serve(tag, monkeypatch):
    for components in ([], ["merge_entities"]):
        with pytest.raises(varkit.InputError, match="gives no tags"):
            tag("loue", modern=pipeline(*components))
    monkeypatch.setattr(ModernPipeline, "stop_words", spacy.util.get_lang_class("nl").Defaults.stop_words)
    with pytest.raises(varkit.InputError, match="another language"):
        tag("loue")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (ENGLISH, 1, "--modern en_core_web_sm"),
        (("-m", "middle-low-german", "--threshold", "0"), 2, "--threshold can only be used with --modern"),
        (("-m", "middle-low-german", "--modern", "x"), 2, "is a tagger"),
        ((*ENGLISH, "--modern", "xx_none"), 1, "spacy download xx_none"),
        ((*ENGLISH, "--modern", "x", "--date", "1600"), 2, "Give --semantic"),
        ((*ENGLISH, "--modern", "x", "--semantic", "usas-english"), 1, "varkit models get usas-english"),
        ((*ENGLISH, "--modern", "x", "--semantic", "none.tsv"), 1, "neither a table of senses"),
    ],
)
def test_errors_name_the_cure(run, write, options, status, message):
    result = run("tag", write("a.txt", "loue"), *options)
    assert (result.status, message in result.err) == (status, True), result.err


SENSES = """lemma,pos,semantic_tags,period
want,VERB,X7+ A9-,
want,VERB,A9-,1500-1699
want,VERB,I1.1-,1590-1610
gold,ADJ,O4.3,1500-1699
gold,NOUN,O1.1,
our horse,,M3,
"""


@pytest.mark.parametrize(
    ("metadata", "date", "field"),
    [
        ({}, None, "X7+ A9-"),
        ({}, 1650, "A9-"),
        ({"date": "ca. 1600"}, 1650, "I1.1-"),
        ({"year": 1800}, 1650, "X7+ A9-"),
    ],
)
@needs_pymusas
def test_the_senses_of_a_texts_period_come_first(tag, write, metadata, date, field):
    result = tag("want golde, our Horse qqq", metadata, semantic=write("senses.csv", SENSES), date=date)
    assert result.layers["semantic"] == [field, "O1.1", "PUNCT", "M3", "M3", "Z99"]
    assert result.to_dict()["words"][1].items() >= {"norm": "gold", "upos": "NOUN", "semantic": "O1.1"}.items()


@pytest.mark.parametrize("row", ["want,verbs,A1,", "want,,,", "want,,A1,soon", "a_b_c d,,A1,"])
def test_a_faulty_sense_is_named(write, row):
    with pytest.raises(varkit.InputError, match="line 8"):
        senses_of(write("senses.csv", SENSES + row))


def test_without_pymusas(tag, monkeypatch):
    monkeypatch.delitem(sys.modules, "varkit.historical.usas", raising=False)
    monkeypatch.setitem(sys.modules, "pymusas.lexicon_collection", None)
    with pytest.raises(varkit.UsageError, match=r"varkit\[usas\]"):
        tag("loue", semantic=ROOT / "examples/senses.tsv")


@needs_pymusas
def test_the_command_with_a_fetched_lexicon(run, write, saved, monkeypatch):
    table = "mwe_template\tsemantic_tags\nour_* hors*_NOUN\tM3\n*_VERB *_PRON\tA5\nour_* {ADJ} gold_*\tI1\n"
    file = {"path": "a.tsv", "url": "a.tsv", "sha256": hashlib.sha256(table.encode()).hexdigest(), "size": len(table)}
    recipe = json.loads(models.RECIPES.read_bytes())["usas-english"] | {"lexicon": [file]}
    monkeypatch.setattr(models, "RECIPES", write("recipes.json", json.dumps({"usas-english": recipe})))
    monkeypatch.setattr(socket, "socket", None)
    assert "CC BY-NC-SA" in run("models", "get", "usas-english", "--mirror", write("mirror/a.tsv", table).parent).err
    assert json.loads(run("models", "show", "usas-english").out)["entries"]["left_out_as_vague"] == 1
    write("texts/metadata.csv", "id,date\na,1600\n")
    command = "tag", write("texts/a.txt", "want our\nhorses"), *ENGLISH, "--modern", saved, "--semantic", "usas-english"
    assert run(*command).out == "want\tVB\twant\tA9- S6+ X7+\nour\tPRP$\tour\tM3\n\nhorses\tNNS\thorses\tM3\n"


def test_other_taggers_have_no_layers():
    class Nouns:
        def analyse(self, texts):
            return varkit.Analyses.of([("N", token, 1)] for text in texts for token in text)

    assert varkit.load_tagger(Nouns()).tag("de").layers == {}


@needs_pymusas
def test_the_component_is_saved_whole_and_works_in_several_processes(saved, write, tmp_path):
    senses, model = write("senses.csv", SENSES), tmp_path / "small.varkit"
    varkit.train_normaliser(write("pairs.tsv", "golde\tgold\nshalbe\tshall be\n" * 5), model)
    config = {"model": str(model), "modern": str(saved), "semantic": str(senses), "date": 1650}
    nlp, text = blank_english(), "Our selues want the King's  golde, Mr. Horse shalbe"
    nlp.add_pipe("varkit_historical_tagger", config=config | {"variants": {"our selues": "ourselves"}})

    def described(doc):
        return [(token.tag_, token.lemma_, token.pos_, token._.varkit_semantic) for token in doc]

    expected = described(nlp(text))
    assert [row[0] for row in expected] == ["PRP", "PRP", "VB", "XX", "NN", "POS", "", "NN", ".", "XX", "NN", "MD+VB"]
    assert (expected[2], expected[6][3]) == (("VB", "want", "VERB", ["A9-"]), [])
    dated = nlp.make_doc("want")
    dated._.varkit_date = "1600"
    assert nlp(dated)[0]._.varkit_semantic == ["I1.1-"]
    assert described(pickle.loads(pickle.dumps(nlp.pipeline[0][1]))(nlp.make_doc(text))) == expected
    nlp.to_disk(tmp_path / "whole")
    senses.unlink()
    model.unlink()
    docs = spacy.load(tmp_path / "whole").pipe([text, "", text], n_process=2, batch_size=1)
    assert list(map(described, docs)) == [expected, [], expected]


@pytest.mark.pipelines
def test_a_trained_pipeline(tag):
    restored = ModernPipeline.from_state(ModernPipeline.load("en_core_web_sm").state())
    result = tag("Thou louest her Maiesties horse, and it shalbe thine.", modern=restored.nlp)
    assert " ".join(result.lemmas).lower() == "thou love her majesty+'s horse , and it shall+be thine ."
    assert result.layers["upos"][:2] == ["PRON", "VERB"]
    assert all(0 < word.confidence <= 1 for word in result.words)
    assert min(word.confidence for word in result.words) < 1


@pytest.mark.pipelines
@pytest.mark.real_data
def test_brederos_word_classes():
    from benchmarks.historical_tagging import bredero

    tags, gold = bredero(spacy.load("nl_core_news_md"))
    assert sum(tag.partition("|")[0] == right for tag, right in zip(tags["varkit"], gold, strict=True)) > 0.8 * len(
        gold
    )


@pytest.mark.pipelines
@pytest.mark.real_data
@needs_pymusas
def test_phrases_are_found_as_pymusas_finds_them():
    from pymusas.taggers.rules.mwe import MWERule

    from varkit.historical.usas import IndexedMWERule

    templates = {sense.entry: sense.tags.split() for sense in senses_of(DATA / "lexicons/usas/mwe-en.tsv")}
    verses = (DATA / "parallel/kjv.tsv").read_text("utf-8").splitlines()[3000:3020]
    doc = spacy.load("en_core_web_sm")(" ".join(verse.split("\t")[1] for verse in verses))
    columns = [[getattr(token, name) for token in doc] for name in ("text", "lemma_", "pos_")]
    found = list(map(set, IndexedMWERule(templates)(*columns)))
    assert any(found)
    assert found == list(map(set, MWERule(templates)(*columns)))
