"""Adapting a tagger to a user's corrections, without the corpus that it was trained on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Word
from varkit.progress import working
from varkit.tagger.candidates.expansion import Expansion
from varkit.tagger.candidates.lexicon import Entry, Lexicon
from varkit.tagger.candidates.proposer import Sources
from varkit.tagger.capitals import Capitals
from varkit.tagger.context.examples import Examples
from varkit.tagger.context.neighbourhoods import Neighbourhoods
from varkit.tagger.context.training import LENGTH, SEQUENCES, Trainer
from varkit.tagger.folds import Fold
from varkit.tagger.model import TrainedTagger

WEIGHT = 5  # of a corrected word, against one of the corpus
OVERRULING, USUAL, FEW_READINGS = 20, 0.2, 3
EPOCHS, MAX_STEPS, RATE = 8, 800, 0.25


def adapted(base: TrainedTagger, texts: Sequence[Sequence[Word]]) -> TrainedTagger:
    corrections, old = Fold(list(texts)), base.proposer
    with working("Adding to the lexicon"):
        counts = _merged(old.lexicon.counts(), corrections.entries)
        lexicon, costs = Lexicon.of(counts, old.lexicon.key_rules, old.lexicon.tags), old.sources.lemmas.speller.costs
        sources = Sources.fit(lexicon, Expansion.of(counts), costs)
        new = replace(old, sources=sources)
        # Read with the old lexicon, the text shows what its unknown words are like; with the new, what was corrected.
        proposals = [proposer.propose(corrections.forms[0]) for proposer in (old, new)]
        trainer = Trainer(Examples.of([corrections] * 2, proposals, lexicon), base.network)
    words = 2 * len(corrections.words)
    steps = min(MAX_STEPS, EPOCHS * words // (LENGTH * SEQUENCES) + 1)
    trainer.run(words, np.linspace(RATE, 0.02, steps + 1)[1:], "Adapting the network")
    added = Neighbourhoods.of(texts).counts
    counted = Neighbourhoods(base.neighbourhoods.counts.plus(added.times(WEIGHT)))
    capitals = Capitals.of(new.lexicon)
    return replace(base, proposer=new, network=trainer.network(), neighbourhoods=counted, capitals=capitals)


def _merged(old: Counter[Entry], corrections: Counter[Entry]) -> Counter[Entry]:
    """Where a user never gives a form its usual lemma, or any reading that it had, hers outweigh the corpus's.

    One token says too little about a form with many readings, such as *dat*, to do that.
    """
    readings, own = _by_form(old), _by_form(corrections)
    merged = old.copy()
    for form, given in own.items():
        known = readings.get(form, Counter())
        usual = {entry.lemma for entry, count in known.items() if count >= USUAL * known.total()}
        differs = not given.keys() & known.keys() or (bool(usual) and usual.isdisjoint(e.lemma for e in given))
        overrules = differs and (given.total() > 1 or len(known) <= FEW_READINGS)
        for entry, count in given.items():
            share = count / given.total() * (overrules and not entry.is_part)
            merged[entry] += max(WEIGHT * count, round(OVERRULING * share * known.total()))
    return merged


def _by_form(counts: Counter[Entry]) -> dict[str, Counter[Entry]]:
    forms: dict[str, Counter[Entry]] = defaultdict(Counter)
    for entry, count in counts.items():
        forms[entry.form][entry] = count
    return forms
