"""The docs: each page's `sh` and `python` examples run, in order and in a folder of its own, and its links hold."""

import re
import shlex
import shutil
from functools import cache

import pytest

import varkit
from examples import make_charters
from tests.conftest import PIPELINES, ROOT
from tools import build_command_reference
from varkit.models.catalogue import recipes

PAGES = sorted(
    page for pattern in ("*.md", "docs/**/*.md", "rules/*.md", "lexicons/*.md") for page in ROOT.glob(pattern)
)
CHARTERS = 40  # the first half of the reader's, which still has ten from each town
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@cache
def text_of(page):
    return page.read_text("utf-8")


def named(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    """Python code as a string, and a command as the list of its arguments."""
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            yield code
        elif language == "sh":
            yield from (shlex.split(line, comments=True) for line in re.findall(r"(?m)(?:^|/)varkit (.*)", code))


def stands_alone(example, on_page):
    """A command that shares no file with the rest of its page, but those that every page is given."""
    if isinstance(example, str):
        return False
    files = [word for word in example if re.fullmatch(r"(?!examples/|my-charters/).*\.[a-z]+", word)]
    return not any(file in str(other) for other in on_page if other is not example for file in files)


def with_examples():
    """A command that stands alone is run only for the first page that has it."""
    seen = []
    for page in PAGES:
        found = list(examples(page))
        new = [one for one in found if not (one in seen and stands_alone(one, found))]
        seen += [one for one in found if stands_alone(one, found)]
        if new:
            marks = [pytest.mark.pipelines] * any(name in str(new) for name in PIPELINES)
            yield pytest.param(new, id=named(page), marks=marks)


@pytest.mark.parametrize("on_page", list(with_examples()))
def test_examples_run(on_page, run, tmp_path, monkeypatch, request):
    if ".decide(" in str(on_page):
        request.getfixturevalue("own_models")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    make_charters.write(tmp_path / "my-charters", CHARTERS)
    names = {}
    for example in on_page:
        if isinstance(example, str):
            exec(example, names)
        else:
            result = run(*example)
            assert result.status == 0, (example, result.err)


def prose(page):
    return BLOCK.sub("", text_of(page))


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{named(page)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_the_readme_leads_to_every_page():
    readme = text_of(ROOT / "README.md")
    assert [named(page) for page in ROOT.glob("docs/**/*.md") if f"]({named(page)})" not in readme] == []


def test_every_public_name_is_documented():
    reference = text_of(ROOT / "docs" / "api.md")
    assert [name for name in varkit.__all__ if f"`{name}" not in reference] == []


def test_the_command_reference_is_up_to_date():
    written = text_of(build_command_reference.PAGE)
    assert written == build_command_reference.reference(), "Run python tools/build_command_reference.py"


def test_every_model_has_a_card_with_its_own_figures():
    sections = re.findall(r"(?ms)^### (.*?)\n(.*?)(?=^#|\Z)", text_of(ROOT / "docs" / "models.md"))
    cards = {name: card for heading, card in sections for name in re.findall(r"`(.*?)`", heading)}
    packaged = varkit.list_models()
    assert cards.keys() == packaged.keys() | recipes().keys()
    for name, manifest in packaged.items():
        shares = [f"{share:.1%}" for share in manifest["quality"].values() if isinstance(share, float)]
        assert re.findall(r"[\d.]+%", cards[name]) == shares, name


def test_the_citation_and_the_changelog_are_of_this_version():
    assert f"\nversion: {varkit.__version__}\n" in text_of(ROOT / "CITATION.cff")
    assert f"\n## {varkit.__version__}\n" in text_of(ROOT / "CHANGELOG.md")
