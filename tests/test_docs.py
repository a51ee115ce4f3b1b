"""Runs the `sh` and `python` examples of each page, in order, in a folder of its own."""

import re
import shlex
import shutil

import pytest

import varkit
from examples import make_charters
from tests.conftest import PIPELINES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def with_examples():
    for page in PAGES:
        if examples := str(EXAMPLE.findall(page.read_text("utf-8")) or ""):
            marks = [pytest.mark.pipelines] * any(name in examples for name in PIPELINES)
            yield pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", list(with_examples()))
def test_examples_run(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    make_charters.write(tmp_path / "my-charters")
    names = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
            continue
        for arguments in re.findall(r"(?:^|/)varkit (.*)", code, re.MULTILINE):
            result = run(*shlex.split(arguments, comments=True))
            assert result.status == 0, (arguments, result.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_is_documented():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [name for name in varkit.__all__ if f"`{name}" not in reference] == []
