"""`varkit review` on loopback, and a client for it."""

import json
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit


class Server:
    def __init__(self, project):
        command = [sys.executable, "-m", "varkit", "review", project, "--port", "0", "--no-browser"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, encoding="utf-8")
        self.address = urlsplit(next(line for line in self.process.stderr if "http://" in line).split()[-1])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def _request(self, method, route, content, kind):
        connection = HTTPConnection(self.address.hostname, self.address.port)
        connection.request(method, f"/api/{route}", content, {"content-type": kind})
        answer = (response := connection.getresponse()).read()
        assert response.status < 300, answer
        return json.loads(answer)

    def ask(self, route, body=None, method="POST", **query):
        method, content = ("GET", None) if body is None else (method, json.dumps(body))
        return self._request(method, f"{route}?{urlencode(query)}", content, "application/json")

    def finish(self, job):
        while job["state"] == "running":
            time.sleep(0.02)
            job = self.ask(f"jobs/{job['id']}")
        assert job["state"] == "done", job
        return job["result"]

    def upload(self, file):
        """The names of its documents."""
        head = (
            f'--x-x\r\ncontent-disposition: form-data; name="files"; filename="{file.parent.name}-{file.name}"\r\n\r\n'
        )
        content = head.encode() + file.read_bytes() + b"\r\n--x-x--\r\n"
        return self.finish(self._request("POST", "documents", content, "multipart/form-data; boundary=x-x"))
