import csv
import io
import json
import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

SAMPLE = ROOT / "examples" / "charter.txt"
TAGGED = ROOT / "examples" / "tagged.tsv"


def test_the_packaged_model_and_the_fields_of_jsonl(run):
    (record,) = run("classify", SAMPLE, "-m", "low-german-charters", "--format", "jsonl").records()
    assert (record["id"], record["in_domain"], record["place"]["best"]) == ("charter", True, "Lübeck")
    assert record["place"].keys() >= {"probability", "accepted", "ranking", "evidence", "position"}
    assert record["date"]["interval"][0] <= record["date"]["year"] <= record["date"]["interval"][1]
    assert record["date"]["level"] == 0.9
    assert (ROOT / "varkit/models/packaged/low-german-charters.varkit").stat().st_size <= 8e6


def test_train_then_classify(run, folder, tmp_path):
    model = tmp_path / "towns.varkit"
    trained = run(
        "train", "classifier", folder, "-o", model, "--where", "place=Westhaven", "--where", "place=noordmolen"
    )
    assert (trained.status, trained.out) == (0, "")
    assert "Read 40 documents" in trained.err
    rows = list(csv.DictReader(io.StringIO(run("classify", folder, "-m", model).out), delimiter="\t"))
    assert [row["id"] for row in rows] == [f"charter{n:02}" for n in range(80)]
    assert {row["place"] for row in rows[::4]} == {"Westhaven"}
    assert json.loads(run("models", "show", model).out)["training"]["labels"]["place"] == {
        "Noordmolen": 20,
        "Westhaven": 20,
    }


def test_another_label(run, write, charters, tmp_path):
    corpus = write("a.jsonl", "\n".join(json.dumps({"text": d.text, "Scribe": d.label("place")[0]}) for d in charters))
    assert run("train", "classifier", corpus, "-o", tmp_path / "m", "--label", "scribe").status == 0
    record = run("classify", corpus, "-m", tmp_path / "m", "--format", "jsonl").records()[0]
    assert record["scribe"]["best"] == "W"
    assert not record.keys() & {"place", "date"}


def test_evaluate(run, folder):
    records = run("evaluate", "classifier", folder, "--folds", 3, "--method", "nearest", "--format", "jsonl").records()
    assert {"accuracy", "FAR", "FRR", "FRF", "equal error rate", "interval coverage"} <= {r["name"] for r in records}


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["rules", TAGGED], "a → a (not: ae/oe)"),
        (["variants", TAGGED], "laten 7, laeten 3"),
        (["classify", SAMPLE, "-m", "low-german-charters"], "accepted  Lübeck"),
        (["models", "list"], "CC BY 4.0"),
    ],
)
def test_readable_output(run, arguments, shown):
    assert shown in run(*arguments, "--format", "table").out


def test_rules_written_are_read_back(run, tmp_path):
    assert run("rules", TAGGED, "-o", tmp_path / "rules.csv").status == 0
    assert run("rules", TAGGED, "--rules", tmp_path / "rules.csv").out == run("rules", TAGGED).out


def test_outputs_replace_nothing_unasked(run, write):
    corpus, old = write("corpus.tsv", TAGGED.read_text()), write("old.tsv", "precious")
    assert "--force" in run("rules", corpus, "-o", old).err
    assert "one of the inputs" in run("rules", corpus, "-o", corpus, "--force").err
    assert (old.read_text(), corpus.read_text()) == ("precious", TAGGED.read_text())
    assert run("rules", corpus, "-o", old, "--force").status == 0
    assert old.read_text(encoding="utf-8").startswith("from\tto")


def test_metadata_is_an_input_even_where_it_is_not_read(run, write):
    text, table = write("c/a.txt", "wi wi wy wy"), write("c/metadata.csv", "file,place\na,Gent")
    assert "one of the inputs" in run("variants", text.parent, "-o", table, "--force").err


def test_text_stays_text(run, write, model_path):
    corpus = write("a.jsonl", json.dumps({"id": "=1+1\x1b[2J[bold]", "text": "wi"}))
    assert run("classify", corpus, "-m", model_path).out.splitlines()[1].startswith("'=1+1")
    assert "\ufffd[2J[bold]" in run("classify", corpus, "-m", model_path, "--format", "table").out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["classify", SAMPLE], 2, "--model"),
        (["classify", SAMPLE, "-m", "middle-earth"], 1, "neither a model file nor a packaged model"),
        (["classify", SAMPLE, "-m", SAMPLE], 1, "not a varkit model"),
        (["classify", "missing.txt", "-m", "low-german-charters"], 1, "missing.txt: No such file"),
        (["train", "classifier", SAMPLE, "-o", "unwritten"], 1, "put a metadata.csv"),
        (["train", "classifier", SAMPLE, "-o", "unwritten", "--features", "ink"], 2, "got 'ink'"),
        (["rules", TAGGED, "--by", "place"], 1, "No document has a place"),
        (["rules", TAGGED, "--format", "pdf"], 2, "got 'pdf'"),
        (["rules", TAGGED, "--where", "place"], 2, "FIELD=VALUE"),
        (["rules", TAGGED, "--encoding", "runes"], 2, "must name an encoding"),
    ],
)
def test_errors(run, arguments, status, message):
    result = run(*arguments)
    assert (result.status, result.out) == (status, "")
    assert message in result.err


@pytest.mark.parametrize("command", ["rules", "variants"])
@pytest.mark.parametrize("text", ["...", "wi", "1 1 2 2", "h h ḥ ḥ"])
def test_texts_with_nothing_to_find(run, write, command, text):
    assert run(command, write("a.txt", text)).status == 0


def test_standard_input_on_an_ascii_console_without_scikit_learn():
    program = "import sys; sys.modules['sklearn'] = None; from varkit.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", program, "classify", "-", "-m", "low-german-charters"],
        input=SAMPLE.read_bytes(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert "stdin\ttrue\tLübeck" in result.stdout.decode()
