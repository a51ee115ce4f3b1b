"""Adapting a tagger to a user's corrections, without the corpus that it was trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Word
from varkit.progress import working
from varkit.tagger.capitals import Capitals
from varkit.tagger.expansion import Expansion
from varkit.tagger.folds import Fold
from varkit.tagger.lexicon import Entry
from varkit.tagger.model import TrainedTagger
from varkit.tagger.neighbourhoods import Neighbourhoods
from varkit.tagger.network_training import LENGTH, SEQUENCES, Examples, Trainer
from varkit.tagger.proposer import Sources

WEIGHT = 5  # of a corrected word, against one of the corpus
OVERRULING = 20
EPOCHS, MAX_STEPS, RATE = 8, 800, 0.25


def adapted(base: TrainedTagger, texts: Sequence[Sequence[Word]]) -> TrainedTagger:
    corrections, old = Fold(list(texts)), base.proposer
    with working("Adding to the lexicon"):
        counts = _merged(old.lexicon.counts(), corrections.entries)
        sources = Sources.fit(counts, old.lexicon.tags, Expansion.of(counts), old.sources.lemmas.speller.costs)
        new = replace(old, sources=sources)
        # Read with the old lexicon, the text shows what its unknown words are like; with the new, what was corrected.
        proposals = [proposer.propose(corrections.forms[0]) for proposer in (old, new)]
        trainer = Trainer(Examples.of([corrections] * 2, proposals, new.lexicon.tags), base.network)
    words = 2 * len(corrections.words)
    steps = min(MAX_STEPS, EPOCHS * words // (LENGTH * SEQUENCES) + 1)
    trainer.run(words, np.linspace(RATE, 0.02, steps + 1)[1:], "Adapting the network")
    added = Neighbourhoods.of(texts).counts
    counted = Neighbourhoods(base.neighbourhoods.counts.plus(added.times(WEIGHT)))
    capitals = Capitals.of(new.lexicon)
    return replace(base, proposer=new, network=trainer.network(), neighbourhoods=counted, capitals=capitals)


def _merged(old: Counter[Entry], corrections: Counter[Entry]) -> Counter[Entry]:
    """Where none of the user's readings of a form is the corpus's, hers outweigh those however common they were."""
    totals: Counter[str] = Counter()
    own_totals: Counter[str] = Counter()
    for counts, sums in ((old, totals), (corrections, own_totals)):
        for entry, count in counts.items():
            sums[entry.form] += count
    agreed = {entry.form for entry in corrections if entry in old}
    merged = old.copy()
    for entry, count in corrections.items():
        overrules = entry.form not in agreed and not entry.is_part
        share = count / own_totals[entry.form]
        merged[entry] += max(WEIGHT * count, round(OVERRULING * share * totals[entry.form]) if overrules else 0)
    return merged
