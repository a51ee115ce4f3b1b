"""Stored taggers keep their answers, whatever becomes of the tables in rules/."""

import json
import shutil
import zipfile

import pytest

import varkit
from tests import made_up_grammar as grammar
from tests.conftest import ROOT
from tests.made_up_office import zipped
from varkit.engine.matching.key_index import KeyRules
from varkit.engine.variants import keys, letters
from varkit.models.tagger import FORMAT_3_RULES, key_checksum
from varkit.search.tagger_reader import TaggerReader
from varkit.storage import files

STORED = sorted(ROOT.glob("tests/stored/tagger-*.varkit"))
FORMAT_3 = ROOT / "tests/stored/tagger-format-3.varkit"
TEXT = " ".join(map(grammar.written, grammar.sentences(20, seed=7))) + " de sucimo rusipet ."
EDITS = {
    "spelling-key.tsv": ("c\tk\t", "b\ts\t"),
    "skeleton.tsv": ("p\tb\t", "m\tr\t"),
    "letters.tsv": ("a e i o u y", "a e k n r"),
}


@pytest.fixture
def edit_tables(tmp_path, monkeypatch):
    """Gives a function that changes tables in a copy of the data folder, which varkit then reads."""

    def forget():
        for cached in (keys.key_rules, letters.vowels, letters.is_vowel):
            cached.cache_clear()

    def edit(names=EDITS):
        before = KeyRules.from_tables()
        for name in names:
            table = tmp_path / "rules" / name
            table.write_text(table.read_text("utf-8").replace(*EDITS[name]), "utf-8")
        forget()
        assert KeyRules.from_tables() != before

    shutil.copytree(files.DATA / "rules", tmp_path / "rules")
    for module in (keys, letters):
        monkeypatch.setattr(module, "DATA", tmp_path)
    yield edit
    forget()


def answers(source):
    return varkit.load_tagger(source).tag(TEXT).words


def with_checksum(path, checksum):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    manifest["settings"]["key_rules"] = checksum
    return zipped(members | {"manifest.json": json.dumps(manifest)})


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_taggers_of_every_released_format_keep_their_answers(path, edit_tables):
    expected, before = json.loads(path.with_suffix(".json").read_text("utf-8")), answers(path)
    edit_tables()
    for source in (path, varkit.load_tagger(path).to_bytes()):
        words = varkit.load_tagger(source).tag(expected["text"]).words
        assert [[*word[:3], pytest.approx(word.confidence, abs=0.005)] for word in words] == expected["words"]
        assert answers(source) == before


@pytest.mark.parametrize("name", EDITS)
def test_a_tagger_answers_the_same_after_a_table_is_edited(tagger_path, edit_tables, name):
    before = answers(tagger_path)
    edit_tables([name])
    assert answers(tagger_path) == before


def test_adapting_and_searching_use_the_taggers_own_rules(edit_tables):
    words = [word for sentence in grammar.sentences(3, seed=5) for word in sentence]
    corrected = varkit.Document("corrected", grammar.written(words), words=tuple(words))

    def use():
        model = varkit.load_tagger(FORMAT_3)
        reader = TaggerReader(model, model.tagger)
        found = reader.read_alone(reader.understand("zucaco", "headword"), ["sukako", "zubabo"])
        return varkit.train_tagger(corrected, base=model).to_bytes(), found.tolist()

    before = use()
    assert before[1][0] > 0.5 > before[1][1]
    edit_tables()
    assert use() == before


def test_a_new_tagger_stores_the_edited_tables(edit_tables):
    edit_tables()
    model = varkit.train_tagger(varkit.Document.of_lines("made-up", list(grammar.sentences(1, 0))))
    assert varkit.load_tagger(model.to_bytes()).tagger.proposer.lexicon.key_rules.keys(["cab"]) == ["cas"]


def test_format_3_with_other_rules_opens_only_while_the_tables_have_them(edit_tables):
    edit_tables(["spelling-key.tsv"])
    content = with_checksum(FORMAT_3, key_checksum(KeyRules.from_tables()))
    assert varkit.load_tagger(content).separator.key_rules == KeyRules.from_tables() != FORMAT_3_RULES
    edit_tables(["skeleton.tsv"])
    with pytest.raises(varkit.InputError, match=r"spelling-key\.tsv"):
        varkit.load_tagger(content)
