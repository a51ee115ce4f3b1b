"""Texts of any size: real lines in a new order, with made-up spellings, so that the vocabulary keeps growing.

Each kind of input is written by the function of its name. No model has seen the made-up spellings.
"""

import json
import random
from functools import cache, lru_cache
from itertools import count, cycle, islice

import varkit
from benchmarks import corpora

SIZES = {"page": 400, "book": 100_000, "library": 10_000_000}
WORDS_A_FILE = 50_000  # in a library
RARE_SHARE, RARE_FORMS = 0.08, 400_000  # which come to some 5,000 made-up forms in a book, and 150,000 in a library
_HABITS = "i>y e>ee s>ss c>k o>ou l>ll u>v t>th a>ae n>nn e> r>re d>de g>gh e>i"
HABITS = [habit.split(">") for habit in _HABITS.split()]


@cache
def _language(name):
    """Held-out lines, and the words that rare forms are made of."""
    if name == "english":
        text = "\n".join(corpora.pairs(f"english-{work}.dev").text for work in ("tempest", "pulter"))
        words = varkit.load_normaliser("early-modern-english").trained.vocabulary.index.words
    else:
        text = "\n".join(document.text for document in corpora.read("tagging/ren-texts.dev.conllu"))
        words = " ".join(d.text for d in corpora.read("tagging/ren-texts.train.conllu")).lower().split()
    return [line.split() for line in text.splitlines() if line.strip()], sorted(
        {w for w in words if w.isalpha() and len(w) > 4}
    )


@lru_cache(RARE_FORMS)
def _rare(language, rank):
    rng = random.Random(rank)
    word = rng.choice(_language(language)[1])
    for habit in rng.sample(HABITS, 4):
        word = word.replace(*habit, 1)
    return word


def _varied(words, language, rng):
    """Ranks are spread evenly in their logarithm, which is Zipf's law."""
    return " ".join(
        [_rare(language, int(RARE_FORMS ** rng.random())) if rng.random() < RARE_SHARE else word for word in words]
    )


def _text(language, size, rng):
    source, lines = _language(language)[0], []
    while size > 0:
        start = rng.randrange(len(source))
        for words in source[start : start + 20]:
            if size > 0:
                lines.append(_varied(words[:size], language, rng))
            size -= len(words)
    return "\n".join(lines) + "\n"


def _files(language, path, size, rng):
    path.mkdir()
    each = WORDS_A_FILE if size == SIZES["library"] else size
    for number in range(size // each):
        (path / f"{number:03}.txt").write_text(_text(language, each, rng), "utf-8")


def english(path, size, rng):
    _files("english", path, size, rng)


def low_german(path, size, rng):
    _files("low german", path, size, rng)


def one_text(path, size, rng):
    path.mkdir()
    (path / "text.txt").write_text(_text("low german", size, rng), "utf-8")


def tei(path, size, rng):
    english(plain := path.with_name(path.name + "-plain"), size, rng)
    varkit.run_batch("convert", plain, path, format="tei")


def charters(path, size, rng):
    """ReN's, which the packaged classifier has seen but for their made-up spellings. Any others it would refuse."""
    path.mkdir()
    drawn, names = cycle(rng.sample(documents := corpora.ren(), len(documents))), count()
    for number in range(max(1, size // WORDS_A_FILE)):
        left = min(size, WORDS_A_FILE)
        with (path / f"{number:03}.jsonl").open("w", encoding="utf-8") as file:
            while left > 0:
                words = (document := next(drawn)).text.split()
                labels = {name: document.value(name) for name in ("place", "year", "lat", "lon")}
                text = _varied(words[:left] if size == SIZES["page"] else words, "low german", rng)
                print(json.dumps({"id": str(next(names)), **labels, "text": text}), file=file)
                left -= len(words)


def _word_list(path, words):
    path.mkdir()
    for number in range(0, len(words), 5_000):
        (path / f"{number:07}.txt").write_text("\n".join(words[number : number + 5_000]), "utf-8")


def forms(path, size, rng):
    """The made-up forms that an English text of this size has."""
    ranks = (int(RARE_FORMS ** rng.random()) for _ in range(int(size * RARE_SHARE)))
    _word_list(path, list(dict.fromkeys(_rare("english", rank) for rank in ranks)))


def modern_words(path, size, rng):
    _word_list(path, rng.sample(_language("english")[1], size // SIZES["page"]))


def _rows(name, path, size, rng, words_in=lambda row: bool(row.strip())):
    """Training needs real annotation, of which there is a book's worth."""
    rows = (corpora.DATA / name).read_text("utf-8").splitlines(keepends=True)
    start, kept = rng.randrange(1, len(rows)), []
    for row in islice(cycle(rows[1:]), start, None):
        if (size := size - words_in(row)) < 0:
            break
        kept.append(row)
    path.mkdir()
    (path / "rows.tsv").write_text("".join(kept), "utf-8")


def pairs(path, size, rng):
    _rows("normalise/german-anselm.train.tsv", path, size, rng)


def tagged(path, size, rng):
    _rows("tagging/cg-lit.train.tsv", path, size, rng)


def parallel(path, size, rng):
    _rows("parallel/kjv.tsv", path, size, rng, lambda row: len(row.split("\t")[0].split()))


def made(kind, size, folder, seed):
    """A folder with the input, and the number of words in each of its files."""
    path, counts = folder / f"{kind}-{size}-{seed}", folder / f"{kind}-{size}-{seed}.json"
    if not counts.exists():
        globals()[kind](path, SIZES[size], random.Random(f"{size} {seed}"))
        files = sorted(path.glob("[!.]*"))
        words = (
            [SIZES[size]]
            if files[0].suffix == ".tsv"
            else [sum(len(d.text.split()) for d in varkit.read_corpus(f)) for f in files]
        )
        counts.write_text(json.dumps(words), "utf-8")
    return path, json.loads(counts.read_bytes())
