"""How much of a word a search finds: python -m benchmarks.searching [--tune] [--tagger FILE]

The tagged ReN charters are dealt into four parts. Two train a tagger, with ReN's other texts; settings were chosen on
the third (--tune); results are from the fourth. --tagger keeps that tagger in FILE, since it takes minutes to train.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

import varkit
from benchmarks import corpora
from varkit.api.searching import DEFAULT_THRESHOLD
from varkit.corpus.tokens import fold, is_word
from varkit.engine.variants.keys import without_accents
from varkit.search.finders import finder_for
from varkit.search.index import SearchIndex
from varkit.search.query import search_for

MIN_TOKENS = 5
FUZZY_CUTOFF = 80
SAMPLE = 150  # headwords, where not all are asked for


def parts(tuning=False):
    """The charters to learn from, and those to score on."""
    charters = corpora.read("charters/ren-tagged.conllu")
    return [d for n, d in enumerate(charters) if n % 4 < 2], charters[2 if tuning else 3 :: 4]


def gold_of(documents, index, headword=lambda word: word.lemma):
    """For each headword, the start, end and form of its tokens."""
    tokens = defaultdict(list)
    for document, offset in zip(documents, index.offsets.tolist(), strict=False):
        for word, span in zip(document.words, document.word_spans(), strict=True):
            if span and is_word(word.form) and is_word(headword(word)):
                tokens[fold(headword(word))].append((offset + span[0], offset + span[1], word.form))
    return tokens


def sampled(gold, counts):
    """Some of the headwords whose number of tokens is among `counts`."""
    words = [word for word, own in gold.items() if len(own) in counts]
    return {word: gold[word] for word in random.Random(0).sample(words, min(SAMPLE, len(words)))}


def queries_of(gold, by_spelling, least=MIN_TOKENS):
    """The headword, or the spelling of one of its tokens, drawn at random."""
    rng = random.Random(0)
    return {word: rng.choice(own)[2] if by_spelling else word for word, own in gold.items() if len(own) >= least}


def right_hits(tokens, starts, ends):
    """The tokens that some hit overlaps. A second hit on one is a wrong hit."""
    first, last = np.array([token[:2] for token in tokens]).T
    nearest = np.searchsorted(last, starts, side="right").clip(max=len(tokens) - 1)
    return len(set(nearest[(first[nearest] < ends) & (last[nearest] > starts)].tolist()))


def scores(find, gold, queries):
    """Recall and precision over all tokens, and as means over headwords. One without hits has no precision."""
    rows = [
        (right_hits(gold[word], *found), len(gold[word]), len(found[0]))
        for word in queries
        for found in [find(queries[word])]
    ]
    right, tokens, hits = np.array(rows).T
    return (
        right.sum() / tokens.sum(),
        right.sum() / hits.sum(),
        (right / tokens).mean(),
        (right[hits > 0] / hits[hits > 0]).mean(),
    )


def searcher(index, model=None, until=None, **options):
    """Like `varkit.search`, but the corpus is prepared only once. Hits from `until` on are not scored."""
    finder = finder_for(index, model, **options)

    @cache
    def find(query):
        found = search_for(query, index, finder)[1]
        return found.select((found.probabilities.round(3) >= DEFAULT_THRESHOLD) & (found.starts < (until or np.inf)))[
            :2
        ]

    return find


def baseline(index, cutoff):
    """Tokens whose letters, without case and accents, are at least so like the query's."""
    plain = without_accents(index.forms)

    def find(query):
        (word,) = without_accents([fold(query).split(",")[0].replace("(", "").replace(")", "")])
        similarity = process.cdist([word], plain, scorer=fuzz.ratio)[0]
        tokens = index.tokens_of(np.flatnonzero(similarity >= cutoff))
        return index.starts[tokens], index.ends[tokens]

    return find


def report(name, find, gold, least=MIN_TOKENS):
    cells = [scores(find, gold, queries_of(gold, by_spelling, least)) for by_spelling in (False, True)]
    pairs = [f"{100 * own[n]:.1f}, {100 * own[n + 1]:.1f}" for own in cells for n in (0, 2)]
    print(f"| {name} | {' | '.join(pairs)} |", flush=True)


def heading(name, gold):
    asked = queries_of(gold, False)
    print(f"\n{name}: {len(asked)} headwords with {sum(len(gold[word]) for word in asked):,} tokens. Recall, precision")
    print("| Search | By headword: tokens | mean | By one spelling: tokens | mean |")


def charters(tagger, tuning):
    learned, scored = parts(tuning)
    bare = [replace(document, words=()) for document in scored]
    index = SearchIndex(bare)
    gold = gold_of(scored, index)
    heading("ReN charters", gold)
    report("Tagger", searcher(index, tagger), gold)
    report(f"Tagger, {SAMPLE} rarer lemmas", searcher(index, tagger), sampled(gold, range(MIN_TOKENS)), least=1)
    whole = SearchIndex([tagged.document() for tagged in varkit.tag(bare, tagger)])
    report("`varkit tag` on everything, then its lemmas", searcher(whole), gold)
    report("No model, beside tagged charters", searcher(SearchIndex(bare + learned), until=index.offsets[-1]), gold)
    report("No model, no lemmas", searcher(index), gold)
    report("Exact match", baseline(index, 100), gold)
    report(f"rapidfuzz, ratio {FUZZY_CUTOFF}", baseline(index, FUZZY_CUTOFF), gold)


def modern_words():
    poems = [corpora.pairs("english-pulter.dev")]
    index = SearchIndex([replace(poems[0], words=())])
    gold = sampled(gold_of(poems, index, lambda word: word.norm), range(MIN_TOKENS, len(index)))
    heading("Pulter's poems", gold)
    report("Normaliser", searcher(index, "early-modern-english"), gold)
    report("No model", searcher(index), gold)
    report("Exact match", baseline(index, 100), gold)
    report(f"rapidfuzz, ratio {FUZZY_CUTOFF}", baseline(index, FUZZY_CUTOFF), gold)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--tagger", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = options.tagger or Path(folder, "tagger.varkit")
        if not path.exists():
            varkit.train_tagger(corpora.read("tagging/ren-texts.train.conllu") + parts()[0], path)
        charters(varkit.load_tagger(path), options.tune)
        modern_words()


if __name__ == "__main__":
    main()
