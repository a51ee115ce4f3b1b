"""Tagging texts."""

from collections.abc import Sequence
from dataclasses import replace

from varkit.api.sources import Source, as_corpus, in_batches, report_read
from varkit.api.tagger_model import TaggerModel, TaggerSource, load_tagger
from varkit.corpus.document import Document
from varkit.corpus.tagged import Tagged
from varkit.errors import some
from varkit.formats.input_file import UNTAGGED
from varkit.formats.reading import Corpus
from varkit.progress import notes, tracked
from varkit.tagger.lexicon import folded

BATCH_CHARACTERS = 1_000_000
STRANGE_SHARE, SAMPLE, MIN_SAMPLE = 0.45, 500, 20  # of a text's first words, unknown to a model of its language


def tag(texts: Source, model: TaggerSource, *, tokenised: bool = False, separate: bool = True) -> list[Tagged]:
    """Words, tags and lemmas. Given tokens are kept; raw text is joined and split if the model has learned how."""
    loaded = load_tagger(model)
    results = _tagged(as_corpus(texts, metadata=False, columns=UNTAGGED), loaded, tokenised, separate)
    report_read(len(results), sum(len(result.forms) for result in results))
    return results


def with_lemmas(corpus: Corpus, tagger: TaggerSource | None) -> Corpus:
    """With the documents that have no lemmas tagged. Their text stays as it is written."""
    if tagger is None:
        return corpus
    raw = [document for document in corpus if not document.has_lemmas]
    tagged = iter(_tagged(raw, load_tagger(tagger), tokenised=False, separate=True))
    notes.info(f"Tagged {len(raw):,} of {len(corpus):,} documents. Their lemmas are a model's: expect some wrong ones.")
    return replace(corpus, documents=[d if d.has_lemmas else next(tagged).document() for d in corpus])


def _tagged(documents: Sequence[Document], model: TaggerModel, tokenised: bool, separate: bool) -> list[Tagged]:
    batches = tracked(list(in_batches(documents, BATCH_CHARACTERS)), "Tagging")
    results = [result for batch in batches for result in model.apply(batch, tokenised=tokenised, separate=separate)]
    seen = set(model.seen or ())
    if strange := [result.id for result in results if seen and is_strange(result.forms[:SAMPLE], seen)]:
        notes.warning(
            f"The model knows few of the forms in {some(strange)}. If that is another language or period than the "
            "model's, its tags, lemmas and probabilities are not to be trusted."
        )
    return results


def is_strange(forms: list[str], seen: set[str]) -> bool:
    words = [folded(form) for form in forms if form.isalpha()]
    return len(words) >= MIN_SAMPLE and sum(word not in seen for word in words) > STRANGE_SHARE * len(words)
