"""Fine-tuning a tagger on a user's corrections, without the corpus that it was trained on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varkit.corpus.document import Word
from varkit.progress import working
from varkit.tagger.candidates.expansion import ExpandedLexicon
from varkit.tagger.candidates.lexicon import Lexicon, LexiconEntry
from varkit.tagger.candidates.proposer import CandidateSources
from varkit.tagger.context.examples import ContextExamples
from varkit.tagger.context.ngrams import ContextNGrams
from varkit.tagger.context.training import LENGTH, SEQUENCES, ContextTrainer
from varkit.tagger.folds import TaggerFold
from varkit.tagger.model import TrainedTagger
from varkit.tagger.truecasing import Truecaser

WEIGHT = 5  # of a corrected word, against one of the corpus
OVERRULING_WEIGHT, USUAL_SHARE, FEW_READINGS = 20, 0.2, 3
EPOCHS, MAX_STEPS, RATE = 8, 800, 0.25


def adapt(base: TrainedTagger, texts: Sequence[Sequence[Word]]) -> TrainedTagger:
    corrections, old = TaggerFold(list(texts)), base.proposer
    with working("Adding to the lexicon"):
        counts = _merge_counts(old.lexicon.counts(), corrections.entries)
        lexicon, costs = Lexicon.of(counts, old.lexicon.key_rules, old.lexicon.tags), old.sources.lemmas.speller.costs
        sources = CandidateSources.fit(lexicon, ExpandedLexicon.of(counts), costs)
        new = replace(old, sources=sources)
        # Read with the old lexicon, the text shows what its unknown words are like; with the new, what was corrected.
        proposals = [proposer.propose(corrections.forms[0]) for proposer in (old, new)]
        trainer = ContextTrainer(ContextExamples.of([corrections] * 2, proposals, lexicon), base.network)
    words = 2 * len(corrections.words)
    steps = min(MAX_STEPS, EPOCHS * words // (LENGTH * SEQUENCES) + 1)
    trainer.run(words, np.linspace(RATE, 0.02, steps + 1)[1:], "Adapting the network")
    ngrams = ContextNGrams(base.ngrams.counts.plus(ContextNGrams.of(texts).counts.times(WEIGHT)))
    return replace(base, proposer=new, network=trainer.network(), ngrams=ngrams, truecaser=Truecaser.of(lexicon))


def _merge_counts(old: Counter[LexiconEntry], corrections: Counter[LexiconEntry]) -> Counter[LexiconEntry]:
    """Where a user never gives a form its usual lemma, or any reading that it had, hers outweigh the corpus's.

    One token says too little about a form with many readings, such as *dat*, to do that.
    """
    readings, own = _by_form(old), _by_form(corrections)
    merged = old.copy()
    for form, given in own.items():
        known = readings.get(form, Counter())
        usual = {entry.lemma for entry, count in known.items() if count >= USUAL_SHARE * known.total()}
        differs = not given.keys() & known.keys() or (bool(usual) and usual.isdisjoint(e.lemma for e in given))
        overrules = differs and (given.total() > 1 or len(known) <= FEW_READINGS)
        for entry, count in given.items():
            share = count / given.total() * (overrules and not entry.is_part)
            merged[entry] += max(WEIGHT * count, round(OVERRULING_WEIGHT * share * known.total()))
    return merged


def _by_form(counts: Counter[LexiconEntry]) -> dict[str, Counter[LexiconEntry]]:
    forms: dict[str, Counter[LexiconEntry]] = defaultdict(Counter)
    for entry, count in counts.items():
        forms[entry.form][entry] = count
    return forms
