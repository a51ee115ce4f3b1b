"""The report on a text of which nothing is known: its changes of hand, and the variants that show them."""

from dataclasses import replace
from functools import partial

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.breaks.change_model import ChangeModel
from varkit.breaks.contrast import Statistic, deviances
from varkit.breaks.results import SHOWN_FEATURES, Break, BreakReport, ChangedFeature, interleave, rate_along
from varkit.breaks.segmentation import find_changes, odds_along
from varkit.breaks.text import LongText
from varkit.learn.softmax import logistic
from varkit.progress import notes, working

FEW_WORDS = 2000
MIN_SHOWN_WEIGHT = 0.5  # a pair that is more likely two words than one counts a little, but is not shown


def unsupervised_report(text: LongText, *, wording: bool = False) -> BreakReport:
    if len(text) < FEW_WORDS:
        notes.info("In so short a text, only hands that spell very differently can be told apart.")
    with working("Seeking breaks"):
        model = ChangeModel.of(text, wording=wording)
        changes, _ = find_changes(model)
    ranked = [_rank_variants(model, change.split) for change in changes]
    breaks = [
        Break.at(text, location, float(logistic(np.array(odds))), [_feature(text, *one, split) for one in variants])
        for (location, split, odds), variants in zip(changes, ranked, strict=True)
    ]
    rates = [rate_along(kind.names[n], *_at_each_word(text.ids, kind, n)) for kind, n in interleave(ranked)]
    # The copy is without the prefix sums of the search, which are large.
    evidence = partial(odds_along, replace(model), [change.location.median for change in changes])
    return BreakReport(text.document.id, len(text), breaks, rates, evidence)


def _rank_variants(model: ChangeModel, split: Indices) -> list[tuple[Statistic, int]]:
    """Those with the largest deviance across the split."""
    found = {
        (statistic, variant): value
        for statistic, own in zip(model.statistics, deviances(model.ids, model.statistics, split[None]), strict=True)
        for variant, value in zip(own.variant.tolist(), own.value.tolist(), strict=True)
        if value > 0 and statistic.weights[variant] >= MIN_SHOWN_WEIGHT
    }
    return sorted(found, key=lambda one: -found[one])[:SHOWN_FEATURES]


def _at_each_word(ids: Indices, statistic: Statistic, variant: int) -> tuple[Floats, Floats]:
    """How often each word shows the variant, and how many occasions it gives."""
    # A product picks a column of this table several times as fast as indexing does.
    columns = np.arange(statistic.table.shape[1])
    written, occasions = (statistic.table @ (columns == column) for column in (variant, statistic.occasion[variant]))
    return written.take(ids), occasions.take(ids)


def _feature(text: LongText, statistic: Statistic, variant: int, split: Indices) -> ChangedFeature:
    """Plain counts of every word, which a reader can check."""
    start, position, end = split.tolist()
    written, occasions = _at_each_word(text.ids[start:end], statistic, variant)
    sides = slice(position - start), slice(position - start, None)
    before, after = ((int(written[side].sum()), int(occasions[side].sum())) for side in sides)
    return ChangedFeature(statistic.kind, statistic.names[variant], before, after)
