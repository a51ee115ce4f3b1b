import numpy as np

from varkit.corpus.stream import WordStream
from varkit.engine import choices
from varkit.engine.variants.keys import spelling_keys

STREAM = WordStream.of(["gat got gaf gif ghat ghat ghif", "otherwise otherwyse gat"])
WORDS, KEYS = np.arange(len(STREAM.types)), spelling_keys(STREAM.types)


def marked_counts(variables, text=0):
    """For each marked variant: its times and its occasions."""
    times, occasions = variables.counts(STREAM.counts)
    return {variables.names[n]: (times[text, n], occasions[text, n]) for n in np.flatnonzero(variables.marked)}


def test_a_spelling_is_counted_against_its_alternatives():
    variables = choices.spellings(STREAM.types, [["gat", "ghat"], ["gif", "ghif", "gyf"]])
    assert marked_counts(variables) == {"gat": (1, 3), "ghat": (2, 3), "gif": (1, 2), "ghif": (1, 2), "gyf": (0, 2)}


def test_the_word_otherwise_is_a_variant_like_any_other():
    variables = choices.spellings(STREAM.types, [["otherwise", "otherwyse"]])
    assert marked_counts(variables, 1) == {"otherwise": (1, 2), "otherwyse": (1, 2)}


def test_the_commonest_and_the_rare_ways_to_write_a_letter_only_make_up_its_occasions():
    assert marked_counts(choices.key_letters(STREAM.types, WORDS, KEYS)) == {"gh for g / #_V": (3, 7)}
    assert marked_counts(choices.letter_bigrams(STREAM.types, WORDS))["h after g"] == (3, 7)


def test_a_doubled_letter_belongs_to_its_own_letter_of_the_key():
    forms = ["vallen", "wallen", "valen", "walen", "halen"]
    assert choices.key_letters(forms, np.arange(5), spelling_keys(forms)).only_marked().names == ["ll for l / V_V"]


def test_a_frequent_word_counts_in_any_spelling_against_all_words():
    counts = marked_counts(choices.frequent_words(STREAM, WORDS[:5], KEYS))
    assert counts == {"gat": (3, 7), "got": (1, 7), "gaf": (1, 7), "gif": (1, 7)}
