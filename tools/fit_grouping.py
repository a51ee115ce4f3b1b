"""Writes varkit/engine/variants/grouping_weights.json: python -m tools.fit_grouping

None of these corpora is one that benchmarks/grouping.py scores on.
"""

import json
from collections import Counter, defaultdict

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.corpora import read
from varkit.corpus.stream import WordStream
from varkit.engine.variants.grouping import WEIGHTS_FILE, candidate_pairs, pair_features
from varkit.engine.variants.lists import lemmatised_words

CORPORA = ["ren-texts.train.conllu", "gysseling-ambtelijk.train.tsv", "letters-as-loot.train.tsv"]


def commonest_lemmas(documents):
    lemmas = defaultdict(Counter)
    for word, count in lemmatised_words(documents).items():
        lemmas[word.form][word.lemma] += count
    return {form: counts.most_common(1)[0][0] for form, counts in lemmas.items()}


def main():
    rows, answers, weights = [], [], []
    for name in CORPORA:
        documents = read(f"tagging/{name}")
        stream, lemma = WordStream.of(documents), commonest_lemmas(documents)
        counts = np.bincount(stream.ids)
        pairs = candidate_pairs(stream.types, [n for n in np.argsort(-counts, kind="stable") if counts[n] > 1])
        features = pair_features(stream, pairs)
        gold = np.array([lemma.get(form, "") for form in stream.types])[pairs]
        judged = (gold != "").all(axis=1)
        rows.append(np.column_stack(list(features.values()))[judged])
        answers.append((gold[:, 0] == gold[:, 1])[judged])
        weights.append(np.full(judged.sum(), 10_000 / judged.sum()))  # each corpus counts alike
    fitted = LogisticRegression(fit_intercept=False, max_iter=2000)
    fitted.fit(np.vstack(rows), np.concatenate(answers), np.concatenate(weights))
    table = dict(zip(features, fitted.coef_[0].round(2).tolist(), strict=True))
    content = {"written by": "python -m tools.fit_grouping", "weights": table}
    WEIGHTS_FILE.write_text(json.dumps(content, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
