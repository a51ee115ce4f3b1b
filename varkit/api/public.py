"""Everything that `import varkit` offers. Type checkers import this; at run time it is only read, as a list."""

from varkit.api.alignment import Alignment, align
from varkit.api.batch.running import BatchSummary, run_batch
from varkit.api.classification import (
    ClassifierModel,
    classify,
    evaluate_classifier,
    explain,
    load_classifier,
    train_classifier,
)
from varkit.api.conversion import convert
from varkit.api.dialects import dialects
from varkit.api.downloads import get_model
from varkit.api.models import describe_model, list_models
from varkit.api.normalisation import normalise
from varkit.api.normaliser_evaluation import evaluate_normaliser
from varkit.api.normaliser_model import NormaliserModel, load_normaliser
from varkit.api.normaliser_training import train_normaliser
from varkit.api.project import Project
from varkit.api.searching import search
from varkit.api.segmentation import breaks
from varkit.api.spellings import Expansion, expand, match
from varkit.api.tagger_evaluation import evaluate_tagger
from varkit.api.tagger_model import TaggerModel, load_tagger
from varkit.api.tagger_training import train_tagger
from varkit.api.tagging import tag
from varkit.api.variation import RuleTable, VariantReport, rules, variants
from varkit.api.writers import writers
from varkit.concordance.results import Concordance, Hit
from varkit.corpus.dates import Date, parse_date
from varkit.corpus.document import Document, Reading, Word
from varkit.corpus.tagged import Tagged, TaggedWord
from varkit.corpus.tokens import Token, tokenise
from varkit.editing.edits import ConflictError, Edit
from varkit.editing.search import Query
from varkit.editing.view import ReviewedWord
from varkit.engine.corpus_rules import RuleUse
from varkit.engine.matching import Match
from varkit.engine.rules import Rule, read_rules
from varkit.engine.variants import VariantList, Variation
from varkit.errors import InputError, UsageError, VarkitError
from varkit.formats.reading import Corpus, read_corpus
from varkit.formats.uploads import Upload
from varkit.normaliser.evaluation import NormaliserEvaluation
from varkit.normaliser.passage import Normaliser, Passage, Readings
from varkit.normaliser.results import Normalised, NormalisedWord
from varkit.normaliser.word_rules import WordRule
from varkit.tagger.analyses import Analyses, Tagger
from varkit.tagger.evaluation import TaggerEvaluation
from varkit.verify.breaks.results import Break, BreakReport
from varkit.verify.classifier import Classifier
from varkit.verify.dater import Dater
from varkit.verify.dialects.survey import Dialects
from varkit.verify.explanation import Explanation
from varkit.verify.features import Features
from varkit.verify.results import Evaluation
from varkit.verify.styles import Styles
from varkit.verify.verdicts import DateVerdict, LabelVerdict, Verdict
from varkit.verify.verifier import Verifier

__all__ = [
    "Alignment", "Analyses", "BatchSummary", "Break", "BreakReport", "Classifier", "ClassifierModel", "Concordance",
    "ConflictError", "Corpus", "Date", "DateVerdict", "Dater", "Dialects", "Document", "Edit", "Evaluation",
    "Expansion", "Explanation", "Features", "Hit", "InputError", "LabelVerdict", "Match", "Normalised",
    "NormalisedWord", "Normaliser", "NormaliserEvaluation", "NormaliserModel", "Passage", "Project", "Query", "Reading",
    "Readings", "ReviewedWord", "Rule", "RuleTable", "RuleUse", "Styles", "Tagged", "TaggedWord", "Tagger",
    "TaggerEvaluation", "TaggerModel", "Token", "Upload", "UsageError", "VariantList", "VariantReport", "Variation",
    "VarkitError", "Verdict", "Verifier", "Word", "WordRule", "align", "breaks", "classify", "convert",
    "describe_model", "dialects", "evaluate_classifier", "evaluate_normaliser", "evaluate_tagger", "expand", "explain",
    "get_model", "list_models", "load_classifier", "load_normaliser", "load_tagger", "match", "normalise", "parse_date",
    "read_corpus", "read_rules", "rules", "run_batch", "search", "tag", "tokenise", "train_classifier",
    "train_normaliser", "train_tagger", "variants", "writers",
]  # fmt: skip
