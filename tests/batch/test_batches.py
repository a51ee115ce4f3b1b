"""Batches in many tasks, which are made small here, against the same in one."""

import gc
import io
import json
import os
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import varkit
from examples import make_charters
from tests import made_up_language
from tests.conftest import ROOT
from tests.made_up_tei import tei
from varkit.batch import tasks
from varkit.batch.checkpoints import JOURNAL_NAME
from varkit.formats.markup import Markup
from varkit.progress import heard_by

FILES = 12
LINE = "<TextLine><TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine>"
PAGE = f"<PcGts><Page><TextRegion>{LINE}</TextRegion></Page></PcGts>"


@pytest.fixture
def in_tasks(monkeypatch):
    return lambda size=5_000: monkeypatch.setattr(tasks, "TASK_SIZE", size)


@pytest.fixture
def library(write, tmp_path):
    for number in range(FILES):
        rows = made_up_language.pair_rows(60, seed=number).splitlines()
        write(f"library/{'ab'[number % 2]}/{number // 2}.txt", " ".join(row.split("\t")[0] for row in rows))
    return tmp_path / "library"


def tree(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def outputs(folder):
    return {name: content for name, content in tree(folder).items() if name != JOURNAL_NAME}


def streamed(*arguments, **options):
    varkit.run_batch(*arguments, stream := io.BytesIO(), **options)
    return stream.getvalue()


def interrupted(*arguments, after, **options):
    def stop(task, done, _):
        if task.endswith("ing") and task != "Reading" and done == after:
            raise KeyboardInterrupt

    with heard_by(stop), pytest.raises(KeyboardInterrupt):
        varkit.run_batch(*arguments, **options)


@pytest.mark.parametrize(
    ("command", "formats"),
    [
        ("normalise", "text tsv jsonl vard conllu tei"),
        ("tag", "tsv table jsonl adelheid"),
        ("classify", "tsv csv jsonl table"),
        ("convert", "text jsonl table csv tsv vertical"),
    ],
)
def test_many_tasks_write_what_one_does(command, formats, folder, in_tasks, normaliser_path, tagger, model):
    models = {"normalise": varkit.load_normaliser(normaliser_path), "tag": tagger, "classify": model}
    options = {"model": models[command]} if command in models else {}
    files = sorted(folder.glob("*.txt"))[:3]
    whole = {format: streamed(command, files, format=format, **options) for format in formats.split()}
    in_tasks(10)
    assert {format: streamed(command, files, format=format, **options) for format in whole} == whole


def test_the_texts_of_one_large_file_are_shared_out(write, in_tasks, model_path, tmp_path):
    corpus = write("all.jsonl", "".join(json.dumps(record) + "\n" for record in make_charters.records(20, 3)))
    whole = streamed("classify", corpus, model=model_path, format="jsonl")
    in_tasks()
    interrupted("classify", corpus, out := tmp_path / "verdicts.jsonl", model=model_path, after=2)
    assert not out.exists()
    assert 0 < varkit.run_batch("classify", corpus, out, model=model_path).documents < 20
    assert out.read_bytes() == whole
    assert sorted(file.name for file in tmp_path.iterdir()) == ["all.jsonl", "verdicts.jsonl"]


def test_ids_stay_distinct_across_tasks(library, in_tasks):
    in_tasks()
    ids = [line for line in streamed("convert", library, format="vertical").splitlines() if line.startswith(b"<text")]
    assert len(set(ids)) == FILES


def test_pages_tables_and_metadata_are_read_as_in_one_task(write, run, in_tasks, tmp_path):
    for name in ("book/page/1.xml", "book/page/2.xml", "book/page/10.xml"):
        write(f"in/{name}", PAGE.format(name))
    for name in ("a", "z", "listed/one", "listed/two"):
        write(f"in/{name}.txt", f"text {name}")
    write("in/edition.xml", tei("<p>een twee</p>"))
    write("in/listed/list.csv", "file,place\ntwo.txt,Gent\none,Brugge\n")
    write("in/metadata.csv", "file,date\na.txt,1350\nbook,1400\nmissing.txt,1360\n")
    whole = run("convert", tmp_path / "in", "--format", "jsonl")
    run("convert", tmp_path / "in", "-o", tmp_path / "whole")
    in_tasks(10)
    parts = run("convert", tmp_path / "in", "--format", "jsonl")
    assert [record["id"] for record in parts.records()] == ["a", "book", "edition", "two", "one", "z"]
    assert (parts.out, sorted(parts.err.splitlines())) == (whole.out, sorted(whole.err.splitlines()))
    assert "no text for 1 row: missing.txt" in parts.err
    run("convert", tmp_path / "in", "-o", tmp_path / "parts")
    assert outputs(tmp_path / "parts") == tree(tmp_path / "whole")
    selected = run("convert", tmp_path / "in", "--format", "jsonl", "--where", "place=Gent")
    assert [record["id"] for record in selected.records()] == ["two"]
    assert "Left out 5 documents by --where" in selected.err
    nothing = run("convert", tmp_path / "in", "-o", tmp_path / "none.jsonl", "--where", "place=Delft")
    assert (nothing.status, "Its values are Brugge, Gent" in nothing.err) == (1, True)
    assert not (tmp_path / "none.jsonl").exists()


@pytest.mark.parametrize("force", [False, True])
def test_an_interrupted_batch_goes_on_and_leaves_finished_files_alone(library, in_tasks, tmp_path, force):
    in_tasks()
    varkit.run_batch("convert", library, whole := tmp_path / "whole", format="tei")
    interrupted("convert", library, out := tmp_path / "out", format="tei", force=force, after=2)
    finished = {file: file.stat().st_ino for file in out.rglob("*.xml")}
    with (out / JOURNAL_NAME).open("ab") as journal:
        journal.write(b'{"job": "cut sho')
    (out / "b").mkdir()
    (out / "b" / ".5.xml.4242.partial").write_bytes(b"<TEI")
    assert (
        varkit.run_batch("convert", library, out, format="tei", force=force).documents == FILES - len(finished) < FILES
    )
    assert finished == {file: file.stat().st_ino for file in finished}
    assert tree(out) == tree(whole)


def test_a_second_run_does_only_what_is_new_or_missing(library, in_tasks, run, write, tmp_path):
    in_tasks()
    command = ("convert", library, "-o", out := tmp_path / "out", "--format", "tsv")
    run(*command)
    write("library/a/new.txt", "een")
    (out / "b" / "1.tsv").unlink()
    write("out/a/0.tsv", "my corrections")
    again = run(*command)
    assert again.status == 0
    assert f"Wrote 2 files to {out}, and kept 11" in again.err
    assert "a/0.tsv in" in again.err
    assert (out / "a" / "0.tsv").read_bytes() == b"my corrections"
    assert "Wrote 13 files" in run(*command, "--force").err


def test_a_stale_output_is_never_taken_for_finished(library, in_tasks, run, write, normaliser_path, tmp_path):
    in_tasks()
    keep = write("keep.txt", "nothing")
    command = ("normalise", library, "-m", normaliser_path, "-o", out := tmp_path / "out", "--keep", keep)
    run(*command)
    before = outputs(out)
    write("library/b/3.txt", "other words")
    refused = run(*command)
    assert (refused.status, "3.txt exists. Give --force" in refused.err, outputs(out)) == (1, True, before)
    assert "Wrote 1 file" in run(*command, "--force").err
    keep.write_bytes((library / "a" / "0.txt").read_bytes().replace(b" ", b"\n"))
    assert run(*command).status == 2


def test_a_small_batch_can_be_run_again_and_leaves_only_its_outputs(library, run):
    command = ("convert", library, "-o", out := library / "out", "--format", "tsv")
    run(*command)
    before = tree(out)
    assert (run(*command).status, tree(out), len(before)) == (0, before, FILES)


def test_an_edited_output_does_not_hold_up_a_small_batch(library, run, write, tmp_path):
    run(*(command := ("convert", library, "-o", out := tmp_path / "out")))
    edited = write("out/a/0.txt", "mine")
    (out / "b" / "5.txt").unlink()
    assert (run(*command).status, edited.read_bytes(), len(tree(out))) == (1, b"mine", FILES)


def test_a_row_of_metadata_concerns_only_its_own_text(library, in_tasks, run, write, tmp_path):
    in_tasks()
    write("library/metadata.csv", "file,place\na/0.txt,Gent\nb/0.txt,Brugge\n")
    run(*(command := ("convert", library, "-o", tmp_path / "out", "--format", "jsonl")))
    write("library/a/new.txt", "een")
    write("library/metadata.csv", "file,place\na/0.txt,Gent\nb/0.txt,Ieper\na/new.txt,Delft\n")
    assert "Wrote 1 file to" in run(*command).err
    assert "Wrote 1 file to" in run(*command, "--force").err
    assert b"Ieper" in (tmp_path / "out" / "b" / "0.jsonl").read_bytes()


def test_verdicts_that_cannot_be_told_apart_get_a_warning(library, in_tasks, run, model_path):
    in_tasks()
    assert "the same id: 0, 1" in run("classify", library, "-m", model_path).err


def test_outputs_beside_their_inputs_are_not_read_as_inputs(library, in_tasks):
    in_tasks()
    interrupted("convert", library, library, format="tsv", after=2)
    assert not varkit.run_batch("convert", library, library, format="tsv").failed
    assert len(outputs(library)) == 2 * FILES


def test_a_file_that_fails_is_named_again_until_it_is_mended(library, in_tasks, run, write, tmp_path):
    in_tasks()
    write("library/b/bad.txt", b"\xff")
    write("library/b/long.jsonl", json.dumps({"text": "een", "note": "too long for a cell " * 2_000}))
    command = ("convert", library, "-o", tmp_path / "out", "--format", "xlsx")
    for _ in range(2):
        result = run(*command)
        assert (result.status, "bad.txt, line 1" in result.err, "long.jsonl: " in result.err) == (1, True, True)
    write("library/b/bad.txt", "good")
    write("library/b/long.jsonl", json.dumps({"text": "een"}))
    assert "Wrote 2 files" in run(*command).err


def test_no_output_replaces_an_input_or_another_output(library, in_tasks, run, write, tmp_path):
    in_tasks()
    before = tree(library)
    assert run("convert", library, "-o", library, "--force").status == 2
    assert tree(library) == before
    write("library/b/5.jsonl", '{"text": "twin"}')
    for _ in range(2):
        clash = run("convert", library, "-o", tmp_path / "out")
        assert (clash.status, "would both be written" in clash.err) == (1, True)
        assert (tmp_path / "out" / "b" / "5.txt").read_bytes() == b"twin\n"


def test_memory_does_not_grow_with_the_library(write, in_tasks, tmp_path):
    in_tasks(50_000)
    peaks = []
    for files in (2, 2, 16):
        for number in range(files):
            write(f"{len(peaks)}/{number}.txt", "een twee drie\n" * 3_000)
        tracemalloc.start()
        varkit.run_batch("convert", tmp_path / str(len(peaks)), tmp_path / f"{len(peaks)}.txt")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_killed_command_with_two_workers_ends_as_a_single_process_does(library, normaliser_path, in_tasks, tmp_path):
    in_tasks()
    varkit.run_batch("normalise", library, whole := tmp_path / "whole", model=normaliser_path, format="jsonl")
    # The parent dies without any clearing up, as by kill -9, once it has written two tasks' files.
    script = (
        "import os, sys, varkit, varkit.batch.tasks as t, varkit.progress as p\n"
        "t.TASK_SIZE = 5_000\n"
        "with p.heard_by(lambda task, done, _: (task, done) == ('Normalising', 2) and os._exit(9)):\n"
        "    varkit.run_batch('normalise', *sys.argv[1:3], model=sys.argv[3], format='jsonl', jobs=2)"
    )
    command = [sys.executable, "-c", script, library, out := tmp_path / "out", normaliser_path]
    # The workers hold the pipe too, so this returns only if they end with their parent.
    assert subprocess.run(command, cwd=ROOT, capture_output=True, timeout=100, check=False).returncode == 9
    assert len(outputs(out)) == 4
    assert varkit.run_batch("normalise", library, out, model=normaliser_path, format="jsonl").documents == FILES - 4
    assert tree(out) == tree(whole)


def test_a_cluster_that_loses_a_worker_writes_what_a_single_process_does(library, normaliser_path, in_tasks, tmp_path):
    from distributed import Client, LocalCluster

    in_tasks(10)
    varkit.run_batch("normalise", library, whole := tmp_path / "whole", model=normaliser_path, format="jsonl")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        victim, killed = next(iter(cluster.workers.values())), []
        address, pid = victim.worker_address, victim.pid

        def kill_at_work(*_):
            while not killed:
                if client.processing().get(address):
                    os.kill(pid, 9)
                    killed.append(pid)
                time.sleep(0.01)

        watcher = ThreadPoolExecutor(1).submit(kill_at_work)
        options = {"model": normaliser_path, "format": "jsonl", "scheduler": cluster.scheduler_address}
        try:
            assert varkit.run_batch("normalise", library, out := tmp_path / "out", **options).documents == FILES
            assert killed
        finally:
            killed.append(None)
            watcher.result()
    assert tree(out) == tree(whole)


def test_workers_are_refused_what_only_one_process_can_read(library, in_tasks, run, normaliser_path):
    in_tasks()
    assert "Only one process can read -" in run("normalise", library, "-m", normaliser_path, "--keep", "-", "-j", 2).err
    assert run("convert", library, "--jobs", 2, "--scheduler", "127.0.0.1:1").status == 2


def test_xml_that_is_done_with_is_let_go(write, in_tasks, tmp_path):
    in_tasks(10)
    files = [write(f"in/{number}.xml", tei("<p>een twee</p>")) for number in range(4)]
    gc.collect()
    gc.disable()
    try:
        varkit.run_batch("convert", files, tmp_path / "out", format="text")
        assert not any(isinstance(one, Markup) for one in gc.get_objects())
    finally:
        gc.enable()
