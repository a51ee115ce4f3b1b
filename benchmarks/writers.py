"""Scribes and authors beside the strong baseline: python -m benchmarks.writers [PART...] [--tagger=MODEL]

The parts are scribes, unseen and authors. With a tagger, authors are also told by lemmas and tags.
"""

import sys
import time
import unicodedata
from dataclasses import replace

import numpy as np
import regex

import varkit
from benchmarks.baselines import StrongBaseline, split
from benchmarks.corpora import read
from varkit.learn.folds import stratified_group_folds
from varkit.learn.measures import mean_equal_error_rate


def martijn(signs=True):
    """Without abbreviation `signs`, only a to z are left."""
    passages = read("writers/martijn-scribes.jsonl")
    plain = (regex.sub("[^a-zA-Z ]", "", unicodedata.normalize("NFD", d.text)) for d in passages)
    return passages if signs else [replace(d, text=text) for d, text in zip(passages, plain, strict=True)]


def poets():
    """Velthem has one work only."""
    return [d for d in read("writers/verse-authors.jsonl") if "Velthem" not in d.value("author")]


def baseline(documents, label, group, folds, words):
    started, names = time.perf_counter(), sorted({d.value(label) for d in documents})
    texts = [varkit.Document(d.id, d.text, {"place": d.value(label)}) for d in documents]
    fold = stratified_group_folds([d.value(group) for d in documents], folds)
    scores = np.zeros((len(texts), len(names)))
    for number, (train, held) in enumerate(split(texts, fold)):
        model = StrongBaseline().fit(train, names, dates=False)
        tests = [replace(d, text=" ".join(d.text.split()[:words])) for d in held]
        scores[fold == number] = model.place_scores(model.kernel(tests))
    belongs = np.array([d.value(label) for d in documents])[:, None] == names
    rate = mean_equal_error_rate(scores, belongs)
    show("strong baseline", (scores.argmax(axis=1) == belongs.argmax(axis=1)).mean(), rate, started)


def measure(documents, label, group, folds, words=None, **options):
    started = time.perf_counter()
    result = varkit.evaluate_classifier(
        documents, labels=label, group_by=group, folds=folds, words=words, min_documents=5, shifts=False, **options
    )
    name = " on ".join(options.values()) or "default"
    show(name, result.value(label, "accuracy"), result.value(label, "equal error rate"), started)
    print(f"{'':32} FAR {result.value(label, 'FAR'):.3f}, FRR {result.value(label, 'FRR'):.3f}")


def show(name, accuracy, rate, started):
    print(
        f"  {name:30} {accuracy:.1%} right, equal error {rate:.1%}, {time.perf_counter() - started:.0f} s", flush=True
    )


def scribes():
    for signs in (True, False):
        print(f"Martijn, 50 words, {'with' if signs else 'without'} abbreviation signs")
        baseline(martijn(signs), "scribe", "passage", 10, 50)
        for options in ({}, *({"method": m} for m in ("profiling", "svr", "combined", "delta") if signs)):
            measure(martijn(signs), "scribe", "passage", 10, 50, **options)
    print("Martijn, whole passages")
    measure(martijn(), "scribe", "passage", 10)


def left_out(documents, scribe, held):
    """For the texts of the passages in `held`, by a model without those or the scribe: who wrote it, who accepts."""
    known = [d for d in documents if d.value("scribe") != scribe and d.value("passage") not in held]
    tests = [d for d in documents if d.value("passage") in held]
    verdicts = varkit.train_classifier(known, labels="scribe", group_by="passage").classify(tests)
    return [(d.value("scribe"), v.labels["scribe"].accepted) for d, v in zip(tests, verdicts, strict=True)]


def unseen(folds=5):
    for signs in (True, False):
        documents, none, own = martijn(signs), {}, []
        passages = sorted({d.value("passage") for d in documents})
        for scribe in sorted({d.value("scribe") for d in documents}):
            found = [answer for n in range(folds) for answer in left_out(documents, scribe, passages[n::folds])]
            none[scribe] = [not accepted for writer, accepted in found if writer == scribe]
            own += [writer in accepted for writer, accepted in found if writer != scribe]
        print(f"Each scribe left out, {'with' if signs else 'without'} signs: own passages accepted {np.mean(own):.1%}")
        print(f"  none of these {np.concatenate(list(none.values())).mean():.1%}:", end=" ")
        print(", ".join(f"{scribe} {np.mean(found):.0%}" for scribe, found in none.items()), flush=True)


def authors():
    documents = poets()
    works = len({d.value("work") for d in documents})
    print("Poets, each work held out")
    baseline(documents, "author", "work", works, None)
    for options in ({}, *({"method": method} for method in ("profiling", "combined", "delta"))):
        measure(documents, "author", "work", works, **options)
    for tagger in (argument.removeprefix("--tagger=") for argument in sys.argv if argument.startswith("--tagger=")):
        tagged = [
            replace(d, words=t.document().words) for d, t in zip(documents, varkit.tag(documents, tagger), strict=True)
        ]
        for features in ("style,lemmas", "lemmas,tags"):
            measure(tagged, "author", "work", works, features=features)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (scribes, unseen, authors)}
    for name in [argument for argument in sys.argv if argument in parts] or parts:
        parts[name]()
