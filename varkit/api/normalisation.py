"""Normalising texts."""

from varkit.api.normaliser_model import ModelSource, load_normaliser
from varkit.api.sources import Source, as_corpus, in_batches
from varkit.api.wishes import Rules, Variants, Words, wishes_of
from varkit.corpus.split import Split
from varkit.errors import counted
from varkit.formats.input_file import UNTAGGED
from varkit.normaliser.decisions import DEFAULT_THRESHOLD
from varkit.normaliser.results import Normalised
from varkit.progress import notes, tracked

BATCH_CHARACTERS = 2_000_000


def normalise(
    texts: Source,
    model: ModelSource,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    keep: Words = (),
    variants: Variants | None = None,
    rules: Rules = (),
    tokenised: bool = False,
    modernise: bool = False,
    capitals: str | None = None,
) -> list[Normalised]:
    """Modern spelling, where the best reading is at least as likely as `threshold`.

    `keep` outranks `variants`, then `rules`, then the model. Each is a file, or a list or mapping of its content.
    """
    wishes, loaded = wishes_of(threshold, keep, variants, rules, modernise, capitals), load_normaliser(model)
    corpus = as_corpus(texts, metadata=False, columns=UNTAGGED)
    if any(rule.tests_tags for rule in wishes.word_rules) and not any(w.tag for d in corpus for w in d.words):
        notes.warning("Some rules test tags, and the input has none, so those rules do nothing.")
    results, words, changed, doubtful = [], 0, 0, 0
    for documents in tracked(list(in_batches(corpus, BATCH_CHARACTERS)), "Normalising"):
        batch = loaded.apply([Split.of(document, tokenised=tokenised) for document in documents], wishes)
        results += [Normalised(document.id, document.text, batch, n) for n, document in enumerate(documents)]
        words, changed, doubtful = (
            words + len(batch.passage),
            changed + int(batch.changed.sum()),
            doubtful + batch.doubtful,
        )
    notes.info(
        f"Read {counted(len(corpus), 'document')} with {counted(words, 'word')}. "
        f"Changed {changed:,}, and left {doubtful:,} as doubtful."
    )
    return results
