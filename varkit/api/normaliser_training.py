"""Training normalisers."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from varkit.api.alignment import Parallel, aligned, parallel_lines
from varkit.api.normaliser_model import KIND, ModelSource, NormaliserModel, load_normaliser, pairs_of
from varkit.api.sources import Source, as_corpus, paths_among
from varkit.api.wishes import Rules, rules_of
from varkit.corpus.document import Document
from varkit.corpus.tokens import fold, is_word
from varkit.engine.known_variants import Pair
from varkit.engine.matching import is_matchable
from varkit.engine.rules import Rule, read_rules
from varkit.engine.vocabulary import Vocabulary
from varkit.errors import InputError, counted, require_choice, some
from varkit.formats.reading import Corpus
from varkit.formats.token_rows import PAIRED
from varkit.formats.word_lists import find_list, read_variants, read_words
from varkit.normaliser.adaptation import adapt
from varkit.normaliser.bootstrapping import guessed_examples
from varkit.normaliser.conventions import CAPITALS, Conventions, learned_capitals, learned_joins
from varkit.normaliser.examples import Examples
from varkit.normaliser.model import TrainedNormaliser
from varkit.normaliser.passage import Passage, Split
from varkit.normaliser.training import Resources, train
from varkit.progress import notes, working
from varkit.storage.files import PathLike, check_output

Lexicon = PathLike | Iterable[PathLike] | Mapping[str, float]
DEFAULT_RULES = "replacements"


def train_normaliser(
    pairs: Source | Parallel,
    output: PathLike | None = None,
    *,
    lexicon: Lexicon = (),
    parallel: bool = False,
    base: ModelSource | None = None,
    variants: PathLike | None = None,
    rules: Rules = (),
    archaic: PathLike | None = None,
    foreign: PathLike | None = None,
    capitals: str | None = None,
    description: str = "",
    credit: str = "",
    licence: str = "",
    force: bool = False,
    encoding: str = "utf-8",
) -> NormaliserModel:
    """Learn from word pairs, from parallel text, or from old text and a `lexicon` alone; or adapt a `base` model.

    `lexicon` is one or more files of modern words, or a mapping from words to their counts.
    """
    if capitals is not None:
        require_choice("capitals", capitals, CAPITALS)
    pairs, rules, lexicon = (_settled(argument) for argument in (pairs, rules, lexicon))
    if output is not None:
        check_output(Path(output), paths_among(pairs, lexicon, base, variants, rules, archaic, foreign), force=force)
    frequencies, names = read_lexicon(lexicon, encoding)
    extra = pairs_of(read_variants(find_list(variants), encoding) if variants else ())
    letter_rules, word_rules = rules_of(rules)
    successors = {form: word for form, word, _, _ in read_variants(find_list(archaic), encoding)} if archaic else {}
    strangers = sorted({fold(word) for word in read_words(find_list(foreign), encoding)}) if foreign else []
    start = load_normaliser(base) if base is not None else None
    documents = read_pairs(pairs, parallel=parallel, encoding=encoding)
    if output is not None:
        check_output(Path(output), documents.files, force=force)

    quality: dict[str, Any] = {}
    if start:
        examples = gold_examples(documents)
        trained = _adapted(start.trained, examples.pairs() + extra, frequencies, letter_rules, strangers)
        source = "corrections"
    else:
        with working("Indexing the word list"):
            resources = Resources(
                Vocabulary.of(frequencies), letter_rules or read_rules(DEFAULT_RULES), extra, strangers, names
            )
        if frequencies and not any(word.norm for document in documents for word in document.words):
            passage = Passage([Split.of(document) for document in documents])
            notes.warning(f"Read {counted(len(passage), 'word')} without modern forms, so those are guessed.")
            examples = guessed_examples(passage, resources.vocabulary, resources.letter_rules)
            trained, source = train(examples, resources)[0], "a word list"
        else:
            examples = gold_examples(documents)
            (trained, quality), source = train(examples, resources), "parallel text" if parallel else "word pairs"

    old, (always, mostly) = trained.conventions, learned_capitals(examples)
    capitals = capitals or old.capitals
    joins = {join.words: join for join in (*old.joins, *learned_joins(examples, extra))}
    trained.conventions = Conventions(
        list(joins.values()),
        capitals,
        old.capitalised if start else sorted(always),
        sorted({*old.names, *mostly, *(names if start else ())}),
        word_rules + old.rules,
        old.archaic | successors,
    )
    methods, inherited = trained.matcher.methods, start.manifest if start else {}
    manifest = {
        "kind": KIND,
        "description": description or (f"Adapted from: {inherited['description']}" if start else ""),
        "settings": {"capitals": capitals, "learned_from": source},
        "training": {
            "words": int(examples.usable.sum()),
            "known_forms": len(methods.known.forms.words),
            "modern_words": len(methods.vocabulary.index.words),
        },
        "quality": quality,
        "credit": " ".join(filter(None, [credit, inherited.get("credit")])),
        "licence": licence or inherited.get("licence", ""),
    }
    model = NormaliserModel(trained, manifest)
    if output is not None:
        model.save(output, force=force)
    return model


def _settled(argument: Any) -> Any:
    """An iterator can be read only once."""
    return list(argument) if hasattr(argument, "__next__") else argument


def _adapted(
    base: TrainedNormaliser,
    corrections: Counter[Pair],
    frequencies: Mapping[str, float],
    letter_rules: Sequence[Rule],
    foreign: list[str],
) -> TrainedNormaliser:
    with working("Adapting"):
        adapted, habits = adapt(base, corrections, frequencies, letter_rules)
    if habits:
        notes.info(f"Took on your endings: {some([f'-{new} for -{old}' for old, new in habits.items()], 8)}.")
    return replace(adapted, age=replace(base.age, foreign=sorted({*base.age.foreign, *foreign})))


def read_lexicon(lexicon: Lexicon, encoding: str = "utf-8") -> tuple[dict[str, float], set[str]]:
    """The folded words with their counts, and those among them that are only listed with a capital."""
    written: Counter[str] = Counter()
    if isinstance(lexicon, Mapping):
        written.update(lexicon)
    else:
        for path in [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon:
            written.update(read_words(Path(path), encoding))
    frequencies: dict[str, float] = {}
    for word, count in written.items():
        if is_word(word) and is_matchable(folded := fold(word)):
            frequencies[folded] = max(count, frequencies.get(folded, 0))
    return frequencies, {word.lower() for word in written if word[0].isupper() and word.lower() not in written}


def read_pairs(pairs: Any, *, parallel: bool, encoding: str) -> Corpus:
    if parallel:
        return Corpus([Document.of_lines("the parallel text", aligned(parallel_lines(pairs, encoding)))], [])
    return as_corpus(pairs, metadata=False, columns=PAIRED, encoding=encoding)


def gold_examples(documents: Sequence[Document]) -> Examples:
    if bare := [document.origin or document.id for document in documents if not any(w.norm for w in document.words)]:
        raise InputError(
            f"{bare[0]}: no word has a modern form. Give a token to a line, with a tab and its modern form after it; "
            "or --parallel for whole lines; or, for old text alone, a modern word list with --lexicon."
        )
    examples = Examples.of(documents)
    usable = int(examples.usable.sum())
    if not usable:
        raise InputError(f"{documents[0].origin or documents[0].id}: none of the pairs is of two words.")
    left = f" Left out {counted(len(examples.passage) - usable, 'word')} without one." * (
        usable < len(examples.passage)
    )
    notes.info(f"Read {counted(usable, 'word')} with a modern form.{left}")
    return examples
