"""Scoring a normaliser on gold data, or cross-validating one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from varkit.corpus.document import Document, Word
from varkit.corpus.split import Split
from varkit.corpus.tokens import fold, tokenise
from varkit.errors import InputError
from varkit.formats.arguments import Source
from varkit.learn.folds import contiguous_folds
from varkit.models.normaliser import NormaliserModel
from varkit.models.normaliser_training import Lexicon, gold_examples, read_lexicon, read_pairs, trained_normaliser
from varkit.normaliser.evaluation import NormaliserEvaluation, TokenOutcome, evaluate
from varkit.normaliser.options import NormaliserOptions
from varkit.normaliser.parallel_text import Parallel, ParallelText, parallel_lines
from varkit.progress import quietly, tracked

MAX_LINE = 100  # tokens: text without sentence breaks is cut into lines of this length


class GoldLine(NamedTuple):
    """`reference` is the whole modern line, where the words were aligned with it. A line that `runs_on` was cut."""

    words: Sequence[Word]
    reference: list[str] | None = None
    runs_on: bool = False


def score_model(lines: list[GoldLine], model: NormaliserModel, options: NormaliserOptions) -> NormaliserEvaluation:
    return _score([(model, lines)], options)


def cross_validate(
    lines: list[GoldLine], options: NormaliserOptions, lexicon: Lexicon, folds: int, phonetic: str | None
) -> NormaliserEvaluation:
    frequencies = read_lexicon(lexicon).counts
    if len(lines) < folds:
        raise InputError(f"{folds} folds need as many sentences, or {folds * MAX_LINE} words. Give more, or -m.")

    def train_without(part: slice) -> NormaliserModel:
        with quietly():
            rest = _document(lines[: part.start] + lines[part.stop :])
            return trained_normaliser([rest], lexicon=frequencies, phonetic=phonetic)

    parts = tracked(contiguous_folds(len(lines), folds), "Evaluating")
    return _score(((train_without(part), lines[part]) for part in parts), options)


def _score(tests: Iterable[tuple[NormaliserModel, list[GoldLine]]], options: NormaliserOptions) -> NormaliserEvaluation:
    outcomes, scored = [], []
    for model, test in tests:
        found = _outcomes(model, _document(test), options)
        for line in test:
            own = [next(found) for _ in line.words]
            outcomes += own
            old, golden, normalised = (" ".join(str(one[field]) for one in own).split() for field in range(3))
            scored.append((old, line.reference or golden, normalised))
    return evaluate(outcomes, scored)


def gold_lines(gold: Source | Parallel, parallel: bool, encoding: str) -> list[GoldLine]:
    if parallel:
        given = parallel_lines(gold, encoding)  # type: ignore[arg-type]
        references = ([token.text for token in tokenise(modern)] for _, modern in given)
        return list(map(GoldLine, ParallelText(given).aligned_lines(), references))
    documents = read_pairs(gold, parallel=False, encoding=encoding)
    gold_examples(documents)
    lines = []
    for document in documents:
        line: list[Word] = []
        for word, gap in zip(document.words, Split.of(document).gaps, strict=False):
            if line and ("\n" in gap or len(line) == MAX_LINE):
                lines.append(GoldLine(line, runs_on="\n" not in gap))
                line = []
            line.append(word)
        lines.append(GoldLine(line))
    return lines


def _document(lines: Sequence[GoldLine]) -> Document:
    sentences: list[list[Word]] = [[]]
    for line in lines:
        sentences[-1] += line.words
        sentences += [] if line.runs_on else [[]]
    return Document.of_lines("gold", sentences)


def _outcomes(model: NormaliserModel, document: Document, options: NormaliserOptions) -> Iterator[TokenOutcome]:
    batch = model.apply([Split.of(document)], options)
    known = None if model.is_plug_in else model.trained.known.forms.numbers
    sure = dict(zip(batch.passage.tokens.tolist(), batch.decisions.confidence.tolist(), strict=True))
    for token, (gold, found) in enumerate(zip(document.words, batch.surfaces, strict=True)):
        seen = None if known is None else fold(gold.form) in known
        yield TokenOutcome(gold.form, gold.norm, found, sure.get(token, 1.0), seen)
