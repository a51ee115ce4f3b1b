"""Whether damping the rules of rare homographs pays, on the ReN charters that have tags."""

from dataclasses import replace

import numpy as np

import varkit
from benchmarks.baselines import split
from benchmarks.corpora import DATING_CLAUSE, read
from varkit.classify.evaluation.cross_validation import without_ending
from varkit.learn.folds import stratified_group_folds


def accuracy(charters, method, damped, seed):
    places = np.array([charter.label("place") for charter in charters])
    fold, right = stratified_group_folds(range(len(charters)), 10, seed=seed), 0
    for number, (train, held) in enumerate(split(charters, fold)):
        test = [replace(without_ending(charter, DATING_CLAUSE), words=()) for charter in held]
        features = varkit.Features("rules", "tf-idf" if method == "ridge" else "thesis", damped=damped)
        verifier = varkit.Verifier(method).fit(features.fit_transform(train), places[fold != number])
        right += (verifier.predict(features.transform(test)) == places[fold == number]).sum()
    return right / len(charters)


if __name__ == "__main__":
    tagged = read("charters/ren-tagged.conllu")
    print("| Method | Undamped | Damped |\n|---|---|---|")
    for name in ("nearest", "ridge"):
        means = (np.mean([accuracy(tagged, name, damped, seed) for seed in range(3)]) for damped in (False, True))
        print(f"| {name} | {' | '.join(f'{mean:.1%}' for mean in means)} |")
