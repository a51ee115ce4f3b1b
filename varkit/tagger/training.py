"""Training the default tagger.

The last fold is held out at first. A tagger made of the others reads it, which shows how to weigh the models and how
far to trust them. The network then finishes on everything.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from varkit.arrays import starts_of
from varkit.corpus.document import Word
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.ranker import Ranker
from varkit.progress import tracked, working
from varkit.tagger import combination
from varkit.tagger.candidates.expansion import Expansion
from varkit.tagger.candidates.lexicon import Entry, Lexicon
from varkit.tagger.candidates.proposer import Proposer, Sources, spelled_pairs
from varkit.tagger.capitals import Capitals
from varkit.tagger.context.examples import Examples
from varkit.tagger.context.neighbourhoods import Neighbourhoods
from varkit.tagger.context.training import LENGTH, SEQUENCES, Trainer
from varkit.tagger.folds import Fold, fitted_rankers, folds_of, lemmas_for, without
from varkit.tagger.model import TrainedTagger
from varkit.tagger.neural.model import NeuralTagger
from varkit.tagger.parts import linking

EPOCHS, EPOCHS_OF_A_LARGE_CORPUS, USUAL_STEPS = 14, 5, 1300
HELD_OUT_FOR = 0.75  # of the steps
HIDDEN, COMBINER_STEPS, LINKER_STEPS = 24, 2000, 700


class Trained(NamedTuple):
    """`trial` has not seen the fold `held_out`."""

    tagger: TrainedTagger
    trial: TrainedTagger
    held_out: Fold


def train(texts: Sequence[Sequence[Word]], key_rules: KeyRules, neural_size: str | None = None) -> Trained:
    folds = folds_of(texts)
    counts: Counter[Entry] = sum((fold.entries for fold in folds), Counter())
    with working("Learning how spellings vary"):
        lexicon, expansion = Lexicon.of(counts, key_rules), Expansion.of(counts)
        costs, capitals = EditCosts.fit(*spelled_pairs(lexicon)), Capitals.of(lexicon)
    sources, found = [], []
    for fold in tracked(folds, "Trying the lexicon on unseen text"):
        sources.append(Sources.fit(Lexicon.of(without(counts, fold), key_rules, lexicon.tags), expansion, costs))
        found.append(lemmas_for(fold, sources[-1]))
        sources[-1] = replace(sources[-1], lemmas=sources[-1].lemmas.lightened())
    with working("Weighing the candidates"):
        rankers = fitted_rankers(folds, sources, found)
        proposers = [Proposer(own, *rankers) for own in sources]
        proposals = [p.completed(fold.forms[0], own) for p, fold, own in zip(proposers, folds, found, strict=True)]
        trainer = Trainer(Examples.of(folds, proposals, lexicon))
    *others, held_out = folds
    trial_proposer, seen = proposers[-1], [text for fold in others or folds for text in fold.texts]
    del sources, found, proposers, proposals
    neural = NeuralTagger.fit(seen, neural_size) if neural_size else None
    words = sum(map(len, texts))
    batches = words / (LENGTH * SEQUENCES)
    steps = round(min(EPOCHS * batches + 24, max(USUAL_STEPS, EPOCHS_OF_A_LARGE_CORPUS * batches)))
    early, late = np.split(np.linspace(1, 0.02, steps), [round(HELD_OUT_FOR * steps)])
    trainer.run(sum(map(len, seen)), early, "Training the network")
    with working("Combining the models"):
        unweighed = Ranker.starting_from(combination.WEIGHTS, combination.OFFSET, HIDDEN)
        trial = TrainedTagger(
            trial_proposer, trainer.network(), Neighbourhoods.of(seen), capitals, unweighed, None, neural
        )
        trial = _weighed(trial, held_out, has_parts=any(fold.groups for fold in folds))
    trainer.run(words, late, "Finishing the network")
    proposer = Proposer(Sources.fit(lexicon, expansion, costs), *rankers)
    tagger = replace(trial, proposer=proposer, network=trainer.network(), neighbourhoods=Neighbourhoods.of(texts))
    return Trained(tagger, trial, held_out)


def _weighed(trial: TrainedTagger, fold: Fold, *, has_parts: bool) -> TrainedTagger:
    read = trial.read([[word.form for word in text] for text in fold.texts])
    tags, lemmas = [word.tag for word in fold.words], [word.lemma for word in fold.words]
    rows, readings, _ = read.scored
    right = read.are_right(rows, readings, tags, lemmas)
    combiner = trial.combiner.fitted(trial.evidence(read), rows, right, np.ones(len(tags)), COMBINER_STEPS)
    linker = Ranker.starting_from(linking.WEIGHTS, linking.OFFSET, HIDDEN) if has_parts else None
    if linker and (links := linking.proposed_links(read)):
        owners, words = links.members()
        right = np.minimum.reduceat(read.are_right(words, links.readings[owners], tags, lemmas), starts_of(owners))
        linker = linker.fitted(links.evidence, links.rows, right, np.ones(len(links.groups)), LINKER_STEPS)
    return trial.with_rankers(combiner, linker)
