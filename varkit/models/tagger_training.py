"""Training a tagger, and adapting one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from varkit.corpus.document import Document
from varkit.corpus.tokens import is_word
from varkit.engine.matching.key_index import KeyRules
from varkit.errors import InputError, UsageError, counted, require_choice, some
from varkit.formats.arguments import report_read
from varkit.models.tagger import COMBINED, DEFAULT_METHOD, KIND, TaggerModel, key_checksum, method_class
from varkit.progress import notes
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.evaluation import TagScorer
from varkit.tagger.folds import TaggerFold
from varkit.tagger.model import TrainedTagger
from varkit.tagger.neural.model import SIZES
from varkit.tagger.overrides import updated_decisions
from varkit.tagger.separation.training import adapt_separator, spacing_of, train_separator
from varkit.tagger.training import adapt, train

MAX_TAGS = 20_000
MIN_HELD_OUT = 200


def check_method(method: str | None, size: str | None) -> None:
    method_class(method or DEFAULT_METHOD)
    if size is not None:
        require_choice("size", size, SIZES)
        if method in (None, DEFAULT_METHOD):
            raise UsageError("--size is that of the neural method. Give --method neural or combined, or leave it out.")


def annotated_documents(corpus: Sequence[Document]) -> list[Document]:
    """The documents with tags or lemmas."""
    kinds = [(any(word.tag for word in document.words), document.has_lemmas) for document in corpus]
    best = max(kinds, key=sum)
    if not any(best):
        raise InputError(
            f"{corpus[0].origin or corpus[0].id}: no tags or lemmas. Give CoNLL-U, Adelheid's XML, or a token to a "
            "line with form, tag and lemma and tabs between."
        )
    if bare := [document.id for document, kind in zip(corpus, kinds, strict=True) if kind != best]:
        notes.warning(f"Left out {counted(len(bare), 'document')} without tags or lemmas: {some(bare)}.")
    documents = [document for document, kind in zip(corpus, kinds, strict=True) if kind == best]
    report_read(len(documents), sum(len(document.words) for document in documents))
    return documents


def trained_tagger(documents: Sequence[Document], method: str | None, size: str | None) -> TaggerModel:
    method, texts, summary = method or DEFAULT_METHOD, [document.words for document in documents], _summary(documents)
    key_rules, trial, quality = KeyRules.from_tables(), None, dict[str, float]()
    if method in (DEFAULT_METHOD, COMBINED):
        tagger, trial, held_out = train(texts, key_rules, (size or next(iter(SIZES))) if method == COMBINED else None)
        quality = _quality(trial, held_out)
    else:
        tagger = method_class(method).fit(texts, **({"size": size} if size else {}))
    separator = train_separator(_spacing(documents), key_rules, trial)
    settings = {"method": method, "separates_words": separator is not None, "key_rules": key_checksum(key_rules)}
    settings |= {"size": size} if size else {}
    manifest = {"kind": KIND, "description": "", "settings": settings, "training": summary, "quality": quality}
    return TaggerModel(tagger, manifest, separator, _forms(documents))


def adapted_tagger(base: TaggerModel, documents: Sequence[Document]) -> TaggerModel:
    if not isinstance(base.tagger, TrainedTagger):
        raise UsageError("Only a model of the default or the combined method can be adapted. Train a new one.")
    own, known = _summary(documents), set(base.tagger.proposer.lexicon.tags)
    words = [word for document in documents for word in document.words]
    if new := sorted({word.tag for word in words} - known):
        if sum(word.tag not in known for word in words) > max(len(words) / 2, 10):
            raise InputError(
                f"Most of these words have tags that the base model lacks ({some(list(map(repr, new)))}). "
                "Use the model's tagset, or train without --base."
            )
        notes.warning(f"{counted(len(new), 'tag')} that the base model lacks: {some(list(map(repr, new)))}.")
    if not own["lemmas"] and base.manifest["training"]["lemmas"]:
        raise InputError("The corrections have no lemmas. Give form, tag and lemma for each word.")
    before = base.manifest["training"]
    summary = before | {"corrected_words": before.get("corrected_words", 0) + own["words"]}
    summary["punctuation"] |= own["punctuation"]
    texts = [document.words for document in documents]
    tagger = adapt(base.tagger, texts)
    return replace(
        base,
        tagger=tagger,
        decisions=updated_decisions(base.decisions, texts, tagger),
        manifest=base.manifest | {"training": summary, "quality": {}},
        separator=base.separator and adapt_separator(base.separator, _spacing(documents, always=True)),
        seen=sorted({*(base.seen or ()), *_forms(documents)}),
    )


def _spacing(documents: Sequence[Document], *, always: bool = False) -> list[str]:
    return [word for document in documents for word in spacing_of(document, always=always)]


def _forms(documents: Sequence[Document]) -> list[str]:
    return sorted(set(map(folded, {word.form for document in documents for word in document.words})))


def _summary(documents: Sequence[Document]) -> dict[str, Any]:
    words = {word for document in documents for word in document.words}
    tags, lemmas = {word.tag for word in words} - {""}, {word.lemma for word in words} - {""}
    if len(tags) > MAX_TAGS:
        raise InputError(f"The corpus has {len(tags):,} tags, and {MAX_TAGS:,} is the most. Check its columns' order.")
    return {
        "words": sum(len(document.words) for document in documents),
        "tags": len(tags),
        "lemmas": len(lemmas),
        "punctuation": any(not is_word(word.form) and not word.lemma.isalpha() for word in words),
    }


def _quality(trial: TrainedTagger, fold: TaggerFold) -> dict[str, float]:
    if len(fold.words) < MIN_HELD_OUT:
        return {}
    scorer = TagScorer()
    scorer.add(fold.words, trial.analyse([[word.form for word in text] for text in fold.texts]), None)
    scores = scorer.evaluation().scores
    return {"tag_accuracy": round(scores[0].tag, 4), "lemma_accuracy": round(scores[0].lemma, 4)} if scores else {}
