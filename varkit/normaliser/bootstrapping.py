"""Self-training: guessing training pairs from old text and a modern word list alone.

Listed forms stay. For the others, rules, keys and edit distance make the first guesses; a character model learns the
changes that recur in them, and guesses again.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from varkit.arrays import picked
from varkit.corpus.passage import Passage
from varkit.engine.matching.candidates import CandidateSearch, untrained_ranker
from varkit.engine.matching.character_model import learn_alignments
from varkit.engine.matching.matcher import TrainedMatcher, is_matchable
from varkit.engine.matching.phonetic import PhoneticSearch
from varkit.engine.matching.vocabulary import ModernVocabulary
from varkit.engine.variants.rules import Rule
from varkit.errors import InputError
from varkit.normaliser.examples import TrainingWords
from varkit.progress import tracked

ROUNDS = 3
MAX_FORMS = 12_000  # the commonest unlisted ones
SURE = 0.6


def guess_examples(passage: Passage, vocabulary: ModernVocabulary, rules: Sequence[Rule]) -> TrainingWords:
    listed = vocabulary.index.numbers
    counts = Counter(form for form in passage.forms if is_matchable(form) and not any(map(str.isdigit, form)))
    staying = {(form, form): count for form, count in sorted(counts.items()) if form in listed}
    if not staying:
        raise InputError("No word of the texts is in the word list. Check that the two are in one language.")
    unlisted = [form for form, _ in counts.most_common() if form not in listed][:MAX_FORMS]
    taught = list(staying) + _by_rule_or_key(unlisted, vocabulary, rules)
    guesses: dict[str, str] = {}
    for _ in tracked(range(ROUNDS), "Guessing the modern words"):
        search = CandidateSearch.fit(staying, vocabulary, rules, *learn_alignments(taught))
        ranked = dict(zip(unlisted, TrainedMatcher(search, untrained_ranker()).rank(unlisted, 1), strict=True))
        guesses = {form: best[0][0] for form, best in ranked.items() if best}
        sure = [(form, word) for form, word in guesses.items() if word in listed and ranked[form][0][1] > SURE]
        taught = [*staying, *sure]
    norms = [form if form in listed else guesses.get(form, "") for form in passage.folded]
    usable = np.array([is_matchable(form) and bool(norm) for form, norm in zip(passage.folded, norms, strict=True)])
    return TrainingWords(passage, norms, norms, passage.ids, usable[passage.ids])


def _by_rule_or_key(forms: list[str], vocabulary: ModernVocabulary, rules: Sequence[Rule]) -> list[tuple[str, str]]:
    index, phonetic = vocabulary.index, vocabulary.phonetic
    buckets = phonetic.buckets_of(forms)
    rows, words = PhoneticSearch(phonetic, index, -vocabulary.commonness.astype(float)).nearest(forms, buckets)
    same_key = phonetic.buckets[1, words] == buckets[1, rows]
    by_key = dict(zip(picked(forms, rows[same_key]), picked(index.words, words[same_key]), strict=True))
    return list((by_key | vocabulary.respelled(forms, rules)).items())
