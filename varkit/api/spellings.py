"""From an old form to modern words, and from a word to its old spellings."""

from collections.abc import Iterable

from varkit.engine.generation.generator import DEFAULT_MIN_PROBABILITY
from varkit.engine.matching.matcher import Match
from varkit.engine.matching.phonetic import PHONETIC_KEYS
from varkit.errors import UsageError, require_choice, require_range
from varkit.formats.arguments import Source
from varkit.models.normaliser import ModelSource, load_normaliser
from varkit.models.spellings import Expansion, Matcher, expand_forms, folded_forms, match_forms


def match(
    words: str | Iterable[str], model: ModelSource | Matcher, *, top: int = 5, phonetic: str | None = None
) -> list[list[Match]]:
    """For each old form, its likeliest modern words, out of context. `phonetic` overrides the model's phonetic key."""
    require_range("top", top, 1)
    if phonetic is not None:
        require_choice("phonetic", phonetic, PHONETIC_KEYS)
    return match_forms(folded_forms(words), model, top, phonetic)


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
    return expand_forms(None if words is None else folded_forms(words), loaded, threshold, top, texts)
