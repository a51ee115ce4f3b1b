import json
import os
import shutil
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import varkit
from benchmarks.corpora import DATA
from examples import make_charters
from tests import made_up_grammar, made_up_language
from tests.made_up_project import ENGLISH, TEXT
from varkit.cli import main
from varkit.models import normaliser as normaliser_files
from varkit.models import tagger as tagger_files
from varkit.models.catalogue import packaged_name

ROOT = Path(__file__).parents[1]
PIPELINES = ("en_core_web_sm", "nl_core_news_md")
# The workers that run the tests inherit this, and have a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    cannot_run = pytest.fail if os.environ.get("CI") else pytest.skip
    if item.get_closest_marker("real_data") and not DATA.is_dir():
        cannot_run("needs the corpora: set VARKIT_DATA to their folder")
    for name in PIPELINES if item.get_closest_marker("pipelines") else ():
        if not find_spec(name):
            cannot_run(f"needs a spaCy pipeline: python -m spacy download {name}")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Run(ended.value.code, *capsys.readouterr())

    return command


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return file


def made_up(count=80, seed=0):
    return [varkit.Document(r.pop("id"), r.pop("text"), r) for r in make_charters.records(count, seed)]


@pytest.fixture(scope="session")
def charters():
    return made_up()


@pytest.fixture(scope="session")
def unknowns():
    return made_up(60, seed=1)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "charters"
    make_charters.write(path)
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A worker copies a model that another has trained in this run. None waits for another."""
    run_folder = tmp_path_factory.getbasetemp()
    shared = run_folder.parent if "PYTEST_XDIST_WORKER" in os.environ else run_folder

    def model_file(train, corpus, path, **options):
        if (ready := shared / f"{train.__name__}-{path.name}").exists():
            return Path(shutil.copy(ready, path))
        train(corpus, path, **options)
        with suppress(OSError):  # another was first
            Path(shutil.copy(path, run_folder / "copy")).rename(ready)
        return path

    return model_file


@pytest.fixture(scope="session")
def model_path(tmp_path_factory, charters, trained):
    return trained(varkit.train_classifier, charters, tmp_path_factory.mktemp("model") / "towns.varkit")


@pytest.fixture(scope="session")
def model(model_path):
    return varkit.load_classifier(model_path)


@pytest.fixture(scope="session")
def english(models_loaded_once):
    return varkit.load_normaliser("early-modern-english")


@pytest.fixture(scope="session")
def pairs_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs") / "pairs.tsv"
    path.write_text(made_up_language.pair_rows(2500, seed=0), "utf-8")
    return path


@pytest.fixture(scope="session")
def normaliser_path(pairs_path, trained):
    path = pairs_path.with_name("made-up.varkit")
    return trained(varkit.train_normaliser, pairs_path, path, lexicon=dict.fromkeys(made_up_language.WORDS, 1))


@pytest.fixture(scope="session")
def tagger_path(tmp_path_factory, trained):
    corpus = tmp_path_factory.mktemp("tagger") / "corpus.conllu"
    corpus.write_text(made_up_grammar.conllu(300, seed=0), "utf-8")
    return trained(varkit.train_tagger, corpus, corpus.with_name("made-up.varkit"))


@pytest.fixture(scope="session")
def tagger(tagger_path):
    return varkit.load_tagger(tagger_path)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        reason = "needs chromium on the PATH"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="session", autouse=True)
def models_loaded_once():
    """Loading a packaged model takes longer than most tests."""
    shared = list(varkit.list_models())

    def remembering(read):
        once = cache(read)
        return lambda source: (once if isinstance(source, Path) and packaged_name(source) in shared else read)(source)

    with pytest.MonkeyPatch.context() as patch:
        for module, name in ((normaliser_files, "read_normaliser"), (tagger_files, "read_tagger")):
            patch.setattr(module, name, remembering(getattr(module, name)))
        yield shared


@pytest.fixture
def own_models(models_loaded_once):
    """For a test that changes a packaged model."""
    names = models_loaded_once[:]
    models_loaded_once.clear()
    yield
    models_loaded_once += names


@pytest.fixture
def project(tmp_path):
    with varkit.Project(tmp_path / "my.review") as opened:
        opened.use(ENGLISH)
        opened.add(varkit.Upload("a.txt", TEXT.encode()))
        yield opened


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own models, mirror or width of terminal."""
    monkeypatch.setenv("COLUMNS", "110")
    monkeypatch.setenv("VARKIT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("VARKIT_MIRROR", raising=False)
    return tmp_path / "home"
