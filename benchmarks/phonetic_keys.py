"""Which phonetic key serves best: python -m benchmarks.phonetic_keys

Only the training sets are used: the first words to learn from, and the next ones to score on.
"""

from collections import Counter

import numpy as np

import varkit
from benchmarks import corpora
from benchmarks.normalising import row, word_pairs
from varkit.engine.matching.phonetic import PHONETIC_KEYS, phonetic_codes
from varkit.models.normaliser_training import read_lexicon

TRAINING_WORDS, SCORED_WORDS = 10_000, 20_000


def recall_and_candidates(pairs, words, key):
    """The share of the changed forms that have their modern word's code, and the mean number of words with theirs."""
    sizes = Counter(phonetic_codes(words, key))
    old, new = (np.array(phonetic_codes(side, key)) for side in zip(*pairs, strict=True))
    return (old == new).mean(), np.mean([sizes[code] for code in old])


def main():
    row("Set", "Key", "Recall", "Candidates", "Accuracy", "On unseen forms")
    figures = {key: [] for key in PHONETIC_KEYS}
    for name, (stem, language, _) in corpora.NORMALISING.items():
        train, rest = corpora.divided(corpora.pairs(f"{stem}.train"), TRAINING_WORDS)
        test, lexicon = corpora.divided(rest, SCORED_WORDS)[0], read_lexicon(corpora.word_list(language)).counts
        changed = sorted({(form, norm) for form, norm in word_pairs(test) if form != norm})
        for key, own in figures.items():
            model = varkit.train_normaliser(train, lexicon=lexicon, phonetic=key)
            result = varkit.evaluate_normaliser(test, model)
            recall, candidates = recall_and_candidates(changed, model.trained.vocabulary.index.words, key)
            own.append((recall, candidates, result.value("accuracy"), result.value("accuracy on unseen forms")))
            row(name, key, recall, f"{candidates:.1f}", *own[-1][2:])
    for key, own in figures.items():
        recall, candidates, *accuracies = np.mean(own, axis=0)
        row("Mean", key, recall, f"{candidates:.1f}", *accuracies)


if __name__ == "__main__":
    main()
