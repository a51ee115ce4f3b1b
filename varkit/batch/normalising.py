"""Normalising one run of texts after another."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.formats.arguments import in_batches
from varkit.models.normaliser import ModelSource, load_normaliser
from varkit.normaliser.batch import NormalisedBatch
from varkit.normaliser.options import read_options
from varkit.normaliser.results import Normalised
from varkit.progress import Tally, notes, tracked
from varkit.review.decisions import read_log
from varkit.storage.files import PathLike

if TYPE_CHECKING:
    from varkit.historical.tagger import PipelineSource

BATCH_CHARACTERS = 2_000_000


class Normalising:
    """`normalise` with its model and its lists loaded."""

    def __init__(
        self,
        model: ModelSource,
        *,
        tokenised: bool = False,
        modern: "PipelineSource | None" = None,
        decisions: PathLike | None = None,
        **arguments: Any,
    ) -> None:
        options, self.model, self.tokenised = read_options(**arguments), load_normaliser(model), tokenised
        self.log = None if decisions is None else read_log(decisions)
        self.apply: Callable[[list[Split]], NormalisedBatch] = partial(self.model.apply, options=options)
        if modern is not None:
            from varkit.historical.tagger import HistoricalTagger

            tagger = HistoricalTagger.load(self.model, modern, options)
            if not tagger.rules_test_tags:
                notes.warning("No rule tests tags, so --modern changes nothing. Give such rules with --rules.")
            self.apply = tagger.normalise
        self.needs_tags = modern is None and any(rule.tests_tags for rule in options.word_rules)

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
        from varkit.review.decision_logs import replay_on_norms

        return replay_on_norms(results, self.log, self.model, tally, tokenised=self.tokenised)
