import json
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import varkit
from tests import made_up_grammar
from tests.conftest import ROOT
from tests.made_up_tei import tei, without_tokens
from varkit import ConflictError, Project, Query, Upload

TEXT = (
    "I haue receiued your letter, cosen Qwyrke.\nThen my Cosen came, and it shalbe more then\n"
    "COSEN Qwyrke can tell; vn done our selues know it, and so farewell."
)


@pytest.fixture(autouse=True)
def loaded_once(monkeypatch, english):
    load = varkit.load_normaliser
    monkeypatch.setattr("varkit.api.review_models.load_normaliser", lambda m: english if m == ENGLISH else load(m))


ENGLISH = "early-modern-english"


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "my.review") as opened:
        opened.use(ENGLISH)
        opened.add(Upload("a.txt", TEXT.encode()))
        yield opened


def word(project, form, number=0):
    return project.search(Query(form=form)).words[number]


def norms(project, form):
    return [(one.norm, one.norm_status) for one in project.search(Query(form=form)).words]


def everything(project):
    pages = [project.words(one.name).words for one in project.documents()]
    assert [replace(one, left="", right="") for one in project.search(Query()).words] == [
        one for page in pages for one in page
    ]
    return pages, project.threshold_curve(), project.misfits()


def test_an_untouched_project_gives_what_normalise_gives(project, english):
    assert project.export("a") == ("a.normalised.txt", english.normalise(TEXT).text.encode())
    assert "".join(one.gap + one.form for one in project.words("a").words) == TEXT


def test_a_decision_for_all_follows_capitals_and_spares_a_word_of_its_own(project):
    project.edit(word(project, "cosen", 2), norm="KIN")
    project.edit(word(project, "cosen", 1), norm="Coz", scope="all")
    assert norms(project, "cosen") == [("coz", "decided"), ("Coz", "decided"), ("KIN", "decided")]
    project.add(Upload("b.txt", b"my good COSEN"))
    assert norms(project, "cosen")[3] == ("COZ", "decided")


def test_a_decision_on_an_old_form_is_learned_and_one_on_a_modern_word_is_not(project):
    project.edit(word(project, "qwyrke"), norm="Quirk")
    assert norms(project, "qwyrke") == [("Quirk", "decided"), ("Quirk", "learned")]
    other = word(project, "qwyrke", 1)
    assert project.choices("a", other.start, other.end).norms[0].norm == "Quirk"
    project.edit(word(project, "then", 1), norm="than")
    assert norms(project, "then") == [("Then", "unchanged"), ("than", "decided")]


def test_a_decision_moves_the_weights_of_the_methods_and_undo_moves_them_back(project):
    def chances():
        found = project.choices("a", *[getattr(word(project, "qwyrke"), end) for end in ("start", "end")]).norms
        assert all(abs(sum(one.shares.values()) - 1) < 0.01 for one in found if any(one.shares.values()))
        return [(one.norm, one.confidence) for one in found]

    before = chances()
    project.edit(word(project, "cosen"), norm="chosen")
    assert chances() != before
    project.undo()
    assert chances() == before


def test_ignoring_and_the_dictionary_leave_words_as_written(project):
    project.edit(word(project, "cosen"), action="ignore")
    assert norms(project, "cosen")[:2] == [("cosen", "decided"), ("Cousin", "changed")]
    project.edit(word(project, "cosen"), action="dictionary")
    assert [norm for norm, _ in norms(project, "cosen")] == ["cosen", "Cosen", "COSEN"]


def test_merged_and_split_words_get_readings(project):
    project.edit(word(project, "vn"), action="merge")
    project.edit(word(project, "our selues"), action="split", at=3)
    project.edit(word(project, "cosen"), action="split", at=2, scope="all")
    assert b"undone our selves know" in project.export("a")[1]
    assert [one.form for one in project.search(Query(form="co|sen")).words] == ["co", "sen", "Co", "sen", "CO", "SEN"]


def test_the_queue_puts_first_what_settles_most(project):
    project.add(Upload("b.txt", b"and then the zwolfe came; " * 9))
    first = project.queue().groups[0]
    assert (first.word.form, first.count) == ("zwolfe", 9)
    project.edit(first.word, norm="wolf", scope="alike")
    groups = project.queue().groups
    assert "zwolfe" not in [group.word.form for group in groups]
    assert [group.errors for group in groups] == sorted((group.errors for group in groups), reverse=True)
    assert [(g.word.form, g.count) for g in project.variants("decided").groups] == [("zwolfe", 9)]
    assert project.variants().groups[0].count == 3


def test_alike_leaves_the_words_that_are_read_otherwise(project):
    project.edit(word(project, "then"), norm="Then", scope="alike")
    assert norms(project, "then") == [("Then", "decided"), ("than", "changed")]
    project.edit(word(project, "letter"), norm="letter", scope="alike")
    project.add(Upload("b.txt", b"a letter"))
    assert norms(project, "letter") == [("letter", "decided"), ("letter", "unchanged")]


def test_the_threshold_changes_as_many_words_as_its_curve_says(project):
    curve = project.threshold_curve()
    for hundredths in (0, 70, 96, 100):
        project.set_threshold(hundredths / 100)
        assert project.search(Query(status="changed")).total == curve.changed[hundredths]
    assert curve.changed[0] > curve.changed[100]


def test_search_and_bulk_correction(project, tagger_path):
    project.use(ENGLISH, tagger_path)
    query = Query(form="c?sen|qw*", norm="cousin")
    preview = project.preview(query, norm="kin", tag="N(a|*)+[x]")
    assert [one["norm"] for one in preview.corrected] == ["kin", "Kin", "KIN"]
    project.correct(query, preview.revision, norm="kin", tag="N(a|*)+[x]")
    assert project.search(Query(norm="kin", tag="N(a|*)+[x]", status="decided")).total == 3
    with pytest.raises(ConflictError):
        project.correct(query, preview.revision, norm="again")
    project.undo()
    assert project.search(Query(norm="kin")).total == 0
    project.correct(Query(form="qwyrke|it"), norm="x")
    assert len(project.export_log().splitlines()) == project.history()[0].decisions == 4
    project.add(Upload("a.txt", b"Sir, " + TEXT.encode()), replace=True)
    assert [one.norm for one in project.search(Query(status="decided")).words] == ["X", "x", "X", "x"]


@pytest.mark.parametrize("change", [{"norm": "haue"}, {"norm": "have", "scope": "all"}, {"action": "merge"}])
def test_an_edit_of_a_word_that_has_changed_is_a_conflict(project, change):
    seen = word(project, "haue")
    project.edit(seen, **change)
    before = everything(project)
    with pytest.raises(ConflictError):
        project.edit(seen, norm="mine")
    assert everything(project) == before


def test_any_steps_can_be_undone_and_redone_and_survive_closing(project):
    chance, states = random.Random(0), [everything(project)]
    while len(states) < 40:
        one = chance.choice(project.words("a").words[:-1])
        changes = [
            {"norm": "x"},
            {"norm": one.form},
            {"tag": "T", "lemma": ""},
            {"action": "merge"},
            {"action": "ignore"},
        ]
        changes += [{"action": "split", "at": 1}] * (len(one.form) > 1 and " " not in one.form)
        if chance.random() < 0.1:
            project.set_threshold(chance.random())
        elif chance.random() < 0.1:
            project.correct(Query(form="*e*"), lemma=str(len(states)))
        else:
            project.edit(one, **chance.choice(changes), scope=chance.choice(["one", "alike", "all"]))
        states.append(everything(project))
        assert "".join(one.gap + one.form for one in project.words("a").words) == TEXT
    project.remove("a")
    assert project.documents() == []
    for state in reversed(states):
        project.undo()
        assert everything(project) == state
    project.close()
    with Project(project.path) as again:
        for state in states[1:]:
            again.redo()
            assert everything(again) == state
    with Project(project.path) as again:
        assert everything(again) == states[-1]


def test_decisions_follow_an_edited_transcription_and_those_that_do_not_fit_are_shown(project):
    for form, number, norm in [("haue", 0, "hath"), ("cosen", 2, "KIN"), ("letter", 0, "epistle")]:
        project.edit(word(project, form, number), norm=norm)
    edited = "Sir, as you know well enough,\n" + TEXT.replace("I haue", "I behaue").replace(
        "your letter,", "your letter;"
    )
    with pytest.raises(ConflictError):
        project.add(Upload("a.txt", edited.encode()))
    project.add(Upload("a.txt", edited.encode()), replace=True)
    assert [one.norm for one in project.search(Query(status="decided")).words] == ["epistle", "KIN"]
    assert ([one.form for one in project.misfits()], project.state().misfits) == (["haue"], 1)
    assert len(project.export_log().splitlines()) == 3
    project.add(Upload("a.txt", TEXT.encode()), replace=True)
    assert (word(project, "haue").norm, project.misfits()) == ("hath", [])


REFRAIN = (
    "and the wind it bloweth ouer the hill and farre away, my loue, and the raine it raineth euery day of ye yere\n"
)
ITEMS = "Item paid for the bull rope to Iohn Smith iiij d.\n", "Item paid for the bull of the clocke vj d.\n"


@pytest.mark.parametrize(
    ("old", "form", "number", "new", "place"),
    [
        (REFRAIN * 5, "loue", 3, "A song, " * 30 + REFRAIN * 5, 3),
        (REFRAIN * 5, "loue", 3, REFRAIN * 6, None),
        ("".join(ITEMS), "bull", 0, ITEMS[1], None),
        ("".join(ITEMS), "bull", 0, "".join(ITEMS).replace("bull", "bulle", 1), None),
        ("".join(ITEMS), "bull", 0, "".join(ITEMS[::-1]), 1),
        ("".join(ITEMS), "bull", 1, "".join(ITEMS).replace("paid", "payd"), 1),
        ("manie men.\nAnd the olde man sayde", "olde", 0, "manie men. And the olde\nman  sayde", 0),
        ("we our selues know", "our selues", 0, "we our\nselues know", 0),
    ],
    ids=range(8),
)
def test_a_decision_goes_to_its_own_word_or_to_none(project, write, english, old, form, number, new, place):
    project.add(Upload("a.txt", old.encode()), replace=True)
    project.edit(word(project, form, number), norm="mine")
    log = write("log.jsonl", project.export_log())
    project.add(Upload("a.txt", new.encode()), replace=True)
    decided = [
        (n, one.start) for n, one in enumerate(project.search(Query(form=form)).words) if one.norm_status == "decided"
    ]
    assert ([n for n, _ in decided], len(project.misfits())) == (([], 1) if place is None else ([place], 0))
    (result,) = varkit.normalise(varkit.Document("a", new), english, decisions=log)
    assert [one.start for one in result.words if one.status == "decided"] == [start for _, start in decided]


def test_a_word_that_comes_back_has_its_decision(project):
    project.edit(word(project, "vn"), norm="mine")
    project.edit(word(project, "vn"), action="merge")
    project.edit(word(project, "vn done"), action="split", at=2)
    assert norms(project, "vn") == [("mine", "decided")]


@pytest.mark.pipelines
def test_a_modern_pipeline_reads_the_corrected_spelling(project):
    project.edit(word(project, "cosen"), norm="uncle", scope="all")
    project.use(ENGLISH, modern="en_core_web_sm")
    assert word(project, "cosen").lemma == "uncle"


def test_no_model_overwrites_a_choice(project, normaliser_path):
    project.edit(word(project, "our selues"), norm="us")
    project.edit(word(project, "then", 1), norm="than")
    project.use(normaliser_path)
    assert [(one.form, one.norm) for one in project.search(Query(status="decided")).words] == [
        ("then", "than"),
        ("our selues", "us"),
    ]


def test_the_corrected_text_trains_a_normaliser(project, normaliser_path):
    project.use(normaliser_path)
    project.add(Upload("b.txt", b"nothing is decided here"))
    project.edit(word(project, "farewell"), norm="farewell")
    project.edit(word(project, "qwyrke"), norm="Quirk", scope="all")
    name = project.train("normaliser")
    assert "Quirk" in varkit.load_normaliser(project.export_model(name)).normalise("my cosen Qwyrke").text
    project.undo()
    project.use(name)
    assert norms(project, "qwyrke")[0] == ("Quirk", "changed")


def test_the_corrected_text_trains_a_tagger(project, tagger_path, write):
    (document,) = varkit.read_corpus(write("g.conllu", made_up_grammar.conllu(3, seed=5)))[:1]
    project.use(tagger=tagger_path)
    project.add(Upload("g.txt", document.text.encode()))
    first = project.words("g").words[0]
    with pytest.raises(varkit.InputError, match="nothing to learn"):
        project.train("tagger")
    project.edit(first, tag=first.tag, lemma="mine", scope="all")
    assert varkit.load_tagger(project.export_model(project.train("tagger"))).tag(document.text).lemmas[0] == "mine"


def test_her_own_file_comes_back(project):
    edition = tei('<p><w norm="mine" lemma="x">haue</w> <w norm="old">vs</w> <w>loue</w></p>').encode()
    (name,) = project.add(Upload("../../b <i>.xml", edition))
    assert [(one.norm, one.norm_status) for one in project.words(name).words] == [
        ("mine", "own"),
        ("old", "own"),
        ("love", "changed"),
    ]
    project.edit(word(project, "vs"), norm="us")
    with pytest.raises(varkit.UsageError, match="own tokens"):
        project.edit(word(project, "vs"), action="merge")
    file, content = project.export(name)
    assert (file, without_tokens(content)) == ("b _i_.xml", without_tokens(edition))
    assert b'<w norm="mine" lemma="x">haue</w> <w norm="us">vs</w> <w norm="love">loue</w>' in content
    assert all(project.export(name, format)[1] for format in ("folia", "conllu", "vertical", "tsv", "xlsx", "jsonl"))


def test_conllu_is_corrected_word_by_word_and_gains_no_tags_of_its_own(project):
    rows = [
        "1-2\tdu" + "\t_" * 8,
        *(f"{n}\t{form}\t_\tX" + "\t_" * 6 for n, form in enumerate(["of", "ye", "loue"], 1)),
    ]
    project.add(Upload("c.conllu", "\n".join(rows).encode()))
    for one, lemma in zip(project.words("c").words, "abc", strict=True):
        project.edit(one, lemma=lemma)
    assert [row.split("\t")[1:5] for row in project.export("c")[1].decode().splitlines()] == [
        ["du", "_", "_", "_"],
        *([form, lemma, "X", "_"] for form, lemma in [("of", "a"), ("ye", "b"), ("loue", "c")]),
    ]


def test_a_word_that_a_tagger_has_joined_is_decided_everywhere(project, run, write):
    text = b"Weret dat wy dat ghe geuen hebben vnde em ghe geuen hebben"
    project.use(tagger="middle-low-german")
    project.add(Upload("g.txt", text))
    project.edit(word(project, "ghe geuen"), lemma="mine", scope="all")
    assert project.search(Query(lemma="mine")).total == 2
    out = run(
        "tag", write("g.txt", text), "-m", "middle-low-german", "--decisions", write("log", project.export_log())
    ).out
    assert [row.split("\t")[0] for row in out.splitlines() if row.endswith("mine")] == ["ghegeuen"] * 2


def test_bad_files_add_nothing(project):
    for bad, cause in [
        (Upload("c.xml", b"<TEI><text>"), "line 1, column"),
        (Upload("c.csv", b"file,place\na.txt,Gent"), "only lists"),
    ]:
        with pytest.raises(varkit.InputError, match=cause):
            project.add([Upload("b.txt", b"good"), bad])
    assert [one.name for one in project.documents()] == ["a"]


def test_the_log_is_applied_by_the_commands(project, run, write, tagger_path):
    project.edit(word(project, "cosen"), norm="coz", scope="all")
    project.edit(word(project, "vn"), action="merge")
    project.edit(word(project, "letter"), norm="epistle", lemma="brief")
    project.edit(word(project, "farewell"), norm="adieu")
    log, text = (
        write("log.jsonl", project.export_log()),
        write("a.txt", "Sir,\n" + TEXT.replace("farewell", "fare well")),
    )
    result = run("normalise", text, "-m", ENGLISH, "--decisions", log)
    assert result.out == "Sir,\n" + project.export("a")[1].decode().replace("adieu", "fare well")
    assert "no longer fits, and was not applied: ues know it, and so [farewell]." in result.err
    (record,) = run("normalise", text, "-m", ENGLISH, "--decisions", log, "--format", "jsonl").records()
    assert [one["normalised"] for one in record["words"] if one["status"] == "decided"] == [
        "epistle",
        "coz",
        "Coz",
        "COZ",
    ]
    (record,) = run("tag", text, "-m", tagger_path, "--decisions", log, "--format", "jsonl").records()
    words = {one["form"]: one for one in record["words"]}
    assert (words["letter"]["lemma"], words["letter"]["confidence"] < 1, bool(words["vn done"]["tag"])) == (
        "brief",
        True,
        True,
    )


def test_a_decision_outranks_the_files_own_annotation(project, run, write):
    project.edit(word(project, "haue"), norm="hath", scope="all")
    edition = write("b.xml", tei('<p><w norm="a">haue</w> <w norm="b">vs</w></p>'))
    out = run("normalise", edition, "-m", ENGLISH, "--decisions", write("log.jsonl", project.export_log())).out
    assert '<w norm="hath">haue</w> <w norm="b">vs</w>' in out


def test_a_log_goes_into_another_project_as_one_step(project, tmp_path, write):
    project.edit(word(project, "vn"), action="merge")
    project.edit(word(project, "vn done"), norm="truly")
    with Project(tmp_path / "other.review") as other:
        other.add(Upload("a.txt", TEXT.encode()))
        assert other.import_log(write("log.jsonl", project.export_log())).steps == 1
        assert norms(other, "vn done") == [("truly", "decided")]
        good = json.loads(project.export_log().splitlines()[0])
        for bad in [
            "[1]",
            "{",
            json.dumps(good | {"start": "1"}),
            json.dumps(good | {"norm": "a\nb"}),
            json.dumps(good | {"tag": 1}),
        ]:
            with pytest.raises(varkit.InputError, match="line 2"):
                other.import_log(write("log.jsonl", f"{json.dumps(good)}\n{bad}"))


def test_only_a_project_that_is_free_and_not_too_new_is_opened(project, write):
    with pytest.raises(varkit.InputError, match="open in another program"):
        Project(project.path)
    with pytest.raises(varkit.InputError, match="no review project"):
        Project(text := write("a.txt", TEXT))
    assert text.read_text() == TEXT
    project.close()
    with closing(sqlite3.connect(project.path)) as database:
        database.execute("PRAGMA user_version=99")
    with pytest.raises(varkit.InputError, match="Upgrade"):
        Project(project.path)


def test_a_project_opens_without_its_model(project, normaliser_path, tmp_path):
    project.use(model := shutil.copy(normaliser_path, tmp_path))
    project.edit(word(project, "vn"), action="merge")
    before = everything(project)
    project.close()
    (tmp_path / model).unlink()
    with Project(project.path) as again:
        assert everything(again) == before
        assert "neither a model file" in again.choices("a", 0, 1).note
        assert again.edit(word(again, "letter"), action="split", at=3).steps == 2


def test_a_project_of_format_1_opens(tmp_path):
    with Project(shutil.copy(ROOT / "tests" / "stored" / "format-1.review", tmp_path)) as stored:
        assert stored.export("a")[1].decode() == (
            "I have received your epistle, coz Quirk.\nThen my Coz came, and it shall be more than\n"
            "COZ Quirk can tell; undone ourselves know it, and so farewell."
        )
        assert (stored.state().threshold, stored.redo().undo) == (0.5, "farewell → adieu")
        assert b'<w norm="Loving">' in stored.export("letter")[1]
