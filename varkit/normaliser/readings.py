"""A normaliser's readings of a passage, and the protocol of a plug-in."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from varkit.arrays import Array
from varkit.corpus.passage import Passage
from varkit.errors import InputError

CHOICES = 5
MIN_PROBABILITY = 0.002  # a reading that is less likely is not reranked


@dataclass
class Readings:
    """`types` (words,) number the words' types, which have CHOICES `choices` each: the form, then others or blanks.
    `probabilities` is (words, CHOICES), and `old_probability` (words,) is that of old spelling around the word.
    `listed` are the modern words that the normaliser knows, and `names` those of them that keep a capital.
    """

    choices: list[str]
    types: Array
    probabilities: Array
    old_probability: Array
    listed: Container[str] = ()
    names: Container[str] = ()

    @classmethod
    def of(cls, passage: Passage, ranked: Iterable[Iterable[tuple[str, float]]]) -> "Readings":
        """From the modern words, with their probabilities, for each of `passage.forms`. A word may have none."""
        given = [list(readings) for readings in ranked]
        if len(given) != len(passage):
            raise InputError(f"The normaliser gave {len(given):,} lists of readings for {len(passage):,} words.")
        if any(isinstance(reading, str) for readings in given for reading in readings):
            raise InputError("Each of a normaliser's readings is a pair: a word and its probability.")
        choices, probabilities = choice_table(passage.forms, given)
        return cls(choices, np.arange(len(passage)), probabilities, np.ones(len(passage)))

    def best(self) -> Array:
        """For each word, the place of its likeliest reading in `choices`."""
        return self.types * CHOICES + self.probabilities.argmax(axis=1)

    def discount(self, factors: Array) -> None:
        """Multiply each word's probabilities by its factor, and give the rest to leaving it as it is."""
        self.probabilities *= factors[:, None]
        self.probabilities[:, 0] += 1 - factors


def choice_table(forms: Sequence[str], ranked: Sequence[Sequence[tuple[str, float]]]) -> tuple[list[str], Array]:
    """The choices and probabilities of `Readings`, for each form."""
    choices, probabilities = [""] * (CHOICES * len(forms)), [0.0] * (CHOICES * len(forms))
    choices[::CHOICES] = forms
    for start, form, readings in zip(range(0, len(choices), CHOICES), forms, ranked, strict=True):
        place = start + 1
        for word, probability in readings:
            if word == form:
                probabilities[start] = probability
            elif place < start + CHOICES:
                choices[place], probabilities[place] = word, probability
                place += 1
    return choices, np.array(probabilities, np.float32).reshape(-1, CHOICES)


@runtime_checkable
class Normaliser(Protocol):
    """What a plug-in provides. Tokens, capitals, the threshold, the user's lists and the output are varkit's."""

    def read(self, passage: Passage) -> Readings: ...
