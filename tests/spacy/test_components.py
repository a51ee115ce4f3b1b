"""The spaCy components, and the protocol that every normaliser keeps, a plug-in too."""

import multiprocessing
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.cli.package import get_third_party_dependencies
from spacy.tokens import Doc, DocBin

import varkit
from tests.conftest import ROOT
from tests.made_up_pipeline import blank_english, without_exceptions
from varkit.corpus.split import Split

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

TEXT = "Hee lou'd our selues better then gold, and it shalbe so."


def pipeline(**config):
    nlp = blank_english()
    nlp.add_pipe("varkit_normaliser", config={"model": "early-modern-english", **config})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def described(doc):
    return [
        (t.text, t.norm_, t._.varkit_norm, t._.varkit_confidence, t._.varkit_status, t._.varkit_alternatives)
        for t in doc
    ]


def test_norms_and_extensions(nlp, english):
    doc = nlp(TEXT)
    assert (doc.text, doc._.varkit_text) == (TEXT, english.normalise(TEXT).text)
    assert [token.norm_ for token in doc if token.text in ("Hee", "selues", "then", "shalbe")] == [
        "he",
        "selves",
        "than",
        "shall be",
    ]
    assert (doc[0]._.varkit_norm, doc[0]._.varkit_status, doc[0]._.varkit_alternatives[0][0]) == ("He", "changed", "he")
    assert 0.9 < doc[0]._.varkit_confidence <= 1
    assert (doc[-1]._.varkit_norm, doc[-1]._.varkit_alternatives) == (".", [])


def test_merging_makes_one_token_of_a_joined_word():
    assert ("our selues", "ourselves") in [(token.text, token.norm_) for token in pipeline(merge=True)(TEXT)]


def test_given_tokens_empty_texts_and_batches(nlp):
    assert [token.norm_ for token in nlp(Doc(nlp.vocab, words=["I", "haue", "loue"]))] == ["i", "have", "love"]
    texts = ["", TEXT, " ", "haue", ""]
    assert list(map(described, nlp.pipe(texts))) == [described(nlp(text)) for text in texts]


def test_rules_see_the_tags_of_an_earlier_component(normaliser_path, write):
    nlp = pipeline(model=str(normaliser_path), rules=[str(write("r.tsv", "word\tto\ttag\nut\tuit\tADP\n"))])
    assert [token.norm_ for token in nlp(Doc(nlp.vocab, words=["ut", "ut"], tags=["X", "ADP"]))] == ["ut", "uit"]


def test_docbin_keeps_everything(nlp):
    stored = DocBin(store_user_data=True, docs=[nlp(TEXT)]).to_bytes()
    (doc,) = DocBin(store_user_data=True).from_bytes(stored).get_docs(spacy.Vocab())
    assert described(doc) == described(nlp(TEXT))


def test_a_saved_pipeline_outlives_its_files(normaliser_path, write, tmp_path):
    model, keep = shutil.copy(normaliser_path, tmp_path / "gone"), write("keep.txt", "cabane\n")
    without_exceptions(pipeline(model=str(model), keep=str(keep))).to_disk(tmp_path / "pipeline")
    model.unlink(), keep.unlink()
    loaded = spacy.load(tmp_path / "pipeline")
    assert loaded("na tho cabane")._.varkit_text == "na do cabane"
    assert not hasattr(loaded.get_pipe("varkit_normaliser"), "model")


def test_two_processes_agree_with_one(nlp):
    texts = [TEXT, "I haue it."] * 2
    expected = [described(nlp(text)) for text in texts]
    assert list(map(described, nlp.pipe(texts, n_process=2, batch_size=1))) == expected
    # Where processes are spawned, the component travels as a pickle.
    component = pickle.loads(multiprocessing.reduction.ForkingPickler.dumps(nlp.get_pipe("varkit_normaliser")))
    assert described(component(nlp.make_doc(TEXT))) == expected[0]


@pytest.mark.parametrize("language", ["en", "gml"])
def test_a_packaged_pipeline_requires_varkit(language):
    nlp = spacy.blank(language)
    if language == "en":
        nlp.add_pipe("varkit_normaliser", config={"model": "early-modern-english"})
    assert [name.partition(">=")[0] for name in get_third_party_dependencies(nlp.config)] == ["varkit"]


def test_a_model_is_never_guessed():
    with pytest.raises(varkit.UsageError, match="needs a model"):
        blank_english().add_pipe("varkit_normaliser")


def test_the_entry_points_are_found_and_cheap():
    code = "import spacy, sys; print(spacy.blank('en').has_factory('varkit_classifier'), 'varkit.api' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "True False\n"
    )


def test_the_classifier_fills_cats(model_path, unknowns, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("varkit_classifier", config={"model": str(model_path)})
    nlp.to_disk(tmp_path)
    known, foreign = spacy.load(tmp_path).pipe([unknowns[0].text, "Это совсем другой язык. " * 20])
    assert max(known.cats, key=known.cats.get) == unknowns[0].label("place") == known._.varkit_verdict["place"]["best"]
    assert foreign.cats == dict.fromkeys(known.cats, 0)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """tests/plug_in, laid out as an installer leaves it. `.ci/check_install.py` also installs it with pip."""
    project = tomllib.loads((ROOT / "tests/plug_in/pyproject.toml").read_text("utf-8"))["project"]
    group = "varkit.normalisers"
    ((name, target),) = project["entry-points"][group].items()
    shutil.copy(ROOT / "tests/plug_in/u_for_v.py", tmp_path)
    (info := tmp_path / "u_for_v-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    return name


def test_a_plug_in_works_by_name_everywhere(plug_in, run, write, tmp_path):
    assert (
        run("normalise", write("a.txt", "Vpon vs, vnto"), "-m", plug_in, "--keep", write("k.txt", "vnto")).out
        == "Upon vs, vnto"
    )
    assert varkit.evaluate_normaliser(write("g.tsv", "vp\tup\nvs\tus\n"), plug_in).value("accuracy") == 0.5
    assert "A plug-in can only" in run("match", "vp", "-m", plug_in).err
    without_exceptions(pipeline(model=plug_in)).to_disk(tmp_path / "saved")
    assert spacy.load(tmp_path / "saved")("Vpon")[0].norm_ == "upon"


@pytest.mark.parametrize("name", ["early-modern-english", "early-modern-dutch", "u-for-v"])
def test_every_normaliser_keeps_the_protocol(name, plug_in, english):
    normaliser = varkit.load_normaliser(english if name == "early-modern-english" else name).normaliser
    for texts in ([], [""], ["Vpon 1599 ſoo, 漢字 x•x", "'t is " + "w" * 99]):
        passage = varkit.Passage([Split.of_text(text) for text in texts])
        first, again = normaliser.read(passage), normaliser.read(passage)
        assert [first.choices[kind * first.probabilities.shape[1]] for kind in first.types] == passage.forms
        assert (first.probabilities >= 0).all() and (first.probabilities.sum(axis=1) <= 1.001).all()
        assert np.array_equal(first.probabilities, again.probabilities)
