"""Texts into a project and out of it, and the project's own file."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import varkit
from tests.conftest import ROOT
from tests.made_up_project import TEXT, everything, word
from tests.made_up_tei import tei, without_tokens
from varkit import Project, Query, Upload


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


def test_a_project_that_fails_to_open_is_not_left_locked(tmp_path, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(varkit.InputError, match="damaged") as still_held:
        patched.setattr(Project, "_replay", lambda _: 1 / 0)
        Project(tmp_path / "my.review")
    with Project(tmp_path / "my.review") as reopened:
        assert still_held.traceback and reopened.documents() == []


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


@pytest.mark.parametrize("as_released", [False, True])
def test_a_project_with_a_tagger_opens_again_after_a_merge(project, tagger_path, as_released):
    project.use(tagger=tagger_path)
    project.edit(word(project, "vn"), action="merge")
    before = everything(project)
    project.close()
    with closing(sqlite3.connect(project.path)) as database, database:
        ((form, stored),) = database.execute("SELECT form, layers FROM suggestions").fetchall()
        layers = json.loads(stored)
        assert form == "vn done" and 0 < layers["tag_chance"] <= 1
        if as_released:
            layers["tag_chance"] = str(layers["tag_chance"])
            database.execute("UPDATE suggestions SET layers = ?", [json.dumps(layers)])
    with Project(project.path) as again:
        assert everything(again) == before
