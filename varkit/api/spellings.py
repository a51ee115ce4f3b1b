"""From an old form to modern words, and from a word to its old spellings."""

from collections.abc import Iterable

from varkit.engine.generation.generator import DEFAULT_MIN_PROBABILITY, with_modern_form
from varkit.engine.matching.matcher import Match
from varkit.errors import InputError, UsageError, require_range
from varkit.formats.arguments import Source
from varkit.models.catalogue import plug_in
from varkit.models.normaliser import ModelSource, load_normaliser
from varkit.models.spellings import (
    PLUG_INS,
    ExpandedSpelling,
    Expansion,
    Matcher,
    _forms,
    _kind,
    _matched_by,
    _modern,
    _nearest,
    _worth_a_query,
)
from varkit.normaliser.model import familiar


def match(words: str | Iterable[str], model: ModelSource | Matcher, *, top: int = 5) -> list[list[Match]]:
    """For each old form, its likeliest modern words, out of context."""
    require_range("top", top, 1)
    if isinstance(model, str) and (make := plug_in(PLUG_INS, model)):
        if not isinstance(made := make(), Matcher):
            raise InputError(f"The plug-in {model} made no matcher: that needs a method rank(forms, most).")
        model = made
    if isinstance(model, Matcher):
        return _matched_by(model, _forms(words), top)
    return load_normaliser(model).trained.matcher.match(_forms(words), top)


def expand(
    words: str | Iterable[str] | None,
    model: ModelSource,
    *,
    threshold: float = DEFAULT_MIN_PROBABILITY,
    top: int | None = None,
    texts: Source | None = None,
) -> list[Expansion]:
    """Each word's attested and predicted spellings; with None, those of every modern word in the model's pairs.

    A prediction's changes must together be as likely as `threshold`. `texts` add the forms in them that the model
    does not know and that are nearest to a spelling of the word. An old form is taken for its modern word.
    """
    if not 0 < threshold <= 1 or (top is not None and top < 1):
        raise UsageError(f"threshold must be above 0 and at most 1, and top 1 or more; got {threshold} and {top}.")
    loaded = load_normaliser(model)
    attested = loaded.variant_lists(None if words is None else _modern(_forms(words), loaded))
    wanted = [variants.lemma for variants in attested]
    expanded = loaded.generator.expand([with_modern_form(variants) for variants in attested], threshold)
    nearest = _nearest(loaded, wanted, expanded, texts) if texts is not None else [[] for _ in wanted]
    methods, expansions = loaded.trained.matcher.methods, []
    for variants, spellings, found in zip(attested, expanded, nearest, strict=True):
        total, seen = sum(spelling.expected for spelling in spellings), variants.forms
        common = familiar(methods, [spelling.form for spelling in spellings])
        own = [
            ExpandedSpelling(form, _kind(form, variants), seen.get(form, 0), expected / total)
            for (form, _, expected), is_common in zip(spellings, common, strict=True)
            if _worth_a_query(form, variants, is_common or form in methods.vocabulary.index.numbers)
        ]
        expansions.append(Expansion(variants.lemma, own[:top] + found))
    return expansions
