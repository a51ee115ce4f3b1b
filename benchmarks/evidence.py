"""How well spelling follows the ground: python -m benchmarks.evidence"""

import numpy as np

import varkit
from benchmarks import corpora
from varkit.corpus.stream import WordStream
from varkit.dialects.distances import mantel
from varkit.engine import choices
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.learn.matrices import one_hot_labels


def thesis_distances(documents, places):
    """Euclidean, between the sets of rules that each place ever uses (Van Uytvanck 2007, 5.3.1)."""
    stream = WordStream.of(documents)
    rules = choices.rules(stream, CorpusRules(stream, by_lemma=False))[1].only_marked()
    members = one_hot_labels([d.label("place") for d in documents], places)[1]
    used = (members.T @ stream.counts @ rules.written).sign().toarray()
    return np.linalg.norm(used[:, None] - used, axis=-1)


def correlations():
    for name, documents, least in (("ReN", corpora.ren(), 5), ("Norway", corpora.norway(), 10)):
        found = varkit.dialects(documents, min_documents=least)
        places = [place.name for place in found.places]
        print(name, found.correlation)
        print("  the thesis's profiles:", mantel(thesis_distances(documents, places), found.kilometres, places))


if __name__ == "__main__":
    correlations()
