import csv
import io
import subprocess
import sys
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import varkit
from benchmarks import searching
from tests.conftest import ROOT
from tests.made_up_grammar import VERBS
from varkit import Document, Word
from varkit.corpus import runs
from varkit.corpus.tokens import cut_at_words, fold
from varkit.formats.tables.rows import format_table
from varkit.search import by_model, finders, results
from varkit.search.index import SearchIndex
from varkit.storage.files import split_lines

TAGGED, LETTER = ROOT / "examples" / "tagged.tsv", ROOT / "examples" / "letter.txt"


def found(query, text, model=None, **options):
    corpus = Document("text", text) if isinstance(text, str) else text
    return [hit.spelling for hit in varkit.search(query, corpus, model, **options).hits]


def lemmatised(pairs):
    return Document.of_lines(
        "tagged", [[Word(form, "", lemma) for form, lemma in (p.split("/") for p in pairs.split())]]
    )


@settings(max_examples=60)
@given(st.lists(st.text("abÉe\u0301İ𐌰 \n\r\t\u00a0-.,'()[]1", max_size=30), min_size=1, max_size=3))
def test_the_index_has_the_words_of_the_tokeniser(texts):
    text = SearchIndex([Document("", own) for own in texts])
    words = [word for own in texts for word in cut_at_words(own)[1::2]]
    assert text.between(text.starts, text.ends) == words
    assert [text.forms[number] for number in text.ids] == list(map(fold, words))
    for start, line, word in zip(text.starts, text.line_at(text.starts), text.word_at(text.starts), strict=True):
        before = text.source[text.offsets[text.document_at(start)] : start + 1]
        assert (line, word) == (len(split_lines(before)), len(before.split()))


def test_a_hit_says_where_it_is(run, write):
    write("texts/a.txt", "Dit es . die kerke\r\nende (die) Kercke, ghe-\nlijc der kerke")
    table = write("texts/metadata.csv", "file,place,date\na.txt,Gent,1350\n")
    first, second, third = run("search", "kerke", table.parent, "--format", "jsonl", "--context", 2).records()
    assert first["reason"] == "the query" and first["confidence"] == 1
    assert second | {"confidence": 0} == {
        "id": "a", "place": "Gent", "year": 1350, "line": 2, "word": 8, "start": 31, "end": 37, "left": "ende (die) ",
        "spelling": "Kercke", "right": ", ghe- lijc der", "reason": "like kerke", "confidence": 0,
    }  # fmt: skip
    assert (third["line"], third["word"], third["right"]) == (3, 12, "")


def test_one_spelling_finds_the_others_without_a_model(charters):
    assert {fold(form) for form in found("ghelegen", charters)} == {"gelegen", "ghelegen", "geleghen", "gheleghen"}
    assert set(found("ghelegen", charters, read_as="literal")) == set(found("ghelegen", charters, threshold=1))


@pytest.mark.parametrize("query", ["MÜHLE", "mu\u0308hle", " mühle, "])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_case_and_composition_do_not_matter(query, form):
    text = unicodedata.normalize(form, "die Mühle und die müh-\nle")
    assert found(query, text) == [text.split()[1], text.split(" ")[-1]]


def test_a_query_is_no_pattern(run):
    result = run("search", "l.t*", TAGGED)
    assert (result.status, len(result.out.splitlines())) == (0, 1)
    assert "not a pattern" in result.err and "Found nothing" in result.err


def test_numbers_have_no_variants():
    assert found("xiii", "xiii xii xiiii xiii 1350") == ["xiii", "xiii"]


def test_a_phrase_stays_within_its_document():
    texts = [Document("a", "der Kerke, ende der oude kerke der"), Document("b", "kerke der\nkercke")]
    assert found("der kerke", texts, threshold=0.3) == ["der Kerke", "der\nkercke"]


def test_words_written_joined_or_apart_without_a_model():
    text = "van der stat . " * 12 + "vander kerke voorseit . voor seit voorseit"
    assert found("van", text).count("van") == 13
    assert found("van der", text)[-1] == "vander"
    assert found("voorseit", text) == ["voorseit", "voor seit", "voorseit"]


def test_own_lemmas_tell_homographs_apart_and_reach_untagged_texts():
    corpus = [
        lemmatised("bref/brêf breue/brêf brede/brêt sin/wesen sin/sîn is/wesen"),
        Document("raw", "breue brede breff"),
    ]
    hits = varkit.search("brêf", corpus).hits
    assert [(hit.spelling, hit.reason) for hit in hits] == [
        ("bref", "lemma"), ("breue", "lemma"), ("breue", "known spelling"), ("breff", "like bref"),
    ]  # fmt: skip
    assert [hit.word for hit in varkit.search("is", corpus).hits] == [4, 6]


@pytest.mark.parametrize(
    ("query", "spellings"),
    [
        ("bank", ["banc", "banck"]), ("bank2", ["banck"]), ("up", ["vp"]), ("uppe", ["vp"]), ("up(pe)", ["vp"]),
        ("ein", ["eyn"]), ("en", ["eyn"]), ("eine", ["eyn"]), ("got", ["gode"]), ("gôt", ["gud"]),
        ("in", ["int", "jn"]), ("in het", ["int", "jn dat"]),
    ],
)  # fmt: skip
def test_lemmas_as_users_type_them(query, spellings):
    corpus = lemmatised("banc/bank1 banck/bank2 vp/up(pe) eyn/êⁱn,êⁱne gode/got gud/gôt int/in+het jn/in dat/het")
    assert found(query, corpus) == spellings


def test_the_user_is_told_of_another_reading():
    corpus = lemmatised("was/wesen " * 9 + "is/wesen" + " wasse/was" * 3)
    (account,) = varkit.search("was", corpus).understood
    assert "the lemma “was”" in account and "“wesen”" in account
    assert len(found("was", corpus, read_as="spelling")) == 10


def test_a_rare_lemma_yields_to_a_common_word_that_is_spelled_like_it():
    corpus = lemmatised("armen/arm " * 9 + "arme/arm armene/armen")
    (account,) = varkit.search("armen", corpus).understood
    assert "a spelling of the lemma “arm”" in account and "“armen”: type" in account
    assert found("armen", corpus, read_as="headword") == ["armene"]


def test_as_headword_an_exact_lemma_always_wins():
    corpus = lemmatised("gud/gôt " * 50 + "gode/got")
    assert (len(found("got", corpus)), found("got", corpus, read_as="headword")) == (50, ["gode"])


@pytest.mark.parametrize("text", ["to der  stat\nvor screuen stat", "toder stat vorscreuen stat", "to der stat, stat"])
def test_lemmas_are_placed_however_the_text_is_spaced(text):
    words = tuple(Word(form, "", "x") for form in ("to", "der", "stat", "vor screuen", "", "stat"))
    corpus = [Document("empty", ""), Document("a", text, words=words), Document("b", f" {text} ", words=words)]
    spans = [(own.id, *span) for own in corpus for span in own.word_spans() if span]
    assert [(hit.id, hit.start, hit.end) for hit in varkit.search("x", corpus).hits] == spans


def test_repeated_rows_of_conllu_keep_their_place(write):
    rows = ["1 in in", "2 het het", "3-4 int _", "3 in in", "4 het het", "5 het het", "5.1 het het", "6 in in"]
    path = write("a.conllu", "".join("\t".join([*row.split(), *"_" * 7]) + "\n" for row in rows))
    (document,) = varkit.read_corpus(path)
    assert (document.text, len(document.words)) == ("in het int het in", 6)


@given(st.lists(st.lists(st.none() | st.integers() | st.floats() | st.text('a ,\t"\n'), max_size=3), max_size=5))
def test_tables_are_written_as_the_csv_module_would(rows):
    expected = io.StringIO()
    csv.writer(expected, lineterminator="\n").writerows([["a", "b"], *rows])
    assert format_table(["a", "b"], rows, ",") == expected.getvalue()


def test_a_search_starts_without_scipy():
    code = "import sys, varkit; varkit.search; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_model_of_another_kind_or_an_unknown_one_is_refused():
    with pytest.raises(varkit.InputError, match="a tagger or a normaliser; got a classifier"):
        varkit.search("a", Document("", "a"), "low-german-charters")
    with pytest.raises(varkit.InputError, match="neither a model file nor a packaged model"):
        varkit.search("a", Document("", "a"), "no-such-model")


def test_blocks_do_not_show(charters, monkeypatch):
    whole = varkit.search("ghelegen", charters)
    hits = whole.hits
    monkeypatch.setattr(runs, "LETTER_BLOCK", 7)
    monkeypatch.setattr(runs, "BLOCK", 5)
    monkeypatch.setattr(results, "BLOCK_SIZE", 2)
    assert varkit.search("ghelegen", charters).hits == hits
    assert list(whole.rows(3)) == hits[:3]


def test_a_tagger_reads_homographs_in_context(tagger):
    text = f"de lop {VERBS[0]}et tode lop . Jan lop ge {VERBS[0]} ."
    assert [hit.word for hit in varkit.search("lopen", Document("", text), tagger).hits] == [8]
    assert [hit.word for hit in varkit.search("lop", Document("", text), tagger).hits] == [2, 5]
    assert found("to de", text, tagger) == ["tode"]


def test_a_tagger_finds_words_written_joined_or_apart(tagger):
    stem = VERBS[0]
    hits = varkit.search(stem + "en", Document("", f"Jan lop ge {stem} . Jan en{stem}et ."), tagger).hits
    assert [(hit.spelling, hit.reason.split(", ")[-1]) for hit in hits] == [
        (f"ge {stem}", "written apart"), (f"{stem}et", "written joined"),
    ]  # fmt: skip


def test_a_large_corpus_is_not_all_read_in_context_and_says_so(tagger, monkeypatch, caplog):
    monkeypatch.setattr(finders, "SMALL_CORPUS", 0)
    monkeypatch.setattr(by_model, "MAX_IN_CONTEXT", 2)
    text = Document("", f"de lop {VERBS[0]}et . Jan lop ge {VERBS[0]} . " * 4)
    with caplog.at_level("INFO", "varkit"):
        quick = varkit.search("lopen", text, tagger, threshold=0).hits
    assert sum("context not read" in hit.reason for hit in quick) == 6 and "--thorough" in caplog.text
    assert len(found("lopen", text, tagger, thorough=True)) == 4


def test_a_users_decision_wins(tagger):
    decided = replace(tagger, decisions={"\tde\tlop\t.\t": ["V", "lopen"]})
    assert (found("lopen", "de lop .", tagger), found("lopen", "de lop .", decided)) == ([], ["lop"])


def test_a_plug_in_tagger():
    class Clipping:
        def analyse(self, texts):
            return varkit.Analyses.of([("X", word[:3], 0.8)] for text in texts for word in text)

    (one, other) = varkit.search("ker", Document("", "die kerke, der kerken"), Clipping()).hits
    assert (one.spelling, other.spelling, one.confidence) == ("kerke", "kerken", 0.8)


def test_a_normaliser_finds_modern_words(english):
    assert found("ourselves", LETTER, english) == ["our selues"]
    assert found("frend", LETTER, english) == found("friend", LETTER, english) == ["freind", "freind"]
    assert found("shall be", LETTER, english) == ["shalbe", "shall be"]


def test_counts_and_rates(run, write):
    rows = (
        ("Gent", "1310", "kerke a b c"),
        ("gent", "1320", "kercke kerke d e"),
        ("Ieper", "14th century", "f g"),
        ("", "", "kerke"),
    )
    corpus = write("c.jsonl", "".join(f'{{"place": "{p}", "date": "{d}", "text": "{t}"}}\n' for p, d, t in rows))
    counts = run("search", "kerke", corpus, "--by", "place", "--by", "period", "--format", "jsonl").records()
    assert [(row["group"], row["hits"], row["words"], row["rate"]) for row in counts] == [
        ("Gent", 3, 8, 3750), ("Ieper", 0, 2, 0), (None, 1, 1, 10_000),
        ("1301-1325", 3, 8, 3750), (None, 1, 3, 3333.3333),
    ]  # fmt: skip
    spellings = csv.DictReader(io.StringIO(run("search", "kerke", corpus, "--by", "spelling").out), delimiter="\t")
    assert [(row["spelling"], row["hits"]) for row in spellings] == [("kerke", "3"), ("kercke", "1")]
    table = run("search", "kerke", corpus, "--format", "table").out
    assert "per 10,000" in table and "kerke 2, kercke 1" in table


@pytest.mark.parametrize("text", ["", "...", "a"])
def test_next_to_no_text(text, tagger, english):
    assert [found("lop de", text, model) for model in (None, tagger, english)] == [[], [], []]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["", TAGGED], 2, "A query is"),
        ([".*", TAGGED], 2, "no pattern"),
        (["a" * 99, TAGGED], 2, "A query is"),
        (["jaar", TAGGED, "--as", "word"], 2, "--as must be"),
        (["jaar", TAGGED, "--by", "scribe"], 1, "No document has a scribe"),
        (["jaar", TAGGED, "-m", "low-german-charters"], 1, "a tagger or a normaliser"),
        (["jaar", TAGGED, "-m", LETTER], 1, "not a varkit model"),
        (["jaar", TAGGED, "-o", TAGGED, "--force"], 2, "one of the inputs"),
    ],
)
def test_bad_input(run, arguments, status, message):
    result = run("search", *arguments)
    assert (result.status, result.out) == (status, "") and message in result.err


@pytest.mark.real_data
def test_tagged_charters_lead_to_the_words_of_untagged_ones():
    learned, scored = searching.parts(tuning=True)
    text = SearchIndex([replace(document, words=()) for document in scored])
    gold = searching.gold_of(scored, text)
    queries = dict(list(searching.queries_of(gold, by_spelling=False, least=20).items())[1::5])
    find = searching.searcher(SearchIndex([*text.documents, *learned]), until=text.offsets[-1])
    assert min(searching.scores(find, gold, queries)) > 0.8


@pytest.mark.real_data
def test_a_search_finds_what_tagging_everything_would():
    model, charters = (
        varkit.load_tagger("middle-low-german"),
        searching.corpora.read("charters/ren-untagged.conllu")[::16],
    )
    text = SearchIndex([replace(document, words=()) for document in charters])
    gold = searching.gold_of([tagged.document() for tagged in varkit.tag(text.documents, model)], text)
    queries = searching.queries_of(gold, by_spelling=False, least=20)
    assert min(searching.scores(searching.searcher(text, model), gold, queries)) > 0.9
