"""The likelihood of a text's spellings given its words: which form a writer chose, where the word was needed."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import half_precision, one_hot, sublinear_tf, with_values

PRIOR_TOKENS = 3  # shrink a group's choices towards the pooled ones
UNSEEN_FORM = 0.3
PRIOR_FORMS = 5  # shrink the mean of a text that has few


@dataclass(eq=False, repr=False)
class ChoiceLikelihood(Estimator):
    """Naive Bayes on a matrix of `Choices`: each group's Dirichlet-smoothed P(form | word), against that of all groups.

    The log ratio falls into a gain for the form and a cost for the word, and both are 0 where a group lacks them.
    """

    ratios_: sparse.csc_array = field(init=False)  # (forms and words, groups)
    forms_: int = field(init=False)

    def fit(self, X: sparse.csr_array, word_of_form: Indices, groups: Indices, count: int) -> Self:
        self.forms_ = len(word_of_form)
        words = one_hot(word_of_form, X.shape[1] - self.forms_)
        counts = (one_hot(groups, count).T @ sublinear_tf(X[:, : self.forms_])).tocsr()
        # Square roots keep one prolific writer from setting the standard.
        pooled = counts.sqrt().sum(axis=0) + UNSEEN_FORM
        expected, totals = PRIOR_TOKENS * pooled / (pooled @ words)[word_of_form], counts @ words
        gains = with_values(counts, half_precision(np.log1p(counts.data / expected[counts.indices])))
        costs = with_values(totals, half_precision(-np.log1p(totals.data / PRIOR_TOKENS)))
        self.ratios_ = sparse.hstack([gains, costs], format="csr").T
        return self

    def scores(self, X: sparse.csr_array) -> Floats:
        """(texts, groups): the mean log ratio of a text's different forms."""
        present = with_values(X, np.where(X.indices < self.forms_, 1, X.data))
        return (present @ self.ratios_).toarray() / (X[:, self.forms_ :].sum(axis=1) + PRIOR_FORMS)[:, None]
