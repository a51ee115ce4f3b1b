"""Place and date on real charters, beside the baselines: python -m benchmarks.accuracy [PART...]"""

import sys
from functools import partial

import varkit
from benchmarks import corpora
from benchmarks.baselines import baseline_scores, scored_places, split
from varkit.classify.shifts import without_ending
from varkit.classify.targets import Targets
from varkit.learn.folds import stratified_group_folds

CUT = corpora.DATING_CLAUSE
evaluate = partial(varkit.evaluate_classifier, shifts=False)
HEADER = """| Corpus | Method | Place right | FRF | Date error | Interval holds | Calibration error | Refused |
|---|---|---|---|---|---|---|---|"""


def show(corpus, method, result):
    cells = [
        f"{result.value('place', 'accuracy'):.1%}",
        f"{result.value('place', 'FRF'):.3f}",
        f"{result.value('date', 'mean error in years'):.1f}",
        f"{result.value('date', 'interval coverage'):.1%}",
        f"{result.value('place', 'calibration error'):.3f}",
        f"{result.value('texts', 'refused'):.1%}",
    ]
    print(f"| {corpus} | {method} | {' | '.join(cells)} |", flush=True)


def show_baseline(corpus, splits, places):
    accuracy, frf, error = baseline_scores(splits, places)
    print(f"| {corpus} | strong baseline | {accuracy:.1%} | {frf:.3f} | {error:.1f} | | | |", flush=True)


def compare(name, documents, folds, cut, settings):
    for options in settings:
        result = evaluate(documents, folds=folds, cut=cut, **options)
        flags = " ".join(f"`--{key.replace('_', '-')} {value}`" for key, value in options.items())
        show(name, flags or "**default**", result)
    fold = stratified_group_folds(range(len(documents)), folds, Targets.of(documents).strata())  # the same folds
    splits = [(train, [without_ending(d, cut) for d in test]) for train, test in split(documents, fold)]
    show_baseline(name, splits, scored_places(documents))


def ren():
    features = [{"prior": "corpus"}, {"reject_unseen": 0}, {"features": "spelling"}, {"features": "rules"}]
    methods = [{"method": name} for name in ("nearest", "profiling", "vote", "bayes", "tree", "svm")]
    compare("ReN", corpora.ren(), 10, CUT, [{}, *features, *methods])


def flanders():
    compare(
        "Flanders",
        corpora.flanders(),
        10,
        CUT,
        [{}, {"prior": "corpus"}, {"features": "spelling"}, {"method": "nearest"}],
    )


def norway():
    train, dev = corpora.norway(), corpora.norway("dev")
    model = varkit.train_classifier(train)
    show("Norway, dev", "**default**", evaluate(dev, model))
    show("Norway, dev", "`--prior corpus`", evaluate(dev, model, prior="corpus"))
    show("Norway, dev", "`--method nearest`", evaluate(dev, varkit.train_classifier(train, method="nearest")))
    show_baseline("Norway, dev", [(train, dev)], scored_places(train))
    compare("Norway, folds", train, 5, 0, [{}])


def unseen():
    charters = corpora.ren()
    for features in ("default", "spelling"):
        result = evaluate(charters, labels="place", features=features, group_by="place", folds=15, cut=CUT)
        print(f"\nEach ReN town left out in turn, with the features {features}:")
        for measure in result.measures["place"]:
            baseline = f" (baseline {measure.baseline:.0f})" if measure.baseline else ""
            print(f"- {measure.name}: {measure.value:.3f}{baseline}")
    model = varkit.load_classifier("low-german-charters")
    for name, foreign in (
        ("Norwegian", corpora.norway() + corpora.norway("dev")),
        ("Flemish", corpora.flanders()),
    ):
        print(f"- {name} charters refused: {sum(not v.in_domain for v in model.classify(foreign))} of {len(foreign)}")


def gap():
    charters = corpora.ren()
    middle = [document for document in charters if 1420 < document.date.year < 1480]
    model = varkit.train_classifier([document for document in charters if document not in middle], labels="date")
    result = evaluate(middle, model, cut=CUT)
    print(f"\nThe {len(middle)} ReN charters of 1421-1479, by a model that has none from those years:")
    print("\n".join(f"- {measure.name}: {measure.value:.3f}" for measure in result.measures["date"]))


def tagged():
    """The taggers have seen none of the charters."""
    for name, charters, lessons in (
        ("ReN", corpora.ren(), "ren-texts.train.conllu"),
        ("Flanders", corpora.flanders(), "gysseling-ambtelijk.train.tsv"),
    ):
        tagger = varkit.train_tagger(corpora.DATA / "tagging" / lessons)
        for features in ("rules", "default,rules", "default,lemmas"):
            result = evaluate(charters, cut=CUT, features=features, tagger=tagger)
            show(name, f"`--features {features} --tagger`", result)


def meld():
    result = evaluate(corpora.read("charters/meld.jsonl"), labels="place")
    print(f"\nMELD: {result.method}")
    print("\n".join(f"- {m.name}: {m.value:.3f} (baseline {m.baseline})" for m in result.measures["place"]))


PARTS = {part.__name__: part for part in (ren, flanders, meld, norway, unseen, gap, tagged)}

if __name__ == "__main__":
    print(HEADER)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
