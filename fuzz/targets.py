"""What is fuzzed. A target spoils one of its seeds, and then reads it and uses what was read, as a user would."""

import io
import json
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import varkit
from examples import make_charters
from fuzz.mutations import ODD, Mutator
from tests import made_up_office as office
from varkit.corpus.annotated import Annotated
from varkit.formats.catalogue import FORMATS
from varkit.formats.endings import HANDED_BACK
from varkit.formats.input_file import READINGS
from varkit.formats.parallel import read_parallel
from varkit.formats.uploads import read_uploads
from varkit.formats.writing import WRITERS, written
from varkit.models.semantic_lexicons import senses_of
from varkit.storage.model_file import pack_model

SEEDS, STORED = Path(__file__).parent / "seeds", Path(__file__).parents[1] / "tests" / "stored"
TEXT = "I haue loued the our selues."
_ROWS = [["id", "text", "year"], ["a", "Wi gheuen", 1350], ["b", "Allen\ndien", 1351.0]]
_WORD_BODY = (
    '<w:p><w:pPr><w:pStyle w:val="a"/></w:pPr><w:r><w:fldChar w:fldCharType="begin"/><w:t>PAGE</w:t>'
    '<w:fldChar w:fldCharType="separate"/><w:t>Wi ghe</w:t><w:softHyphen/><w:br/><w:sym w:char="F0E0"/></w:r>'
    "<w:txbxContent><w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>uen</w:t></w:r></w:p></w:txbxContent></w:p>"
    "<w:tr><w:tc><w:p><w:del><w:t>niet</w:t></w:del><w:r><w:t>brief</w:t></w:r></w:p></w:tc></w:tr>"
)


class Target(NamedTuple):
    """`use` takes the spoilt file, and the random numbers with which to choose options."""

    use: Callable
    spoil: Callable = Mutator.file


@cache
def seeds_of(target):
    """Each with its file's ending."""
    stored = {"classifier": "format-*.varkit", "project": "*.review"}.get(target, f"{target}-*.varkit")
    seeds = [(path.suffix, path.read_bytes()) for path in sorted([*SEEDS.glob(f"{target}.*"), *STORED.glob(stored)])]
    if target == "table":
        seeds += [(".xlsx", office.xlsx(a=_ROWS)), (".ods", office.ods(a=_ROWS))]
    if target == "docx":
        style = '<w:styles><w:style w:styleId="b"><w:rPr><w:strike w:val="1"/></w:rPr></w:style></w:styles>'
        seeds += [(".docx", office.docx(_WORD_BODY, styles=style))]
    if target == "lexicon":
        pack_model(file := io.BytesIO(), {"kind": target}, {"senses": senses_of(SEEDS / "senses.tsv")}, compact=True)
        return [(".varkit", file.getvalue())]
    if target == "dates":
        return [(".txt", line) for line in seeds[0][1].splitlines()]
    return seeds


def _corpus(format, path, rng):
    reading, forced = rng.choice(READINGS), rng.choice([format, None])
    _beside(path)
    if rng.random() < 0.2 and format != "table":  # which may name files
        uploads = read_uploads([varkit.Upload(path.name, path.read_bytes(), forced or "", reading)])
        documents = [document for _, own in uploads for document in own]
    else:
        documents = varkit.read_corpus(path, input_format=forced, reading=reading, training=rng.random() < 0.2)
    texts = list(map(_annotated, documents))
    own = documents[0].format
    others = [name for name in WRITERS if name != "xlsx" and (name != "folia" or len(texts) == 1)]
    output = own if own in HANDED_BACK and rng.random() < 0.8 else rng.choice(others)
    content = written(texts, output, overwrite=rng.random() < 0.5)
    if output == own and own in HANDED_BACK:
        _check_handed_back(documents, content, path.with_stem("back"), reading)
    _labels(documents)


def _annotated(document):
    text = Annotated(document)
    layers = {name: [f"{name} <{form[:3]}>" for form in text.forms] for name in ("norm", "tag", "lemma")}
    return Annotated(document, layers, (text.forms, text.spans))


def _check_handed_back(documents, content, path, reading):
    path.write_bytes(content)
    try:
        again = varkit.read_corpus(path, input_format=documents[0].format, reading=reading)
    except varkit.VarkitError as error:
        raise AssertionError("what was handed back cannot be read") from error
    before, after = ("".join(filter(str.isalnum, "".join(one.text for one in own))) for own in (documents, again))
    assert before == after, "what was handed back has other letters"


def _labels(documents):
    return [(document.label("place"), document.position, document.date) for document in documents]


def _beside(path):
    (text := path.with_name("a.txt")).write_text(TEXT, "utf-8")
    return text


def _table_for(option, path, _):
    path.with_name("E109p39509.txt").write_text(TEXT, "utf-8")
    _labels(varkit.read_corpus([_beside(path), path.with_name("E109p39509.txt")], **{option: path}))


@cache
def _normaliser():
    return varkit.load_normaliser(STORED / "normaliser-format-3.varkit")


def _normalised_with(option, path, _):
    words = tuple(varkit.Word(form, "V") for form in TEXT.split()) if option == "rules" else ()
    (result,) = varkit.normalise(varkit.Document("a", TEXT, words=words), _normaliser(), **{option: path})
    return result.text, result.to_dict(), varkit.convert(result, format="tei")


def _text_of(name):
    return json.loads((STORED / f"{name}.json").read_bytes())["text"] + " " + TEXT


def _apply_normaliser(path, _):
    json.dumps(varkit.describe_model(path), ensure_ascii=False).encode()
    result = varkit.load_normaliser(path).normalise(_text_of("normaliser-format-3"))
    return result.text.encode(), result.to_dict()


def _apply_tagger(path, _):
    result = varkit.load_tagger(path).tag(_text_of("tagger-format-3-combined"))
    return result.to_dict(), varkit.convert(result, format="conllu")


@cache
def _charter():
    return varkit.Document("a", next(iter(make_charters.records(1, 1)))["text"])


def _apply_classifier(path, _):
    return [verdict.to_dict() for verdict in varkit.classify(_charter(), path)]


def _read_senses(path, _):
    return [sense.is_vague for sense in senses_of(path)]


def _open_project(path, _):
    with varkit.Project(path) as project:
        for document in project.documents():
            project.words(document.name)
            project.export(document.name)
        project.queue(), project.variants(), project.history(), project.export_log().encode()
        project.redo(), project.undo(), project.undo(), project.threshold_curve()


def _spoil_project(mutator, raw):
    """One cell of the database, or now and then its tables or its bytes."""
    rng = mutator.rng
    if rng.random() < 0.1:
        return mutator.bytes(raw)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "project")).write_bytes(raw)
        _spoil_database(mutator, path)
        return path.read_bytes()


def _spoil_database(mutator, path):
    rng = mutator.rng
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous=OFF")
        table = rng.choice(["settings", "files", "documents", "documents", "steps", "steps", "suggestions"])
        rows = database.execute(f"SELECT rowid, * FROM {table}")
        names, row = [column[0] for column in rows.description], rng.choice(rows.fetchall())
        column = rng.choice([rng.randrange(1, len(names)), len(names) - 1])
        value = _spoilt_cell(mutator, row[column])
        if rng.random() < 0.05:
            endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r"
            view = f"CREATE VIEW {table} AS SELECT * FROM old WHERE ({endless})"
            database.executescript(f"ALTER TABLE {table} RENAME TO old; {view}")
        elif names[column] != "id":
            database.execute(f"UPDATE OR IGNORE {table} SET {names[column]} = ? WHERE rowid = ?", (value, row[0]))


def _spoilt_cell(mutator, value):
    rng = mutator.rng
    if rng.random() < 0.2 or not isinstance(value, str | bytes):
        return rng.choice([rng.choice(ODD), b"\xff", None, -1, 0.5, 2**62, float("inf")])
    if isinstance(value, str):
        is_json = value.startswith(("[", "{"))
        return (
            json.dumps(mutator.tree(json.loads(value))) if is_json else mutator.file(value.encode()).decode("latin-1")
        )
    if not value.startswith(b"x\x01"):
        return mutator.file(value)
    numbers = np.frombuffer(zlib.decompress(value), "<i4").copy()
    numbers[rng.randrange(len(numbers))] = rng.choice([0, 1, -1, -3, 30, 5000, 2**31 - 1])
    return zlib.compress(rng.choice([numbers] * 8 + [numbers[:-1], numbers[:0]]).tobytes())


TARGETS = {
    **{format: Target(partial(_corpus, format)) for format in FORMATS},
    "metadata": Target(partial(_table_for, "metadata")),
    "kloeke": Target(partial(_table_for, "kloeke")),
    "dates": Target(lambda path, _: varkit.parse_date(path.read_bytes().decode(errors="replace"))),
    "rules": Target(partial(_normalised_with, "rules")),
    "word-rules": Target(partial(_normalised_with, "rules")),
    "words": Target(partial(_normalised_with, "keep")),
    "variants": Target(partial(_normalised_with, "variants")),
    "parallel": Target(lambda path, _: read_parallel([path])),
    "senses": Target(_read_senses),
    "lexicon": Target(_read_senses, Mutator.model),
    "log": Target(partial(_normalised_with, "decisions")),
    "normaliser": Target(_apply_normaliser, Mutator.model),
    "tagger": Target(_apply_tagger, Mutator.model),
    "classifier": Target(_apply_classifier, Mutator.model),
    "project": Target(_open_project, _spoil_project),
}
