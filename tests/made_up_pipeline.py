"""spaCy's blank English, which takes long to make because of its tokeniser's exceptions."""

from functools import cache

import spacy
from spacy.lang.en import English


@cache
def _english():
    return spacy.blank("en")


def blank_english():
    """They all share one vocabulary and tokeniser, so no test may change those."""
    return English(_english().vocab, create_tokenizer=lambda _: _english().tokenizer)


def without_exceptions(nlp):
    """Such a pipeline is quick to load when it has been saved."""
    own = nlp.tokenizer
    patterns = own.prefix_search, own.suffix_search, own.infix_finditer
    nlp.tokenizer = spacy.tokenizer.Tokenizer(nlp.vocab, {}, *patterns)
    return nlp
