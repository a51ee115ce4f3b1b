"""Decisions on a changed text, in another project, and in the commands."""

import json

import pytest

import varkit
from tests.made_up_project import ENGLISH, TEXT, norms, word
from tests.made_up_tei import tei
from varkit import ConflictError, Project, Query, Upload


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
