"""Normalising texts."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from varkit.api.normaliser_model import ModelSource, NormaliserModel, load_normaliser
from varkit.api.sources import Source, as_corpus, in_batches, report
from varkit.api.wishes import Rules, Variants, Words, wishes_of
from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.editing.decisions import read_log
from varkit.formats.input_file import UNTAGGED
from varkit.normaliser.batch import Batch
from varkit.normaliser.decisions import DEFAULT_THRESHOLD, Wishes
from varkit.normaliser.results import Normalised
from varkit.progress import Tally, notes, tracked
from varkit.storage.files import PathLike

if TYPE_CHECKING:
    from varkit.api.historical_tagger import PipelineSource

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
    modern: "PipelineSource | None" = None,
    decisions: PathLike | None = None,
) -> list[Normalised]:
    """Modern spelling, where the best reading is at least as likely as `threshold`.

    `keep` outranks `variants`, then `rules`, then the model. Each is a file, or a list or mapping of its content.
    `modern` is a spaCy pipeline, whose tags the contextual rules then test. `decisions` is a log from a review,
    which outranks all else.
    """
    wishes: dict[str, Any] = {"threshold": threshold, "keep": keep, "variants": variants, "rules": rules}
    wishes |= {"modernise": modernise, "capitals": capitals}
    normalising = Normalising(model, tokenised=tokenised, modern=modern, decisions=decisions, **wishes)
    results = normalising(as_corpus(texts, metadata=False, columns=UNTAGGED), tally := Tally())
    report(tally)
    return results


class Normalising:
    """`normalise` with its model and its lists loaded, for one run of texts after another."""

    def __init__(
        self,
        model: ModelSource,
        *,
        tokenised: bool = False,
        modern: "PipelineSource | None" = None,
        decisions: PathLike | None = None,
        **options: Any,
    ) -> None:
        wishes, self.model, self.tokenised = wishes_of(**options), load_normaliser(model), tokenised
        self.log = None if decisions is None else read_log(decisions)
        self.apply = (
            partial(self.model.apply, wishes=wishes) if modern is None else _with_tags(self.model, modern, wishes)
        )
        self.needs_tags = modern is None and any(rule.tests_tags for rule in wishes.word_rules)

    def __call__(self, corpus: Sequence[Document], tally: Tally) -> list[Normalised]:
        if self.needs_tags and not any(word.tag for document in corpus for word in document.words):
            notes.warning(
                "Some rules test tags, and the input has none, so those rules do nothing. --modern gives tags."
            )
        results = []
        for documents in tracked(list(in_batches(corpus, BATCH_CHARACTERS)), "Normalising"):
            batch = self.apply([Split.of(document, tokenised=self.tokenised) for document in documents])
            results += [Normalised(document, batch, n) for n, document in enumerate(documents)]
            tally.counts.update(documents=len(documents), words=len(batch.passage))
            tally.counts.update(changed=int(batch.changed.sum()), doubtful=batch.doubtful)
        if self.log is None:
            return results
        from varkit.api.decision_logs import decided_norms

        return decided_norms(results, self.log, self.model, tally, tokenised=self.tokenised)


def _with_tags(model: NormaliserModel, modern: "PipelineSource", wishes: Wishes) -> Callable[[list[Split]], Batch]:
    from varkit.api.historical_tagger import HistoricalTagger

    tagger = HistoricalTagger.load(model, modern, wishes)
    if not tagger.rules_test_tags:
        notes.warning("No rule tests tags, so --modern changes nothing. Give such rules with --rules.")
    return tagger.normalise
