"""Scoring a normaliser on gold data, or cross-validating one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from varkit.api.alignment import Parallel, parallel_lines
from varkit.api.normaliser_model import ModelSource, NormaliserModel, load_normaliser
from varkit.api.normaliser_training import Lexicon, gold_examples, read_lexicon, read_pairs, train_normaliser
from varkit.api.sources import Source
from varkit.api.wishes import Rules, Variants, Words, wishes_of
from varkit.corpus.document import Document, Word
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold, tokenise
from varkit.errors import InputError, UsageError, require_range
from varkit.normaliser.decisions import Wishes
from varkit.normaliser.evaluation import NormaliserEvaluation, Outcome, evaluate
from varkit.normaliser.parallel_text import ParallelText
from varkit.progress import quietly, tracked

MAX_LINE = 100  # tokens: text without sentence breaks is cut into lines of this length


class _Line(NamedTuple):
    """`reference` is the whole modern line, where the words were aligned with it. A line that `runs_on` was cut."""

    words: Sequence[Word]
    reference: list[str] | None = None
    runs_on: bool = False


def evaluate_normaliser(
    gold: Source | Parallel,
    model: ModelSource | None = None,
    *,
    parallel: bool = False,
    lexicon: Lexicon = (),
    folds: int | None = None,
    keep: Words = (),
    variants: Variants | None = None,
    rules: Rules = (),
    encoding: str = "utf-8",
) -> NormaliserEvaluation:
    """Score a model at threshold 0, or without one cross-validate on five stretches, unless `folds` says otherwise."""
    if model is not None and (folds or lexicon):
        raise UsageError("A model has its word list, and needs no folds. Leave out those, or -m.")
    require_range("folds", folds, 2)
    wishes, lines = wishes_of(0, keep, variants, rules), _gold_lines(gold, parallel, encoding)
    tests: list[Sequence[_Line]] = [lines]
    if model is None:
        count, frequencies = folds or 5, read_lexicon(lexicon).counts
        if len(lines) < count:
            raise InputError(f"{count} folds need as many sentences, or {count * MAX_LINE} words. Give more, or -m.")
        tests = [lines[len(lines) * n // count : len(lines) * (n + 1) // count] for n in range(count)]
    outcomes, scored = [], []
    for number, test in enumerate(tracked(tests, "Evaluating")):
        if model is None:
            rest = [line for other, lines in enumerate(tests) if other != number for line in lines]
            with quietly():
                loaded = train_normaliser(_document(rest), lexicon=frequencies)
        else:
            loaded = load_normaliser(model)
        found = _outcomes(loaded, _document(test), wishes)
        for line in test:
            own = [next(found) for _ in line.words]
            outcomes += own
            old, golden, normalised = (" ".join(str(one[field]) for one in own).split() for field in range(3))
            scored.append((old, line.reference or golden, normalised))
    return evaluate(outcomes, scored)


def _gold_lines(gold: Source | Parallel, parallel: bool, encoding: str) -> list[_Line]:
    if parallel:
        given = parallel_lines(gold, encoding)  # type: ignore[arg-type]
        references = ([token.text for token in tokenise(modern)] for _, modern in given)
        return list(map(_Line, ParallelText(given).aligned_lines(), references))
    documents = read_pairs(gold, parallel=False, encoding=encoding)
    gold_examples(documents)
    lines = []
    for document in documents:
        line: list[Word] = []
        for word, gap in zip(document.words, Split.of(document).gaps, strict=False):
            if line and ("\n" in gap or len(line) == MAX_LINE):
                lines.append(_Line(line, runs_on="\n" not in gap))
                line = []
            line.append(word)
        lines.append(_Line(line))
    return lines


def _document(lines: Sequence[_Line]) -> Document:
    sentences: list[list[Word]] = [[]]
    for line in lines:
        sentences[-1] += line.words
        sentences += [] if line.runs_on else [[]]
    return Document.of_lines("gold", sentences)


def _outcomes(model: NormaliserModel, document: Document, wishes: Wishes) -> Iterator[Outcome]:
    batch = model.apply([Split.of(document)], wishes)
    known = None if model.is_plug_in else model.trained.matcher.methods.known.forms.numbers
    sure = dict(zip(batch.passage.tokens.tolist(), batch.decisions.confidence.tolist(), strict=True))
    for token, (gold, found) in enumerate(zip(document.words, batch.surfaces, strict=True)):
        seen = None if known is None else fold(gold.form) in known
        yield Outcome(gold.form, gold.norm, found, sure.get(token, 1.0), seen)
