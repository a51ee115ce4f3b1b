"""Training normalisers."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from varkit.corpus.document import Document, Word
from varkit.corpus.passage import Passage
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold, is_word
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.phonetic import VARD_SOUNDEX
from varkit.engine.matching.vocabulary import ModernVocabulary
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule, read_rules
from varkit.errors import InputError, counted, some
from varkit.formats.arguments import as_corpus
from varkit.formats.input_file import PAIRED
from varkit.formats.reading import Corpus
from varkit.formats.word_lists import find_list, read_variants, read_words
from varkit.models.normaliser import KIND, NormaliserModel, pairs_of
from varkit.normaliser.adaptation import adapt
from varkit.normaliser.bootstrapping import guess_examples
from varkit.normaliser.conventions import extend_conventions
from varkit.normaliser.examples import TrainingWords
from varkit.normaliser.model import TrainedNormaliser
from varkit.normaliser.options import Rules, rules_of
from varkit.normaliser.parallel_text import align_and_report, parallel_lines
from varkit.normaliser.training import Resources, train
from varkit.progress import notes, working
from varkit.storage.files import PathLike

Lexicon = PathLike | Iterable[PathLike] | Mapping[str, float]
DEFAULT_RULES = "replacements"


class WordList(NamedTuple):
    """All folded. Words that are listed with a capital are `capitalised`, and if only so, `names`."""

    counts: dict[str, float]
    capitalised: set[str]
    names: set[str]


def trained_normaliser(
    documents: Sequence[Document],
    start: NormaliserModel | None = None,
    lexicon: Lexicon = (),
    variants: PathLike | None = None,
    rules: Rules = (),
    archaic: PathLike | None = None,
    foreign: PathLike | None = None,
    capitals: str | None = None,
    phonetic: str | None = None,
    general: bool = False,
) -> NormaliserModel:
    """A new model, or `start` adapted. `general` is for the packaged models: see `train`."""
    words, extra = read_lexicon(lexicon), pairs_of(read_variants(find_list(variants)) if variants else ())
    letter_rules, word_rules = rules_of(rules)
    successors = {row.form: row.word for row in read_variants(find_list(archaic))} if archaic else {}
    foreign_words = sorted({fold(word) for word in read_words(find_list(foreign))}) if foreign else []
    if start:
        examples, quality, source = gold_examples(documents), dict[str, float](), "corrections"
        base = replace(start.trained, matcher=start.trained.matcher.with_phonetic_key(phonetic))
        trained = _adapt_and_report(base, examples, extra, words, letter_rules, foreign_words)
    else:
        with working("Indexing the word list"):
            vocabulary = ModernVocabulary.of(words.counts, phonetic or VARD_SOUNDEX)
        resources = Resources(vocabulary, letter_rules or read_rules(DEFAULT_RULES), extra, foreign_words, words.names)
        examples, source = _examples(documents, resources)
        trained, quality = train(examples, resources, general=general)
        quality = quality if source == "pairs" else {}  # guesses cannot be scored against themselves
    old = trained.conventions
    capitals, names = capitals or old.capitals, words.capitalised - (set() if start else words.names)
    trained.conventions = extend_conventions(
        old, examples, extra, names, capitals=capitals, rules=word_rules + old.rules, archaic=old.archaic | successors
    )
    manifest = {
        "kind": KIND,
        "description": "",
        "settings": {"capitals": capitals, "learned_from": source, "phonetic": trained.vocabulary.phonetic.key},
        "training": {
            "words": int(examples.usable.sum()),
            "known_forms": len(trained.known.forms.words),
            "modern_words": len(trained.vocabulary.index.words),
        },
        "quality": quality,
    }
    return NormaliserModel(trained, manifest)


def _examples(documents: Sequence[Document], resources: Resources) -> tuple[TrainingWords, str]:
    """And what they come from."""
    if resources.vocabulary.index.words and not any(word.norm for document in documents for word in document.words):
        passage = Passage([Split.of(document) for document in documents])
        notes.warning(f"Read {counted(len(passage), 'word')} without modern forms, so those are guessed.")
        return guess_examples(passage, resources.vocabulary, resources.letter_rules), "a word list"
    examples = gold_examples(documents)
    if examples.lacks_unchanged_words:
        notes.info("Nearly every pair is a change, so the modern words also serve as examples of words that stay.")
        return examples.with_unchanged_words(), "a dictionary"
    return examples, "pairs"


def _adapt_and_report(
    base: TrainedNormaliser,
    examples: TrainingWords,
    variants: Counter[Pair],
    words: WordList,
    letter_rules: Sequence[Rule],
    foreign: list[str],
) -> TrainedNormaliser:
    with working("Adapting"):
        adapted, endings = adapt(base, examples, variants, words.counts, letter_rules)
    if decided := [f"{word} for {form}" for form, word in adapted.matcher.decisions.items()]:
        notes.info(f"Will now write, everywhere: {some(decided, 8)}.")
    if endings:
        notes.info(f"Took on your endings: {some([f'-{new} for -{old}' for old, new in endings.items()], 8)}.")
    return replace(adapted, detector=replace(base.detector, foreign=sorted({*base.detector.foreign, *foreign})))


def read_lexicon(lexicon: Lexicon) -> WordList:
    written: Counter[str] = Counter()
    if isinstance(lexicon, Mapping):
        written.update(lexicon)
    else:
        for path in [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon:
            words = read_words(Path(path))
            if 2 * sum(word.count(" ") > 1 for word in words) > len(words):
                raise InputError(f"{path}, line 1: this is running text, not a word list. Put one word on each line.")
            written.update(words)
    counts: dict[str, float] = {}
    for word, count in written.items():
        if is_word(word) and is_matchable(folded := fold(word)):
            counts[folded] = max(count, counts.get(folded, 0))
    capitalised = {fold(word) for word in written if word[:1].isupper()}
    return WordList(counts, capitalised, {word for word in capitalised if word not in written})


def read_pairs(pairs: Any, *, parallel: bool, encoding: str) -> Corpus:
    if parallel:
        return Corpus([Document.of_lines("the parallel text", align_and_report(parallel_lines(pairs, encoding)))], [])
    pairs = list(pairs.items()) if isinstance(pairs, Mapping) else pairs
    if isinstance(pairs, list | tuple) and pairs and all(isinstance(pair, tuple | list) for pair in pairs):
        return Corpus([Document.of_lines("the pairs", [[Word(form, norm=norm) for form, norm in pairs]])], [])
    return as_corpus(pairs, metadata=False, columns=PAIRED, encoding=encoding)


def gold_examples(documents: Sequence[Document]) -> TrainingWords:
    if bare := [document.origin or document.id for document in documents if not any(w.norm for w in document.words)]:
        raise InputError(
            f"{bare[0]}: no word has a modern form. Give a token to a line, with a tab and its modern form after it; "
            "or --parallel for whole lines; or, for old text alone, a modern word list with --lexicon."
        )
    examples = TrainingWords.of(documents)
    usable = int(examples.usable.sum())
    if not usable:
        raise InputError(f"{documents[0].origin or documents[0].id}: none of the pairs is of two words.")
    left = len(examples.passage) - usable
    notes.info(f"Read {counted(usable, 'word')} with a modern form{f', and {left:,} without' if left else ''}.")
    return examples
