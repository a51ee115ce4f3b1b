"""Where a label's calibrated probability is not to be trusted: on an atypical text, and against its spelling.

No held-out text is of another genre, so no logit can learn how little its scores then mean. These amounts are set.
"""

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.classify.typicality import Novelty
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.training_set import ESTABLISHED

# For a wholly atypical text:
SHARPNESS = 0.4  # the log probabilities keep this share,
UNSEEN_LOG_ODDS = 2.0  # an unseen label gains this much,
IGNORANCE = 0.45  # and this share of the probability is withheld, however clear the scores.
# In standard deviations of unknown phrases:
ALLOWANCE = 0.4  # a label may have this many more than a date, whose interval merely widens,
STRONG_ALLOWANCE = 6  # and this many for each unit by which its score, as a share of the usual,
STRONG_SCORE = 0.8  # exceeds this.
LOOSE_SCORES = (0.85, 1.0)  # a label's own, as a share of the usual, at which it is wholly a sink, and not at all
FRAGMENT, MOST_BREVITY = 1.7, 2.5  # a text is a fragment if it has that many times fewer features than is usual
MISLEADING = 0.1  # the prior probability that a text's names and wording are not those of its own label
DISPUTED_RATIO = 0.2  # spelling alone disputes a label if it lowers its probability to this share


def brevity(shortfall: Floats) -> Floats:
    """A fragment has too few phrases to show that it is odd, so a label's own oddness counts this many times over.
    `shortfall` is the logarithm of the usual length over the text's."""
    return np.clip(np.exp(shortfall) / FRAGMENT, 1, MOST_BREVITY)


def oddness(novelty: Floats, labels: Indices, count: int) -> Floats:
    """Of each label: the mean novelty of its own texts' phrases, if that is above the corpus's."""
    return np.maximum(np.bincount(labels, novelty, count) / (np.bincount(labels, minlength=count) + ESTABLISHED), 0)


def atypicality(novelty: Novelty, best: Indices, odd: Floats, scorer: object, scores: Floats) -> Floats:
    """A label whose own texts are odd and loosely knit has taught the model oddness as its sign, and would be a sink
    for every other odd text. So for it, oddness counts twice. But a text that scores as high as is usual is no stray.
    `odd` is the oddness of each text's `best` label.
    """
    shift = odd
    if isinstance(scorer, RelevanceRidge):
        own = np.asarray(scorer.own_scores_)
        usual = scorer.prior_ @ own
        strength = np.maximum(scores.max(axis=1) / usual - STRONG_SCORE, 0)
        shift = shift * np.interp(own[best] / usual, LOOSE_SCORES, (1, 0)) - STRONG_ALLOWANCE * strength
    return novelty._replace(phrases=novelty.phrases + shift - ALLOWANCE).atypicality


def tempered(probabilities: Floats, atypical: Floats, *, open_set: bool) -> Floats:
    """In an `open_set`, the last column is an unseen label."""
    flatter = probabilities ** (1 - (1 - SHARPNESS) * atypical[:, None])
    flatter[:, -1] *= np.exp(UNSEEN_LOG_ODDS * atypical * open_set)
    return flatter / flatter.sum(axis=1, keepdims=True)


def withheld(probabilities: Floats, atypical: Floats, otherwise: Floats) -> Floats:
    share = IGNORANCE * atypical[:, None]
    return (1 - share) * probabilities + share * otherwise / otherwise.sum()


def spelling_ratios(by_spelling: Floats, sizes: Indices) -> Floats:
    """The factor by which spelling alone changes each label's probability."""
    return by_spelling / (sizes / sizes.sum())


def reconciled(posterior: Floats, by_spelling: Floats, sizes: Indices) -> Floats:
    """Mixed with what spelling alone says, by the probability that the rest misleads. Which of the two is right cannot
    be told, so spelling gets half at most. The last column of `posterior` is an unseen label."""
    known = np.maximum(posterior[:, :-1].sum(axis=1, keepdims=True), 1e-300)
    fit = (posterior[:, :-1] / known * spelling_ratios(by_spelling, sizes)).sum(axis=1, keepdims=True)
    # Only the excess over the prior counts: calibration has allowed for the corpus's own misleading texts.
    share = np.clip(MISLEADING / (MISLEADING + (1 - MISLEADING) * fit) - MISLEADING, 0, 0.49)
    return np.hstack([(1 - share) * posterior[:, :-1] + share * known * by_spelling, posterior[:, -1:]])
