"""Everything that `import varkit` offers."""

from varkit.api.classification import (
    ClassifierModel,
    classify,
    evaluate_classifier,
    load_classifier,
    train_classifier,
)
from varkit.api.models import describe_model, list_models
from varkit.api.variation import RuleTable, VariantReport, rules, variants
from varkit.corpus.dates import Date, parse_date
from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import Token, tokenise
from varkit.engine.corpus_rules import RuleUse
from varkit.engine.rules import Rule, read_rules
from varkit.engine.variants import VariantList, Variation
from varkit.errors import InputError, UsageError, VarkitError
from varkit.formats.reading import Corpus, read_corpus
from varkit.verify.classifier import Classifier
from varkit.verify.dater import Dater
from varkit.verify.features import Features
from varkit.verify.results import Evaluation
from varkit.verify.verdicts import DateVerdict, LabelVerdict, Verdict
from varkit.verify.verifier import Verifier

__all__ = [
    "Classifier", "ClassifierModel", "Corpus", "Date", "DateVerdict", "Dater", "Document", "Evaluation",
    "Features", "InputError", "LabelVerdict", "Rule", "RuleTable", "RuleUse", "Token", "UsageError",
    "VariantList", "VariantReport", "Variation", "VarkitError", "Verdict", "Verifier", "Word", "classify",
    "describe_model", "evaluate_classifier", "list_models", "load_classifier", "parse_date", "read_corpus",
    "read_rules", "rules", "tokenise", "train_classifier", "variants",
]  # fmt: skip
