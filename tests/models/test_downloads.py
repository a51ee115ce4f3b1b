"""`varkit models get`, against a publisher on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.corpora import DATA
from tests import made_up_grammar
from varkit.api import tagging
from varkit.models import catalogue as models

CORPUS = made_up_grammar.rows(2, 0).encode()
PAIRS = b"haue\thave\nvp\tup\n" * 5


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        if content is None:
            return  # the line goes dead
        self.send_response(200)
        self.send_header("Content-Length", str(max(len(content), self.server.promised)))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def publisher(monkeypatch, write):
    server = HTTPServer(("127.0.0.1", 0), Publisher)
    server.files, server.asked, server.promised = {"/own.tsv": CORPUS, "/pairs.txt": PAIRS}, [], 0
    server.address = f"http://127.0.0.1:{server.server_port}"
    Publisher.log_message = lambda *_: None

    def recipe(kind, path, url):
        content = server.files[url]
        file = {"path": path, "url": server.address + url, "sha256": hashlib.sha256(content).hexdigest()}
        about = {"description": "Made up", "credit": "The Institute", "licence": "For research"}
        return {"kind": kind, **about, "corpus": [file | {"size": len(content)}], "lexicon": []}

    table = {
        "made-up": recipe("tagger", "tagging/a.tsv", "/own.tsv"),
        "pairs": recipe("normaliser", "normalise/b.tsv", "/pairs.txt"),
    }
    monkeypatch.setattr(models, "RECIPES", write("recipes.json", json.dumps(table)))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_a_model_is_got_once_and_then_goes_by_its_name(run, write, publisher):
    assert "to get" in run("models", "list").out
    result = run("models", "get", "made-up")
    assert (result.status, "The Institute" in result.err, "For research" in result.err) == (0, True, True)
    assert run("tag", write("a.txt", "de"), "-m", "made-up").out == "de\tD\tde\n"
    assert "ready" in run("models", "get", "made-up").err
    assert publisher.asked == ["/own.tsv"]


def test_a_normaliser_is_got_from_a_mirror(run, write, publisher):
    publisher.files = {"/mirror/normalise/b.tsv": PAIRS}
    assert run("models", "get", "pairs", "--mirror", f"{publisher.address}/mirror/").status == 0
    assert run("normalise", write("a.txt", "haue vp"), "-m", "pairs").out == "have up"


@pytest.fixture
def untrained(monkeypatch):
    """Training is cut short, as by Ctrl-C."""

    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(tagging, "train_tagger", interrupted)


@pytest.mark.parametrize("place", ["folder/tagging/a.tsv", "folder/own.tsv", "home/corpora/own.tsv"])
def test_a_folder_stands_in_for_the_publisher(run, write, publisher, home, untrained, place):
    options = ["--mirror", write(place, CORPUS).parents[place.count("/") - 1]] if "folder" in place else []
    write(place, CORPUS)
    assert run("models", "get", "made-up", *options).status == 130
    assert ((home / "corpora/a.tsv").read_bytes(), publisher.asked, files_in(home / "models")) == (CORPUS, [], [])


@pytest.mark.parametrize(
    ("served", "promised", "message"),
    [
        (None, 0, "put them in"),
        (CORPUS[:20], len(CORPUS), "put them in"),
        (CORPUS[::-1], 0, "not the file that was published"),
        (CORPUS * 2, 0, "not the file that was published"),
    ],
    ids=["no answer", "cut off", "changed", "too long"],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_fetch(run, publisher, home, served, promised, message):
    publisher.files["/own.tsv"], publisher.promised = served, promised
    result = run("models", "get", "made-up")
    assert (result.status, message in result.err, f"{publisher.address}/own.tsv" in result.err) == (1, True, True)
    assert files_in(home) == []


@pytest.mark.real_data
def test_the_recipes_name_the_published_files_and_no_held_out_ones():
    for recipe in models.recipes().values():
        for file in (*recipe.corpus, *recipe.lexicon):
            content = (DATA / file.path).read_bytes()
            assert (hashlib.sha256(content).hexdigest(), len(content)) == (file.sha256, file.size)
            assert ".dev." not in file.name
