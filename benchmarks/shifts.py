"""Verdicts on text unlike the training corpus: python -m benchmarks.shifts [PART...] [--seed=N]"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

import varkit
from benchmarks import corpora
from varkit.learn.folds import stratified_group_folds

SEED = next((int(argument.removeprefix("--seed=")) for argument in sys.argv if argument.startswith("--seed=")), 0)


def show(title, **shares):
    cells = (
        f"{name.replace('_', ' ')} {np.mean(values):.1%} of {len(values)}"
        for name, values in shares.items()
        if len(values)
    )
    print(f"- {title}: {', '.join(cells)}", flush=True)


def meets(verdict, document):
    """Whether the interval meets the document's date. No verdict rules nothing out."""
    first, last = verdict.date.interval or (None, None)
    return (first is None or first <= document.date.last) and (last is None or document.date.first <= last)


def show_dates(title, documents, verdicts):
    answered = [(v, d) for v, d in zip(verdicts, documents, strict=True) if v.in_domain]
    errors = [abs(v.date.year - d.date.year) for v, d in answered if v.date.year]
    show(
        f"{title}, {np.mean(errors or [np.nan]):.1f} years out",
        verdict=[v.in_domain for v in verdicts],
        year=[v.date.year is not None for v in verdicts],
        closed=[None not in v.date.interval for v, _ in answered],
        holds=[meets(v, d) for v, d in answered],
    )


def years(documents, first, last, group):
    """A model of some years: on texts from over 25 years outside them, and within them by new groups."""
    inside = [d for d in documents if first <= d.date.year <= last]
    model = varkit.train_classifier(inside, labels="date")
    print(f"{len(inside):,} texts of {first}-{last}: {model.manifest['quality']['date']}")
    earlier, later = (
        [d for d in documents if d.date.year < first - 25],
        [d for d in documents if d.date.year > last + 25],
    )
    for title, texts in (("earlier", earlier), ("later", later), ("both", earlier + later)):
        if texts:
            show_dates(title, texts, model.classify(texts))
    for field in group:
        fold, verdicts = stratified_group_folds([d.value(field) for d in inside], 4, seed=SEED + 1), {}
        for number in range(4):
            train, test = (
                [d for d, n in zip(inside, fold, strict=True) if (n == number) == held] for held in (False, True)
            )
            verdicts |= {v.id: v for v in varkit.train_classifier(train, labels="date").classify(test)}
        show_dates(f"within, by a new {field}", inside, [verdicts[d.id] for d in inside])


def letters():
    years(corpora.letters(), 1572, 1645, ["scribe", "collection"])


def periods():
    years(corpora.letters(), 1600, 1680, ["scribe"])
    years(corpora.norway(), 1370, 1470, ["id"])
    years(corpora.ren(), 1360, 1455, ["id"])


def claims(verdicts, documents):
    """How often a place is accepted or given 80%, rightly and wrongly, among the texts whose place is known."""
    counts = Counter()
    for verdict, document in zip(verdicts, documents, strict=True):
        claimed = {*verdict.place.accepted, *(r.label for r in verdict.place.ranking if r.probability >= 0.8)}
        if claimed and document.label("place_as_given"):
            counts[claimed == {document.value("place")}] += 1
    return counts


def genres(model="low-german-charters"):
    texts = corpora.read("charters/ren-other.dev.jsonl")
    verdicts = varkit.classify(texts, model)
    placed, claimed = sum(bool(d.label("place_as_given")) for d in texts), claims(verdicts, texts)
    print(
        f"ReN's other texts: of {placed} with a known place, {claimed[True]} claimed rightly, {claimed[False]} wrongly"
    )
    show("all", any_claim=[v.in_domain and bool(v.place.accepted or v.place.probability >= 0.8) for v in verdicts])
    show_dates("their half-century", texts, verdicts)
    for name in ("ridges", "anselm"):
        words = [word.norm for word in corpora.pairs(f"german-{name}.dev").words]
        modern = [" ".join(words[start : start + 200]) for start in range(0, len(words) - 200, 200)]
        show(
            f"{name} in modern German spelling",
            verdict=[v.in_domain for v in varkit.load_classifier(model).pipe(modern)],
        )


def writer_trials(words=100):
    """A quarter of the writers with ten letters are strangers in turn, beside all who have fewer."""
    texts = corpora.letters()
    sizes = Counter(d.value("scribe") for d in texts)
    prolific, own, strangers = sorted(name for name, size in sizes.items() if size >= 10), [], []
    for turn in range(4):
        known = set(prolific) - set(prolific[turn::4])
        held = [d.value("scribe") not in known or (n + SEED) % 4 == turn for n, d in enumerate(texts)]
        model = varkit.train_classifier([d for d, out in zip(texts, held, strict=True) if not out], labels="scribe")
        tests = [replace(d, text=" ".join(d.text.split()[:words])) for d, out in zip(texts, held, strict=True) if out]
        for verdict, document in zip(model.classify(tests), tests, strict=True):
            accepted = verdict.labels["scribe"].accepted
            if document.value("scribe") in known:
                own.append(document.value("scribe") in accepted)
            else:
                strangers.append(not accepted)
    return own, strangers


def writers():
    own, strangers = writer_trials()
    show("Letters of 100 words", own_writer_accepts=own, stranger_refused=strangers)


def tables():
    """What `varkit evaluate classifier` prints."""
    for name, documents, options in (
        ("ReN", corpora.ren(), {"cut": corpora.DATING_CLAUSE}),
        ("Flanders", corpora.flanders(), {"cut": corpora.DATING_CLAUSE}),
        ("Letters", corpora.letters(), {"labels": "scribe", "folds": 5}),
        ("MELD", corpora.read("charters/meld.jsonl"), {}),
        ("Martijn", corpora.read("writers/martijn-scribes.jsonl"), {"labels": "scribe", "group_by": "passage"}),
    ):
        print(name)
        for shift, measures in varkit.evaluate_classifier(documents, seed=SEED, **options).shifts.items():
            print(f"- {shift}: " + ", ".join(f"{m.name} {m.value:.3f}" for m in measures), flush=True)


PARTS = {part.__name__: part for part in (letters, periods, genres, writers, tables)}

if __name__ == "__main__":
    for name in [argument for argument in sys.argv if argument in PARTS] or PARTS:
        PARTS[name]()
