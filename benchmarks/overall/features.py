"""What is timed. This imports nothing heavy, since it is part of every cold start that is measured."""

from collections.abc import Callable
from typing import NamedTuple

import varkit

ENGLISH, TAGGER, CLASSIFIER = "early-modern-english", "middle-low-german", "low-german-charters"
ALL, BOOKS, BOOK = ("page", "book", "library"), ("book", "library"), ("book",)
QUERY = "hêre"


class Feature(NamedTuple):
    """`input` is a function of `texts`. In `command`, IN is its folder, FILE its first file, and OUT a new path.

    `api` takes a file, or if the feature needs the `whole` the folder, and the model that `load` gave.
    `spacy` is a language, a component and its settings, and `web` a route with its settings.
    """

    input: str
    sizes: tuple[str, ...]
    command: str = ""
    api: Callable | None = None
    load: Callable = lambda: None
    whole: bool = False
    spacy: tuple[str, str, dict] | None = None
    web: tuple[str, dict] | None = None
    peers: tuple[str, ...] = ()
    has_jobs: bool = False


def _english():
    return varkit.load_normaliser(ENGLISH)


def _tagger():
    return varkit.load_tagger(TAGGER)


def _words(file):
    return file.read_text("utf-8").split()


def _of_corpus(name):
    return Feature("charters", BOOKS, f"{name} IN", lambda path, _: getattr(varkit, name)(path), whole=True)


def _learning(function, command, input, sizes, peers=()):
    return Feature(input, sizes, command, lambda path, _: getattr(varkit, function)(path), whole=True, peers=peers)


FEATURES = {
    "normalise": Feature(
        "english",
        ALL,
        f"normalise IN -m {ENGLISH} -o OUT",
        lambda file, model: [result.text for result in varkit.normalise(file, model)],
        _english,
        spacy=("en", "varkit_normaliser", {"model": ENGLISH}),
        web=("normalise", {"model": ENGLISH}),
        peers=("symspellpy",),
        has_jobs=True,
    ),
    "tag": Feature(
        "low_german",
        ALL,
        f"tag IN -m {TAGGER} -o OUT",
        lambda file, model: [(result.tags, result.lemmas) for result in varkit.tag(file, model)],
        _tagger,
        spacy=("gml", "varkit_tagger", {"model": TAGGER}),
        web=("tag", {"model": TAGGER}),
        peers=("spaCy's tagger", "UDPipe"),
        has_jobs=True,
    ),
    "classify": Feature(
        "charters",
        ALL,
        f"classify IN -m {CLASSIFIER} --format jsonl -o OUT",
        lambda file, model: [verdict.to_dict() for verdict in varkit.classify(file, model)],
        lambda: varkit.load_classifier(CLASSIFIER),
        spacy=("gml", "varkit_classifier", {"model": CLASSIFIER}),
        web=("classify", {"model": CLASSIFIER}),
        peers=("kernel ridge",),
        has_jobs=True,
    ),
    "convert": Feature(
        "tei",
        ALL,
        "convert IN --format conllu -o OUT",
        lambda file, _: varkit.convert(file, format="conllu"),
        has_jobs=True,
    ),
    "tag-modern": Feature(
        "english",
        ("page", "book"),
        f"tag IN -m {ENGLISH} --modern en_core_web_sm -o OUT",
        lambda file, models: [result.tags for result in varkit.tag(file, models[0], modern=models[1])],
        lambda: (_english(), __import__("spacy").load("en_core_web_sm")),
        spacy=("en", "varkit_historical_tagger", {"model": ENGLISH, "modern": "en_core_web_sm"}),
        web=("tag", {"model": ENGLISH, "modern": "en_core_web_sm"}),
    ),
    "match": Feature(
        "forms",
        ALL,
        f"match - -m {ENGLISH}",
        lambda file, model: varkit.match(_words(file), model),
        _english,
        peers=("symspellpy",),
    ),
    "expand": Feature(
        "modern_words", ALL, f"expand - -m {ENGLISH}", lambda file, model: varkit.expand(_words(file), model), _english
    ),
    "search": Feature(
        "low_german",
        ALL,
        f"search {QUERY} IN -m {TAGGER}",
        lambda path, model: len(varkit.search(QUERY, path, model).hits),
        _tagger,
        whole=True,
        peers=("rapidfuzz",),
    ),
    "breaks": Feature("one_text", BOOKS, "breaks FILE", lambda file, _: varkit.breaks(file), peers=("ruptures",)),
    "variants": _of_corpus("variants"),
    "rules": _of_corpus("rules"),
    "dialects": _of_corpus("dialects"),
    "writers": Feature(
        "charters", BOOK, "writers IN --label place", lambda path, _: varkit.writers(path, label="place"), whole=True
    ),
    "report": Feature(
        "charters",
        ("page",),
        f"classify IN -m {CLASSIFIER} --report OUT.html",
        lambda file, model: __import__("varkit.report").report.of(varkit.explain(file, model)).html(),
        lambda: varkit.load_classifier(CLASSIFIER),
        web=("reports", {"model": CLASSIFIER}),
    ),
    "review": Feature("english", ALL, web=("documents", {"normaliser": ENGLISH})),
    "align": Feature("parallel", BOOK, "align FILE", lambda file, _: varkit.align(file)),
    "train-classifier": _learning(
        "train_classifier", "train classifier IN -o OUT", "charters", BOOKS, ("kernel ridge, training",)
    ),
    "train-normaliser": _learning("train_normaliser", "train normaliser IN -o OUT", "pairs", BOOK),
    "train-tagger": _learning("train_tagger", "train tagger IN -o OUT", "tagged", BOOK, ("spaCy's tagger, training",)),
    "evaluate-classifier": _learning("evaluate_classifier", "evaluate classifier IN", "charters", BOOK),
}
