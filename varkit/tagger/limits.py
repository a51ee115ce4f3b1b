"""How widely a tagger searches. Each model holds its own limits, since its rankers were fitted within them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Odds are against the best rival."""

    searched_up_to: int = 2  # a form with more tokens has shown its lemmas
    near_keys: int = 4
    spellings: int = 5  # the character model's beam
    listed_spellings: int = 3
    judged: int = 8
    lemmas: int = 4
    lemma_odds: float = 0.02
    readings: int = 24
    reading_odds: float = 0.003
    unknown_whole: float = -1.0  # the mean log odds that parts need if together they are no known spelling
