"""The peers, from varkit[peers]. Each takes words with counts, and returns a function from forms to words."""

import tempfile
from pathlib import Path

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein


def word_counts(model):
    """The model's own modern words, so that all search the same list."""
    vocabulary, known = model.trained.vocabulary, model.trained.known
    words = vocabulary.index.words
    counts = np.bincount(known.norms, known.counts, len(words)) + np.exp(vocabulary.commonness / 8)
    return dict(zip(words, counts.astype(int).tolist(), strict=True))


def plain(form):
    """None of them knows the long s."""
    return form.replace("ſ", "s")


def symspell_index(words):
    from symspellpy import SymSpell

    checker = SymSpell(max_dictionary_edit_distance=2)
    for word, count in words.items():
        checker.create_dictionary_entry(word, count)
    return checker


def symspellpy(words):
    from symspellpy import Verbosity

    checker = symspell_index(words)
    return lambda forms: [checker.lookup(plain(form), Verbosity.TOP, include_unknown=True)[0].term for form in forms]


def analiticcl(words):
    from analiticcl import SearchParameters, VariantModel, Weights

    with tempfile.TemporaryDirectory() as folder:
        alphabet, lexicon = Path(folder, "alphabet.tsv"), Path(folder, "lexicon.tsv")
        alphabet.write_text(
            "".join(f"{letter}\n" for letter in sorted(set("".join(words))) if letter.isalpha()), "utf-8"
        )
        lexicon.write_text("".join(f"{word}\t{count}\n" for word, count in words.items()), "utf-8")
        model = VariantModel(str(alphabet), Weights(), debug=False)
        model.read_lexicon(str(lexicon))
    model.build()
    settings = SearchParameters(max_edit_distance=2, max_anagram_distance=3, max_matches=5, freq_weight=0.1)
    found = lambda form: model.find_variants(plain(form), settings)  # noqa: E731
    return lambda forms: [next((one["text"] for one in found(form)), plain(form)) for form in forms]


def rapidfuzz_scan(words):
    commonest_first = sorted(words, key=words.get, reverse=True)
    return lambda forms: [
        process.extract(plain(form), commonest_first, scorer=Levenshtein.distance)[0][0] for form in forms
    ]


PEERS = {"symspellpy": symspellpy, "analiticcl": analiticcl}
