"""The peers at work on files. Each is given the place of its model, and returns a function.

They tokenise with one pattern.
"""

import json
import pickle
import re
from functools import cache

from benchmarks import other_taggers
from benchmarks.overall.features import ENGLISH, QUERY

WORD, TOKEN = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?"), re.compile(r"\w+|[^\w\s]")
TRAINING_SENTENCES = 2_000  # small models, which if anything flatter the peers' speed
LARGEST_KERNEL = 10_000  # texts


def _symspellpy(path):
    from symspellpy import SymSpell, Verbosity

    checker = SymSpell(max_dictionary_edit_distance=2)
    checker.load_pickle(path, compressed=False)
    corrected = cache(lambda form: checker.lookup(form.lower(), Verbosity.TOP, include_unknown=True)[0].term)
    return lambda file: WORD.sub(lambda word: corrected(word[0]), file.read_text("utf-8"))


def _save_symspellpy(path):
    import varkit
    from benchmarks import spell_checkers

    words = spell_checkers.word_counts(varkit.load_normaliser(ENGLISH))
    spell_checkers.symspell_index(words).save_pickle(path, compressed=False)


def _tagger(name):
    def loaded(path):
        tag = other_taggers.PEERS[name].load(path)
        return lambda file: tag([TOKEN.findall(line) for line in file.read_text("utf-8").splitlines()])

    def save(path):
        from benchmarks import corpora

        # UDPipe cannot encode ReN's lexicon, so it brings a Dutch one.
        corpus = "letters-as-loot.train.tsv" if name == "UDPipe" else "ren-texts.train.conllu"
        words = [word for document in corpora.read(f"tagging/{corpus}") for word in document.words]
        sentences = [words[start : start + 15] for start in range(0, len(words), 15)]
        other_taggers.PEERS[name].train(sentences[:: len(sentences) // TRAINING_SENTENCES], path, 1)

    return loaded, save


def _training_spacy(path):
    def train(folder):
        rows = [row.split("\t") for row in (folder / "rows.tsv").read_text("utf-8").splitlines()]
        words = [other_taggers.Word(*row[:3]) for row in rows if len(row) > 2]
        other_taggers.PEERS["spaCy"].train(
            [words[n : n + 15] for n in range(0, len(words), 15)], path, other_taggers.PASSES
        )

    return train


def _texts(file):
    from types import SimpleNamespace

    return [SimpleNamespace(**json.loads(line)) for line in file.read_text("utf-8").splitlines()]


def _kernel_ridge(path):
    baseline = pickle.loads(path.read_bytes())
    return lambda file: baseline.predict(_texts(file))


def _fitted(documents):
    from benchmarks.baselines import StrongBaseline, scored_places

    if len(documents) > LARGEST_KERNEL:
        raise MemoryError("Its memory grows with the square of the texts.")
    return StrongBaseline().fit(documents, scored_places(documents))


def _save_kernel_ridge(path):
    from benchmarks import corpora

    path.write_bytes(pickle.dumps(_fitted(corpora.ren())))


def _training_kernel_ridge(_):
    from varkit.formats.reading import read_corpus

    return lambda folder: _fitted(read_corpus(folder))


def _rapidfuzz(_):
    from rapidfuzz import fuzz, process

    def search(folder):
        texts = [file.read_text("utf-8") for file in sorted(folder.iterdir())]
        forms = list({form for text in texts for form in WORD.findall(text)})
        alike = {
            found[0]
            for found in process.extract(
                QUERY, forms, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70, limit=None
            )
        }
        return [
            text[max(0, w.start() - 40) : w.end() + 40] for text in texts for w in WORD.finditer(text) if w[0] in alike
        ]

    return search


def _ruptures(_):
    from benchmarks.break_baseline import baseline

    return lambda file: baseline(file.read_text("utf-8").split())


# How each is loaded, and how its model is made.
PEERS = {
    "symspellpy": (_symspellpy, _save_symspellpy),
    "spaCy's tagger": _tagger("spaCy"),
    "UDPipe": _tagger("UDPipe"),
    "kernel ridge": (_kernel_ridge, _save_kernel_ridge),
    "rapidfuzz": (_rapidfuzz, None),
    "ruptures": (_ruptures, None),
    "kernel ridge, training": (_training_kernel_ridge, None),
    "spaCy's tagger, training": (_training_spacy, None),
}


def model_path(name, folder):
    return folder / re.sub(r"\W+", "-", name)
