"""Everything that `import varkit` offers."""

from varkit.api.alignment import Alignment, align
from varkit.api.classification import (
    ClassifierModel,
    classify,
    evaluate_classifier,
    load_classifier,
    train_classifier,
)
from varkit.api.models import describe_model, list_models
from varkit.api.normalisation import normalise
from varkit.api.normaliser_evaluation import evaluate_normaliser
from varkit.api.normaliser_model import NormaliserModel, load_normaliser
from varkit.api.normaliser_training import train_normaliser
from varkit.api.spellings import Expansion, expand, match
from varkit.api.variation import RuleTable, VariantReport, rules, variants
from varkit.corpus.dates import Date, parse_date
from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import Token, tokenise
from varkit.engine.corpus_rules import RuleUse
from varkit.engine.matching import Match
from varkit.engine.rules import Rule, read_rules
from varkit.engine.variants import VariantList, Variation
from varkit.errors import InputError, UsageError, VarkitError
from varkit.formats.reading import Corpus, read_corpus
from varkit.normaliser.evaluation import NormaliserEvaluation
from varkit.normaliser.passage import Normaliser, Passage, Readings
from varkit.normaliser.results import Normalised, NormalisedWord
from varkit.normaliser.word_rules import WordRule
from varkit.verify.classifier import Classifier
from varkit.verify.dater import Dater
from varkit.verify.features import Features
from varkit.verify.results import Evaluation
from varkit.verify.verdicts import DateVerdict, LabelVerdict, Verdict
from varkit.verify.verifier import Verifier

__all__ = [
    "Alignment", "Classifier", "ClassifierModel", "Corpus", "Date", "DateVerdict", "Dater", "Document", "Evaluation",
    "Expansion", "Features", "InputError", "LabelVerdict", "Match", "Normalised", "NormalisedWord", "Normaliser",
    "NormaliserEvaluation", "NormaliserModel", "Passage", "Readings", "Rule", "RuleTable", "RuleUse", "Token",
    "UsageError", "VariantList", "VariantReport", "Variation", "VarkitError", "Verdict", "Verifier", "Word",
    "WordRule", "align", "classify", "describe_model", "evaluate_classifier", "evaluate_normaliser", "expand",
    "list_models", "load_classifier", "load_normaliser", "match", "normalise", "parse_date", "read_corpus",
    "read_rules", "rules", "tokenise", "train_classifier", "train_normaliser", "variants",
]  # fmt: skip
