"""Deciding words, and what is learned from that."""

import random
from itertools import chain

import pytest

import varkit
from tests import made_up_grammar
from tests.made_up_project import ENGLISH, TEXT, everything, norms, word
from varkit import ConflictError, Project, Query, Upload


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
    def probabilities():
        found = project.choices("a", *[getattr(word(project, "qwyrke"), end) for end in ("start", "end")]).norms
        assert all(abs(sum(one.shares.values()) - 1) < 0.01 for one in found if any(one.shares.values()))
        return [(one.norm, one.confidence) for one in found]

    before = probabilities()
    project.edit(word(project, "cosen"), norm="chosen")
    assert probabilities() != before
    project.undo()
    assert probabilities() == before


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


@pytest.mark.parametrize("layer", ["norm", "tag"])
def test_a_part_of_the_queue_is_accepted_as_it_reads(project, tagger_path, layer):
    project.use(ENGLISH, tagger_path)
    project.add(Upload("b.txt", b"my cosen Qwyrke, then"))
    seen, before = project.queue(layer), everything(project)
    project.accept(12, layer, offset=1, revision=seen.revision)
    pairs = list(zip(*(chain(*state[0]) for state in (before, everything(project))), strict=True))
    decided = [(old, new) for old, new in pairs if getattr(new, f"{layer}_status") == "decided"]
    assert len(decided) == sum(group.count for group in seen.groups[1:13]) > 12
    assert {new.form.lower() for _, new in decided} == {group.word.form.lower() for group in seen.groups[1:13]}
    assert all((old.norm, old.tag, old.lemma) == (new.norm, new.tag, new.lemma) for old, new in decided)
    with pytest.raises(ConflictError):
        project.accept(1, layer, revision=seen.revision)
    with pytest.raises(varkit.UsageError, match="nothing to accept"):
        project.accept(1, layer, offset=seen.total)
    project.undo()
    assert everything(project) == before


@pytest.mark.parametrize("scope", ["all", "alike", "one"])
def test_a_word_that_always_has_a_capital_keeps_it_in_every_spelling(project, scope):
    project.add(Upload("b.txt", b"Yle go, yle stay, YLE see; Iche'l run, iche'l; Jche and jche"))
    project.edit(word(project, "yle"), norm="I'll", scope=scope)
    project.edit(word(project, "iche'l"), norm="I’ll", scope=scope)
    project.edit(word(project, "jche", 1), norm="i", scope=scope)
    found = [norm for norm, _ in norms(project, "yle|iche'l|jche")]
    assert found == ["I'll", "I'll", "I'LL", "I’ll", "I’ll", "I", "i"]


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
    rng, states = random.Random(0), [everything(project)]
    while len(states) < 40:
        one = rng.choice(project.words("a").words[:-1])
        changes = [
            {"norm": "x"},
            {"norm": one.form},
            {"tag": "T", "lemma": ""},
            {"action": "merge"},
            {"action": "ignore"},
        ]
        changes += [{"action": "split", "at": 1}] * (len(one.form) > 1 and " " not in one.form)
        if rng.random() < 0.1:
            project.set_threshold(rng.random())
        elif rng.random() < 0.1:
            project.correct(Query(form="*e*"), lemma=str(len(states)))
        else:
            project.edit(one, **rng.choice(changes), scope=rng.choice(["one", "alike", "all"]))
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
