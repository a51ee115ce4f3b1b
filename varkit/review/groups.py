"""Words of one form that are read alike: the queue, and the lists of variants."""

from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array
from varkit.errors import require_choice
from varkit.review.search import Query, find_words
from varkit.review.token_table import SURE
from varkit.review.view import OWN, UNCHANGED, ReviewedWord, TokenView, is_open

KINDS = ("variants", "decided", "modern")


@dataclass(frozen=True)
class WordGroup:
    """The words of one form that are read alike. `errors` is how many of them are expected to be wrong, and `word`
    the most doubtful one."""

    count: int
    errors: float
    word: ReviewedWord


def reading_of(view: TokenView, layer: str, places: Array | slice = slice(None)) -> Array:
    """A number that is the same for words that are read alike."""
    norms, tags, lemmas, _ = view.values[places].T
    return view.strings.folds[norms] if layer == "norm" else tags.astype(np.int64) * len(view.strings) + lemmas


def queue(view: TokenView, layer: str) -> "GroupRanking":
    """By expected errors: first the groups in which one decision is likely to put the most words right."""
    return GroupRanking(view, np.flatnonzero(view.open_words(layer)[0]), layer, by_errors=True)


def variants(view: TokenView, kind: str, form: str) -> "GroupRanking":
    """VARD's three lists, the commonest first."""
    require_choice("kind", kind, KINDS)
    status, places = view.norm_status, find_words(view, Query(form=form))
    kinds = (is_open(status) & (status != UNCHANGED), status >= OWN, status == UNCHANGED)
    wanted = places[(kinds[KINDS.index(kind)] & view.is_word)[places]]
    return GroupRanking(view, wanted, "norm", by_errors=False)


class GroupRanking:
    """`groups` numbers the group of each of the `places`, and `order` has those numbers from first to last."""

    def __init__(self, view: TokenView, places: Array, layer: str, *, by_errors: bool) -> None:
        self.view, self.places = view, places
        self.doubt = SURE - (view.norm_probability if layer == "norm" else view.tag_probability)[places]
        folds, readings = view.folds[places], reading_of(view, layer, places)
        # Most words have their form's last reading, and need no sorting.
        last = np.zeros(len(view.strings), np.int64)
        last[folds] = readings
        others = np.flatnonzero(readings != last[folds])
        self.groups = folds.astype(np.int64)
        kinds = np.unique(readings[others], return_inverse=True)[1]
        self.groups[others] = len(last) + np.unique(kinds * len(last) + folds[others], return_inverse=True)[1]
        self.counts = np.bincount(self.groups, minlength=1)
        self.errors = np.bincount(self.groups, self.doubt, minlength=1) / SURE
        used = np.flatnonzero(self.counts)
        keys = -self.counts[used], -self.errors[used]
        self.order = used[np.lexsort(keys if by_errors else keys[::-1])]

    def members(self, shown: slice) -> Array:
        """Which of the `places` are in these groups."""
        is_chosen = np.zeros(len(self.counts), bool)
        is_chosen[self.order[shown]] = True
        return np.flatnonzero(is_chosen[self.groups])

    def page(self, shown: slice) -> tuple[int, list[WordGroup]]:
        """How many groups there are, and those that are shown."""
        chosen, members, size = self.order[shown], self.members(shown), len(self.view.rows)
        worst = np.zeros(len(self.counts), np.int64)
        # The greatest doubt, and then the first place.
        keys = self.doubt[members].astype(np.int64) << 32 | (size - self.places[members])
        np.maximum.at(worst, self.groups[members], keys)
        words = self.view.words(size - (worst[chosen] & 0xFFFFFFFF), context=True)
        counts, errors = self.counts[chosen].tolist(), self.errors[chosen].round(2).tolist()
        return len(self.order), list(map(WordGroup, counts, errors, words))
