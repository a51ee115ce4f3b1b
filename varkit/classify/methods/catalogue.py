"""The methods by name, and which method and features suit which label."""

from collections.abc import Sequence
from typing import NamedTuple

from varkit.classify.features.vectoriser import feature_names
from varkit.classify.methods.likelihood import Likelihood
from varkit.classify.methods.stylometry import Combination, Delta, SupportVectors
from varkit.classify.methods.thesis import LinguisticProfiling, MajorityVote, NearestNeighbour, ScikitScorer, Scorer
from varkit.errors import UsageError, require_choice

DEFAULT_METHOD = "ridge"
WRITER_METHODS = ("likelihood", "svr", "combined", "delta")
SAVED_METHODS = (DEFAULT_METHOD, "nearest", "profiling", "vote", *WRITER_METHODS)
METHODS = (*SAVED_METHODS, "bayes", "tree", "svm")
METHOD_ALIASES = {"default": DEFAULT_METHOD, "knn": "nearest", "lprof": "profiling", "nb": "bayes"}
SCRIBES, AUTHORS = {"scribe", "hand", "copyist", "writer"}, {"author", "poet"}

_WEIGHTINGS = {DEFAULT_METHOD: "tf-idf", "likelihood": "counts", "svr": "root", "combined": "root"}
_FEATURES = {DEFAULT_METHOD: "default", "vote": "trigrams,variants,rules", "likelihood": "exact", "delta": "words"}


class MethodSettings(NamedTuple):
    method: str
    features: list[str]
    weighting: str


def settings(labels: Sequence[str], method: str | None, features: str | Sequence[str] | None) -> MethodSettings:
    """What is not given goes by the labels: the exact spelling shows a scribe, and the choice of words an author."""
    fields = set(labels) or {"place"}
    usual_method, usual_features = DEFAULT_METHOD, "trigrams"
    if fields <= SCRIBES or fields <= AUTHORS:
        usual_method, usual_features = ("likelihood", "exact") if fields <= SCRIBES else ("svr", "style")
    choices = "spelling" in feature_names(features or "default")  # these are no counts
    name = (DEFAULT_METHOD if choices else usual_method) if method in (None, "default") else method_name(str(method))
    if choices and name == "likelihood":
        raise UsageError("The method likelihood needs counts, which the features `spelling` are not. Use ridge.")
    names = feature_names(_FEATURES.get(name, usual_features) if features is None else features)
    return MethodSettings(name, names, _WEIGHTINGS.get(name, "thesis"))


def method_name(name: str) -> str:
    method = METHOD_ALIASES.get(name, name)
    require_choice("method", method, METHODS)
    return method


def scorer(method: str, bounds: Sequence[int]) -> Scorer:
    """Any method but the default."""
    if method == "vote" and len(bounds) < 3:
        raise UsageError("A vote needs several sets of features, such as trigrams,variants,rules.")
    if method in (bounded := {"vote": MajorityVote, "svr": SupportVectors, "combined": Combination}):
        return bounded[method](tuple(bounds))
    plain = {"nearest": NearestNeighbour, "profiling": LinguisticProfiling, "likelihood": Likelihood, "delta": Delta}
    return plain[method]() if method in plain else ScikitScorer(method)
