"""Replaying an exported log of decisions over the results of `normalise` or `tag`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document, Reading
from varkit.corpus.tagged import Tagged, TaggedWord
from varkit.models.normaliser import NormaliserModel
from varkit.normaliser.results import Normalised
from varkit.progress import Tally, notes
from varkit.review.decisions import MERGE, SET, SPLIT, Decision, Step
from varkit.review.models import ProjectModels
from varkit.review.state import ReviewState
from varkit.review.token_table import StringTable, TokenTable, rows_for
from varkit.review.view import TokenView


def _apply_log(
    results: Sequence[Normalised | Tagged], log: list[Decision], models: ProjectModels, tally: Tally, *, tokenised: bool
) -> list[Annotated]:
    """Only what was decided changes: nothing is learned from it, and the threshold has had its say."""
    texts, strings = [result.annotated() for result in results], StringTable()
    logged = {decision.document for decision in log}
    names = [_name(text.document, logged) for text in texts]
    tables = [_table(text, name, strings, tokenised) for text, name in zip(texts, names, strict=True)]
    if len(texts) == len(logged) == 1 and not tally.is_part:  # the file may have been renamed
        log = [decision._replace(document=names[0]) for decision in log]
    state, present = ReviewState(strings, tables, models.suggest, models.capitalised, learns=False), set(names)
    own = {n: decision for n, decision in enumerate(log) if decision.scope == "all" or decision.document in present}
    misfits = state.apply(Step(1, "", "", tuple(own.values()), threshold=0)).misfits
    tally.counts["misfits"] += len(misfits)
    tally.names["decisions"] += map(str, own)
    tally.names["logged"] += {decision.document for decision in log if decision.scope == "one"}
    tally.names["logged and read"] += {decision.document for decision in own.values()} & present
    for one in misfits:
        where = " ".join(f"{one.before[-20:]}[{one.form}]{one.after[:20]}".split())
        notes.warning(f"{one.document}: a decision no longer fits, and was not applied: {where}")
    return [TokenView.of(state, [table]).annotated(text.document) for table, text in zip(tables, texts, strict=True)]


def _name(document: Document, logged: Collection[str]) -> str:
    """A project tells two documents of one id apart by their files."""
    longer = f"{document.id} ({document.file.name if document.file else ''})"
    return longer if longer in logged else document.id


def _table(text: Annotated, name: str, strings: StringTable, tokenised: bool) -> TokenTable:
    probabilities = [float(probability or 0) for probability in text.layer("confidence")]
    layers = {**text.layers, "norm_chance": probabilities, "tag_chance": probabilities}
    rows = rows_for(strings, text.forms, text.spans, layers)
    return TokenTable(name, text.document.text, rows, tokenised or bool(text.document.words))


def _relevant(log: list[Decision], layers: Collection[str]) -> list[Decision]:
    """The decisions on these layers. Any other would only cut the words as another model did."""
    return [
        one
        for one in log
        if one.action in (MERGE, SPLIT)
        or any(getattr(one, layer) is not None for layer in layers)
        or (one.action != SET and "norm" in layers)
    ]


def replay_on_norms(
    results: list[Normalised], log: list[Decision], model: NormaliserModel, tally: Tally, *, tokenised: bool
) -> list[Normalised]:
    norms = [one._replace(tag=None, lemma=None, semantic=None) for one in _relevant(log, ["norm"])]
    texts = _apply_log(results, norms, ProjectModels.of(model), tally, tokenised=tokenised)
    return list(map(_DecidedNorms, results, texts))


def replay_on_tags(
    results: list[Tagged],
    log: list[Decision],
    tag: Callable[[Sequence[Document]], list[Tagged]],
    tally: Tally,
    *,
    tokenised: bool,
) -> list[Tagged]:
    """`tag` is for the words that a merge or a split makes."""
    models = ProjectModels.of(tag=lambda documents, _: tag(documents))
    further = list(results[0].layers) if results else []
    unused: dict[str, Any] = {layer: None for layer in ("norm", "semantic") if layer not in further}
    tags = [one._replace(**unused) for one in _relevant(log, {"tag", "lemma", "norm", "semantic"} - unused.keys())]
    texts = _apply_log(results, tags, models, tally, tokenised=tokenised)
    return [Tagged(old.source, _DecidedTags(old, new), 0) for old, new in zip(results, texts, strict=True)]


class _DecidedNorms(Normalised):
    def __init__(self, original: Normalised, text: Annotated) -> None:
        vars(self).update(vars(original))
        self._original, self._text = original, text

    @property
    def text(self) -> str:
        return self._text.normalised_text()

    def annotated(self) -> Annotated:
        return self._text

    def pieces(self) -> Iterator[tuple[str, str, str]]:
        return self._text.pieces()

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        before, text = {row[2:4]: row for row in self._original._rows()}, self._text
        layers = map(text.layer, ("norm", "confidence", "decided"))
        for form, (start, end), norm, sure, decided in zip(text.forms, text.spans.tolist(), *layers, strict=True):
            old = before.get((start, end))
            if old and not decided:
                yield old
            elif norm:
                status = "decided" if decided else "unchanged" if norm == form else "changed"
                yield form, norm, start, end, float(sure), status, old[-1] if old else []


class _DecidedTags:
    """The `Columns` of one text."""

    def __init__(self, original: Tagged, text: Annotated) -> None:
        self.original, self.text = original, text

    def plain(self, text: int) -> tuple[list[str], list[str], list[str]]:
        return list(self.text.forms), list(self.text.layer("tag")), list(self.text.layer("lemma"))

    def line_starts(self, text: int) -> list[int]:
        return [line.start for line in self.text.lines()]

    def layers(self, text: int) -> dict[str, list[str]]:
        return {name: list(self.text.layer(name)) for name in self.original.layers}

    def decided(self, text: int) -> Sequence[str]:
        return self.text.layer("decided")

    def words(self, text: int) -> list[TaggedWord]:
        earlier, spans = self.original.words, list(map(tuple, self.text.spans.tolist()))
        before, places, words = {(w.start, w.end): w for w in earlier}, {span: n for n, span in enumerate(spans)}, []
        rows = zip(*self.plain(0), spans, self.text.layer("confidence"), self.decided(0), strict=True)
        for form, tag, lemma, span, probability, decided in rows:
            reading, old = Reading(tag, lemma, float(probability or 0)), before.get(span)
            if old and not decided:
                whole = old.part_of is not None and earlier[old.part_of]
                words.append(old._replace(part_of=places.get((whole.start, whole.end)) if whole else None))
            else:
                written = old.written if old else form
                words.append(TaggedWord(form, *reading, written, span[0], span[1], (reading,), None))
        return words
