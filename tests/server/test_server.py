"""A real server, on loopback."""

import json
import mimetypes
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import varkit
from tests.conftest import ROOT
from varkit.server.server import STATIC, application


class Client:
    def __init__(self, process, address):
        self.process, self.port, self.query = process, address.port, address.query

    def send(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"content-type": "application/json", **headers}
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        self.response = connection.getresponse()
        content = self.response.read()
        connection.close()
        is_json = "json" in self.response.getheader("content-type", "")
        return self.response.status, json.loads(content) if is_json else content

    def get(self, path):
        status, answer = self.send("GET", path)
        assert status == 200, answer
        return answer

    def finished(self, method, path, body, **headers):
        status, job = self.send(method, path, body, **headers)
        assert status == 202, job
        while job["state"] == "running":
            time.sleep(0.02)
            job = self.get(f"/api/jobs/{job['id']}")
        return job

    def upload(self, name, content):
        body = f'--x\r\ncontent-disposition: form-data; name="files"; filename="{name}"\r\n\r\n{content}\r\n--x--\r\n'
        return self.finished("POST", "/api/documents", body.encode(), content_type="multipart/form-data; boundary=x")


@contextmanager
def serving(path, *options):
    arguments = [sys.executable, "-m", "varkit", "review", path, "--port", "0", "--no-browser", *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Client(process, urlsplit(process.stderr.readline().split()[-1]))
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served") / "my.review") as running:
        assert running.finished("PUT", "/api/project/models", {"normaliser": "early-modern-english"})["state"] == "done"
        yield running


def test_the_page_does_not_depend_on_the_systems_media_types(tmp_path):
    files = [file for file in STATIC.rglob("*") if file.is_file()]
    for file in files:
        mimetypes.add_type("text/plain", file.suffix)
    with varkit.Project(tmp_path / "my.review") as project:
        application(project)
    assert {mimetypes.guess_type(file)[0] for file in files} == {
        "text/html",
        "text/javascript",
        "text/css",
        "image/svg+xml",
    }


def edit_of(word, **changes):
    return {name: word[name] for name in ("document", "start", "end", "version")} | changes


def test_two_tabs_get_a_conflict(client):
    assert client.upload("two.txt", "I haue")["result"] == ["two"]
    word = client.get("/api/words?document=two")["words"][1]
    assert client.send("POST", "/api/edit", edit_of(word, norm="had"))[0] == 200
    status, answer = client.send("POST", "/api/edit", edit_of(word, norm="has"))
    assert (status, "is now “had”" in answer["detail"]) == (409, True)
    assert client.get("/api/download?document=two") == b"I had"
    assert client.upload("two.txt", "other")["state"] == "conflict"


def test_a_name_is_never_a_path_or_a_header(client):
    (name,) = client.upload("../..\\\\x/%0d%0a<b>.txt", "haue")["result"]
    client.get(f"/api/download?document={name.replace('%', '%25')}")
    assert (
        client.response.getheader("content-disposition") == "attachment; filename*=UTF-8''%250d%250a_b_.normalised.txt"
    )
    model = str(ROOT / "varkit" / "models" / "early-modern-english.varkit")
    for method, path, body in [
        ("PUT", "/api/project/models", {"normaliser": model}),
        ("POST", "/api/normalise", {"text": "a", "model": model}),
    ]:
        status, answer = client.send(method, path, body)
        assert (status, "There is no normaliser" in answer["detail"]) == (400, True)
    assert client.send("GET", "/../server.py")[0] == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "attacker.example"}, 400),
        ({"host": "127.0.0.1.attacker.example"}, 400),
        ({"host": "attacker.example@localhost"}, 400),
        ({"origin": "http://attacker.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "cross-site"}, 403),
        ({"sec_fetch_site": "same-site"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:1", "sec_fetch_site": "same-origin"}, 200),
    ],
)
def test_other_sites_are_refused(client, headers, status):
    assert (
        client.send("GET", "/api/project", **headers)[0] == client.send("POST", "/api/redo", {}, **headers)[0] == status
    )


def test_too_much_is_refused_before_it_is_sent(client):
    status, answer = client.send("POST", "/api/documents", content_length="100000001")
    assert (status, "100 MB" in answer["detail"]) == (413, True)
    chunks = iter([b" " * 1_000_000] * 10 + [b" "])
    assert client.send("POST", "/api/normalise", chunks, content_type="application/json")[0] == 413


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/edit", {"document": "nowhere", "start": 10**30, "end": -1, "version": 0}),
        ("/api/edit", {"document": "\ud800", "start": "x"}),
        ("/api/bulk", {"query": {"status": "odd"}, "norm": "a"}),
        ("/api/bulk/preview", {"query": {"document": "\ud800"}, "norm": "a"}),
        ("/api/bulk", {"query": {}, "norm": "\ud800"}),
        ("/api/normalise", {"text": "a \ud800", "model": "early-modern-english"}),
        ("/api/tag", {"text": "a", "model": "early-modern-english"}),
    ],
)
def test_bad_requests_get_a_message(client, path, body):
    status, answer = client.send("POST", path, body)
    assert (status in (400, 409, 422), type(answer["detail"])) == (True, str)


def test_other_programs_get_what_the_commands_give(client, run):
    for job, name, model in [
        ("normalise", "letter", "early-modern-english"),
        ("tag", "charter", "middle-low-german"),
        ("classify", "charter", "low-german-charters"),
    ]:
        path = ROOT / "examples" / f"{name}.txt"
        (expected,) = run(job, path, "-m", model, "--format", "jsonl").records()
        assert client.send("POST", f"/api/{job}", {"text": path.read_text("utf-8"), "model": model}) == (
            200,
            expected | {"id": "text"},
        )
        assert f"/api/{job}" in client.get("/openapi.json")["paths"]


def test_a_token_is_needed_and_a_confirmed_edit_survives_a_kill(tmp_path):
    with varkit.Project(path := tmp_path / "my.review") as project:
        project.add(varkit.Upload("a.txt", b"een twee"))
    with serving(path, "--allow-host", "desk.example") as client:
        token = client.query.removeprefix("token=")
        for offered in ({}, {"authorization": "Bearer " + token[:-1]}, {"cookie": "varkit-token=" + token[1:]}):
            assert client.send("GET", "/api/project", **offered)[0] == 401
        assert client.send("GET", f"/?{client.query}")[0] == 303
        assert client.send("GET", "/", cookie=client.response.getheader("set-cookie").split(";")[0])[0] == 200
        edit = {"document": "a", "start": 0, "end": 3, "version": 0, "norm": "1"}
        assert client.send("POST", "/api/edit", edit, host="desk.example", authorization=f"Bearer {token}")[0] == 200
    with varkit.Project(path) as project:
        assert project.export("a")[1] == b"1 twee"


def test_any_other_address_gets_a_token(run, tmp_path, monkeypatch):
    from varkit.server import server

    loopback = server.open_socket
    monkeypatch.setattr(server, "open_socket", lambda *_: loopback("127.0.0.1", 0))
    monkeypatch.setattr(server, "serve", lambda app, _: print(app.token))
    monkeypatch.setattr(server.JobQueue, "start", lambda *_: None)
    tokens = [
        run("review", tmp_path / "my.review", "--no-browser", *host).out.strip() for host in ([], ["--host", "0.0.0.0"])
    ]
    assert list(map(len, tokens)) == [0, 32]
    assert run("review", tmp_path / "my.review", "--token", "short").status == 2
