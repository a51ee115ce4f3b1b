"""The methods by name."""

from collections.abc import Sequence

from varkit.errors import UsageError, require_choice
from varkit.verify.thesis import LinguisticProfiling, MajorityVote, NearestNeighbour, ScikitScorer, Scorer

DEFAULT_METHOD = "ridge"
SAVED_METHODS = (DEFAULT_METHOD, "nearest", "profiling", "vote")
METHODS = (*SAVED_METHODS, "bayes", "tree", "svm")
METHOD_ALIASES = {"default": DEFAULT_METHOD, "knn": "nearest", "lprof": "profiling", "nb": "bayes"}


def method_name(name: str) -> str:
    method = METHOD_ALIASES.get(name, name)
    require_choice("method", method, METHODS)
    return method


def thesis_scorer(method: str, bounds: Sequence[int]) -> Scorer:
    if method == "vote":
        if len(bounds) < 3:
            raise UsageError("A vote needs several sets of features, such as trigrams,variants,rules.")
        return MajorityVote(tuple(bounds))
    if method == "nearest":
        return NearestNeighbour()
    return LinguisticProfiling() if method == "profiling" else ScikitScorer(method)
