# Everything that `import varkit` offers. Type checkers read this, and so does lazy_loader.
from .api.batches import run_batch
from .api.breaks import breaks
from .api.classification import classify, evaluate_classifier, explain, train_classifier
from .api.conversion import convert
from .api.dialects import dialects
from .api.models import describe_model, get_model, list_models
from .api.normalisation import (
    align,
    evaluate_normaliser,
    evaluate_normalizer,
    normalise,
    normalize,
    train_normaliser,
    train_normalizer,
)
from .api.searching import search
from .api.spellings import expand, match
from .api.tagging import evaluate_tagger, tag, train_tagger
from .api.variation import rules, variants
from .api.writers import writers
from .batch.running import BatchSummary
from .breaks.results import Break, BreakReport
from .classify.classifier import Classifier
from .classify.dater import Dater
from .classify.evaluation.results import Evaluation
from .classify.explanation import Explanation
from .classify.features.vectoriser import Features
from .classify.verdicts import DateVerdict, LabelVerdict, Verdict
from .classify.verifier import Verifier
from .classify.writers import Styles
from .corpus.dates import Date, parse_date
from .corpus.document import Document, Reading, Word
from .corpus.passage import Passage
from .corpus.tagged import Tagged, TaggedWord
from .corpus.tokens import Token, tokenise
from .dataframes import to_dataframe
from .dialects.survey import Dialects
from .engine.matching.matcher import Match
from .engine.variants.corpus_rules import RuleUse
from .engine.variants.lists import VariantList, Variation
from .engine.variants.rules import Rule, read_rules
from .engine.variants.tables import RuleTable, VariantReport
from .errors import InputError, UsageError, VarkitError
from .formats.reading import Corpus, read_corpus
from .formats.uploads import Upload
from .models.classifier import ClassifierModel, load_classifier
from .models.normaliser import NormaliserModel, load_normaliser, load_normalizer
from .models.spellings import Expansion
from .models.tagger import TaggerModel, load_tagger
from .normaliser.evaluation import NormaliserEvaluation
from .normaliser.parallel_text import Alignment
from .normaliser.readings import Normaliser, Readings
from .normaliser.results import Normalised, NormalisedWord
from .normaliser.word_rules import WordRule
from .review.edits import ConflictError, Edit
from .review.project import Project
from .review.search import Query
from .review.view import ReviewedWord
from .search.results import Concordance, Hit
from .tagger.analyses import Analyses, Tagger
from .tagger.evaluation import TaggerEvaluation

__version__: str
__all__ = [
    "Alignment", "Analyses", "BatchSummary", "Break", "BreakReport", "Classifier", "ClassifierModel", "Concordance",
    "ConflictError", "Corpus", "Date", "DateVerdict", "Dater", "Dialects", "Document", "Edit", "Evaluation",
    "Expansion", "Explanation", "Features", "Hit", "InputError", "LabelVerdict", "Match", "Normalised",
    "NormalisedWord", "Normaliser", "NormaliserEvaluation", "NormaliserModel", "Passage", "Project", "Query", "Reading",
    "Readings", "ReviewedWord", "Rule", "RuleTable", "RuleUse", "Styles", "Tagged", "TaggedWord", "Tagger",
    "TaggerEvaluation", "TaggerModel", "Token", "Upload", "UsageError", "VariantList", "VariantReport", "Variation",
    "VarkitError", "Verdict", "Verifier", "Word", "WordRule", "align", "breaks", "classify", "convert",
    "describe_model", "dialects", "evaluate_classifier", "evaluate_normaliser", "evaluate_normalizer",
    "evaluate_tagger", "expand", "explain", "get_model", "list_models", "load_classifier", "load_normaliser",
    "load_normalizer", "load_tagger", "match", "normalise", "normalize", "parse_date", "read_corpus", "read_rules",
    "rules", "run_batch", "search", "tag", "to_dataframe", "tokenise", "train_classifier", "train_normaliser",
    "train_normalizer", "train_tagger", "variants", "writers",
]  # fmt: skip
