"""Training the default tagger, and fine-tuning it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from varkit.arrays import starts_of
from varkit.corpus.document import Word
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.key_index import KeyRules
from varkit.learn.ranker import Ranker
from varkit.progress import tracked, working
from varkit.tagger import combination, linking
from varkit.tagger.candidates.lexicon import ExpandedLexicon, Lexicon, LexiconEntry
from varkit.tagger.candidates.proposer import CandidateSources, Proposer, spelled_pairs
from varkit.tagger.context.ngrams import ContextNGrams
from varkit.tagger.context.training import LENGTH, SEQUENCES, ContextExamples, ContextTrainer
from varkit.tagger.folds import TaggerFold, fit_rankers, in_folds
from varkit.tagger.model import TrainedTagger, Truecaser
from varkit.tagger.neural.model import NeuralTagger

EPOCHS, EPOCHS_OF_A_LARGE_CORPUS, USUAL_STEPS = 14, 5, 1300
HELD_OUT_FOR = 0.75  # of the steps
HIDDEN, COMBINER_STEPS, LINKER_STEPS = 24, 2000, 700
CORRECTION_WEIGHT = 5  # of a corrected word, against one of the corpus
OVERRULING_WEIGHT, USUAL_SHARE, FEW_READINGS = 20, 0.2, 3
TUNING_EPOCHS, MAX_TUNING_STEPS, TUNING_RATE = 8, 800, 0.25


def train(
    texts: Sequence[Sequence[Word]], key_rules: KeyRules, neural_size: str | None
) -> tuple[TrainedTagger, TrainedTagger, TaggerFold]:
    """The tagger, a trial tagger, and the last fold, which that has not seen. The ranker that combines and calibrates
    the models is fitted on the trial's reading of it. The network then finishes on everything."""
    folds = list(map(TaggerFold, in_folds([word for text in texts for word in text])))
    counts: Counter[LexiconEntry] = sum((fold.entries for fold in folds), Counter())
    with working("Learning how spellings vary"):
        lexicon, expansion = Lexicon.of(counts, key_rules), ExpandedLexicon(counts)
        costs, truecaser = EditCosts.fit(*spelled_pairs(lexicon)), Truecaser.of(lexicon)
    sources, found = [], []
    for fold in tracked(folds, "Trying the lexicon on unseen text"):
        own = CandidateSources.fit(
            Lexicon.of(counts - fold.entries or counts, key_rules, lexicon.tags), expansion, costs
        )
        found.append(own.lemmas.propose_batches(fold.forms[0]))
        sources.append(replace(own, lemmas=own.lemmas.without_caches()))
    with working("Weighing the candidates"):
        rankers = fit_rankers(folds, sources, found)
        proposers = [Proposer(own, *rankers) for own in sources]
        proposals = [p.with_tags(fold.forms[0], own) for p, fold, own in zip(proposers, folds, found, strict=True)]
        trainer = ContextTrainer(ContextExamples(folds, proposals, lexicon))
    *others, held_out = folds
    trial_proposer, seen = proposers[-1], [text for fold in others or folds for text in fold.texts]
    del own, sources, found, proposers, proposals
    neural = NeuralTagger.fit(seen, neural_size) if neural_size else None
    words = sum(map(len, texts))
    batches = words / (LENGTH * SEQUENCES)
    steps = round(min(EPOCHS * batches + 24, max(USUAL_STEPS, EPOCHS_OF_A_LARGE_CORPUS * batches)))
    early, late = np.split(np.linspace(1, 0.02, steps), [round(HELD_OUT_FOR * steps)])
    trainer.run(sum(map(len, seen)), early, "Training the network")
    with working("Combining the models"):
        combiner = Ranker.starting_from(combination.STARTING_WEIGHTS.values(), combination.OFFSET, HIDDEN)
        trial = TrainedTagger(
            trial_proposer, trainer.network(), ContextNGrams.of(seen), truecaser, combiner, None, neural
        )
        trial = _fit_combination(trial, held_out, has_parts=any(fold.groups for fold in folds))
    trainer.run(words, late, "Finishing the network")
    proposer = Proposer(CandidateSources.fit(lexicon, expansion, costs), *rankers)
    tagger = replace(trial, proposer=proposer, network=trainer.network(), ngrams=ContextNGrams.of(texts))
    return tagger, trial, held_out


def _fit_combination(trial: TrainedTagger, fold: TaggerFold, *, has_parts: bool) -> TrainedTagger:
    encoded = trial.encode([[word.form for word in text] for text in fold.texts])
    tags, lemmas = [word.tag for word in fold.words], [word.lemma for word in fold.words]
    rows, readings, _ = encoded.scored
    right = encoded.are_right(rows, readings, tags, lemmas)
    combiner = trial.combiner.fitted(trial.features(encoded), rows, right, np.ones(len(tags)), COMBINER_STEPS)
    linker = Ranker.starting_from(linking.STARTING_WEIGHTS.values(), linking.OFFSET, HIDDEN) if has_parts else None
    if linker and (links := linking.proposed_links(encoded)):
        owners, words = links.members()
        right = np.minimum.reduceat(encoded.are_right(words, links.readings[owners], tags, lemmas), starts_of(owners))
        linker = linker.fitted(links.features, links.rows, right, np.ones(len(links.groups)), LINKER_STEPS)
    return trial.with_rankers(combiner, linker)


def adapt(base: TrainedTagger, texts: Sequence[Sequence[Word]]) -> TrainedTagger:
    """Fine-tuning on a user's corrections, without the corpus that `base` was trained on."""
    corrections, old = TaggerFold(list(texts)), base.proposer
    with working("Adding to the lexicon"):
        counts = _merge_counts(old.lexicon.counts(), corrections.entries)
        lexicon, costs = Lexicon.of(counts, old.lexicon.key_rules, old.lexicon.tags), old.sources.lemmas.speller.costs
        sources = CandidateSources.fit(lexicon, ExpandedLexicon(counts), costs)
        new = replace(old, sources=sources)
        # Read with the old lexicon, the text shows what its unknown words are like; with the new, what was corrected.
        proposals = [proposer.propose(corrections.forms[0]) for proposer in (old, new)]
        trainer = ContextTrainer(ContextExamples([corrections] * 2, proposals, lexicon), base.network)
    words = 2 * len(corrections.words)
    steps = min(MAX_TUNING_STEPS, TUNING_EPOCHS * words // (LENGTH * SEQUENCES) + 1)
    trainer.run(words, np.linspace(TUNING_RATE, 0.02, steps + 1)[1:], "Adapting the network")
    ngrams = ContextNGrams(base.ngrams.counts.plus(ContextNGrams.of(texts).counts.times(CORRECTION_WEIGHT)))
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
            merged[entry] += max(CORRECTION_WEIGHT * count, round(OVERRULING_WEIGHT * share * known.total()))
    return merged


def _by_form(counts: Counter[LexiconEntry]) -> dict[str, Counter[LexiconEntry]]:
    forms: dict[str, Counter[LexiconEntry]] = defaultdict(Counter)
    for entry, count in counts.items():
        forms[entry.form][entry] = count
    return forms
