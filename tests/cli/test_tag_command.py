"""`tag`, `train tagger` and `evaluate tagger`, the formats, and the tagger in other commands and in spaCy."""

import pickle
import unicodedata

import pytest
import spacy

import varkit
from tests import made_up_grammar as grammar
from tests.conftest import ROOT

VERB = grammar.VERBS[0]
TEXT = f'Jan en{VERB}et.\nde lop lop ge {VERB} "<&>"\n'
FORMS = ["Jan", "en", f"{VERB}et", ".", "de", "lop", "lop", f"ge{VERB}"]
SLIDE = """<doc>
<token Tform="dese" Tag="Pron(dem)" Lemma="deze" Tpos="1/25-28" Mform="dese" Aform="dese" Src="sys" Conf="0.7">
  <tlp ATag="Pron(dem)" ALemma="deze" AProb="0.7"></tlp><tlp ATag="Art(def)" ALemma="deze" AProb="0.2"></tlp>
</token>
<sep Tpos="1/29" Msep="True" Mform=" " Tsep="True" Asep="True" Src="sys" Conf="0.9992"></sep>
<token Tform="brieve" Tag="N(plu)" Lemma="brief" Mform="bri__e" Aform="brieve"></token>
</doc>"""


def test_given_tokens_get_a_row_each_and_their_other_columns_are_ignored(run, write, tagger_path):
    result = run("tag", write("t.tsv", f"Jan\tX\ty\nen{VERB}et\tX\ty\n\nde\tX\ty\n"), "-m", tagger_path)
    first, second, gap, third, _ = result.out.split("\n")
    assert (first, second.split("\t")[0], gap, third) == ("Jan\tNAME\tJohannes", f"en{VERB}et", "", "de\tD\tde")


@pytest.mark.parametrize("ending", ["tsv", "conllu", "xml"])
def test_what_is_written_is_read_back(run, write, tagger, tagger_path, tmp_path, ending):
    output = tmp_path / f"out.{ending}"
    assert run("tag", write("a.txt", TEXT), "-m", tagger_path, "-o", output).status == 0
    (document,), tagged = varkit.read_corpus(output, training=True), tagger.tag(TEXT)
    assert tagged.forms[:8] == FORMS
    assert [word[:3] for word in document.words] == [word[:3] for word in tagged.words]
    assert ending == "tsv" or document.text == TEXT.strip()
    assert ending != "xml" or [w.alternatives for w in document.words] == [w.alternatives for w in tagged.words]


def test_jsonl_and_the_table_show_what_was_written(run, write, tagger_path):
    (record,) = run("tag", write("a.txt", TEXT), "-m", tagger_path, "--format", "jsonl").records()
    word = record["words"][7]
    assert (record["id"], word["written"], word["alternatives"][0]["lemma"]) == ("a", f"ge {VERB}", f"{VERB}en")
    assert f"ge {VERB}" in run("tag", write("a.txt", TEXT), "-m", tagger_path, "--format", "table").out


def test_a_file_as_it_is_really_saved_gives_the_same_tags(run, write, tagger_path):
    text = TEXT + "de küp\n"
    clean, saved = (
        write("a.txt", text),
        write("b.txt", "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")),
    )
    outputs = [unicodedata.normalize("NFC", run("tag", path, "-m", tagger_path).out) for path in (clean, saved)]
    assert outputs[0] == outputs[1] != ""


def test_several_inputs_go_into_a_folder_and_none_is_replaced(run, write, tagger_path, tmp_path):
    inputs = write("in/a.txt", TEXT), write("in/b.tsv", "Jan\n")
    assert run("tag", *inputs, "-m", tagger_path, "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out" / "b.tsv").read_text() == "Jan\tNAME\tJohannes\n"
    assert run("tag", *inputs, "-m", tagger_path, "-o", tmp_path / "in", "--force").status == 2
    assert inputs[1].read_text() == "Jan\n"


def test_adelheids_own_markup_is_read(write):
    (document,) = varkit.read_corpus(write("folder/slide.xml", SLIDE).parent)
    assert document.text == "dese brieve"
    assert document.words[0].alternatives[1] == ("Art(def)", "deze", 0.2)


def test_markup_reads_no_other_file(write):
    secret = write("secret.txt", "geheim")
    declared = f'<!DOCTYPE doc [<!ENTITY x SYSTEM "{secret.as_uri()}">]>\n' + SLIDE.replace("<sep", "&x;<sep")
    with pytest.raises(varkit.InputError, match=r"line \d+, column \d+: .*no other file is read"):
        varkit.read_corpus(write("a.xml", declared))


@pytest.mark.parametrize("row", ["lop", "lop N lop", "lop\tN", "lop\tN\tlop\t\tde\tD"])
def test_a_malformed_training_row_is_named(run, write, tmp_path, row):
    rows = grammar.rows(20, 0).split("\n")
    result = run("train", "tagger", write("t.tsv", "\n".join([*rows[:9], row, *rows[9:]])), "-o", tmp_path / "m")
    assert (result.status, "t.tsv, line 10:" in result.err, (tmp_path / "m").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("de\tD\tde\nlop\tlop\tN\tlop\nde\tD\tde\n", "line 2: this row has 4"),
        ("1\tde\tD\tde\n2\tlop\tN\tlop\n", "numbers"),
    ],
)
def test_shifted_columns_are_refused(write, rows, message):
    with pytest.raises(varkit.InputError, match=message):
        varkit.read_corpus(write("t.tsv", rows), training=True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["train", "tagger", ROOT / "examples/letter.txt", "-o", "m"], 1, "no tags or lemmas"),
        (["train", "tagger", ROOT / "examples/tagged.tsv", "-o", "m", "--method", "deep"], 2, "method must be"),
        (["train", "tagger", ROOT / "examples/tagged.tsv", "-o", "m", "--size", "paper"], 2, "neural"),
        (["tag", ROOT / "examples/letter.txt", "-m", "early-modern-dutch"], 1, "not a tagger"),
        (["tag", ROOT / "examples/letter.txt", "-m", "middle-dutch"], 1, "varkit models get middle-dutch"),
    ],
)
def test_refusals_name_their_cause(run, arguments, status, message):
    result = run(*arguments)
    assert (result.status, message in result.err) == (status, True)


def test_another_language_is_noticed(run, tagger_path):
    assert "not to be trusted" in run("tag", ROOT / "examples/letter.txt", "-m", tagger_path).err


def test_evaluation_lists_the_confusions(run, write, tagger_path):
    gold = write("g.tsv", "Jan\tNAME\tJan\nde\tD\tde\nlop\tN\tLOP\n.\tPC\t\n")
    records = run("evaluate", "tagger", gold, "-m", tagger_path, "--format", "jsonl").records()
    assert [records[0][key] for key in ("words", "tag", "lemma")] == [3, 1, 0.6667]
    assert [(r["gold"], r["found"]) for r in records if r["section"] == "confusion"] == [("Jan", "Johannes")]
    assert "known forms only" in run("evaluate", "tagger", gold, "-m", tagger_path, "--format", "table").out


def test_variants_and_rules_take_their_lemmas_from_a_tagger(run, write, tagger_path):
    raw = write("raw.txt", "\n".join(map(grammar.written, grammar.sentences(150, seed=3))))
    options = "--tagger", tagger_path, "--min-count", "1", "--format", "jsonl"
    lists = run("variants", raw, *options).records()
    assert len(lists) > 5
    assert sum(len({form.replace("c", "k") for form in found["forms"]}) == 1 for found in lists) > 0.8 * len(lists)
    assert {found["tag"] for found in lists} <= {"N", "V", "PART"}
    assert {"c", "k"} in [{rule["from"], rule["to"]} for rule in run("rules", raw, *options).records()]


def test_a_tagger_explains_a_verdict_and_lends_a_classifier_its_lemmas(model, unknowns, charters):
    class Shouting:
        def analyse(self, texts):
            return varkit.Analyses.of([("X", token.upper(), 1)] for text in texts for token in text)

    (plain,), (glossed,) = model.classify(unknowns[:1]), varkit.classify(unknowns[:1], model, tagger=Shouting())
    spelling = plain.place.evidence[0].spelling
    assert (glossed.place, glossed.to_dict()["lemmas"][spelling]) == (plain.place, spelling.upper())
    # With a lemma for each form, no word has variants.
    with pytest.raises(varkit.InputError):
        varkit.train_classifier(charters[:40], features="variants", tagger=Shouting())


@pytest.mark.parametrize("language", ["dum", "gml"])
def test_the_tokeniser_keeps_old_words_whole(language):
    text = " 't Jaer .xiiij.,  vn-\nde\n"
    doc = spacy.blank(language)(text)
    assert (doc.text, [t.text for t in doc if not t.is_space]) == (text, ["'t", "Jaer", ".xiiij.", ",", "vn-\nde"])


def pipeline(path, **settings):
    nlp = spacy.blank("dum")
    nlp.add_pipe("varkit_tagger", config={"model": str(path), **settings})
    return nlp


def test_the_component_tags_the_tokens_as_they_are(tagger_path):
    empty, doc = pipeline(tagger_path).pipe(["", TEXT])
    assert (len(empty), doc.text) == (0, TEXT)
    assert [(t.tag_, t.lemma_) for t in doc[:4]] == [
        ("NAME", "Johannes"),
        ("NEG+V", f"ne+{VERB}en"),
        ("PC", ""),
        ("", ""),
    ]
    assert [t.lemma_ for t in doc[7:9]] == [f"{VERB}en"] * 2
    assert (doc[0]._.varkit_readings[0][:2], doc[3]._.varkit_readings) == (("NAME", "Johannes"), [])


def test_a_saved_pipeline_retokenises_like_the_command(tagger, tagger_path, tmp_path):
    copy = tmp_path / "copy.varkit"
    copy.write_bytes(tagger_path.read_bytes())
    pipeline(copy, retokenise=True).to_disk(tmp_path / "saved")
    copy.unlink()
    doc = pickle.loads(pickle.dumps(spacy.load(tmp_path / "saved")))(TEXT)
    found = [(t.text.replace(" ", ""), t.tag_, t.lemma_) for t in doc if not t.is_space]
    assert (doc.text, found) == (TEXT, [word[:3] for word in tagger.tag(TEXT).words])
