"""A made-up tagged language. *de* and a noun, a verb in *-et*, and *to* with a noun or a verb in *-en*.

*lop* is a noun after *de* and else a verb. *tode* is a clitic, *op* belongs to the verb before it, and scribes write
c or k, part *ge* from its word, and join *en* to the next.
"""

import random

from tests.made_up_language import WORDS
from varkit import Word

NOUNS, VERBS = [word[:-1] for word in WORDS[:120]], [word[:-2] for word in WORDS[300::8]]


def _spelled(word, rng):
    return word.replace("k", rng.choice("ck"))


def _noun(rng):
    noun = rng.choice([*rng.sample(NOUNS, 4), "lop"])
    return Word(_spelled(noun, rng), "N", noun)


def sentences(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        stem = rng.choice(VERBS)
        verb = Word(_spelled(stem, rng) + "et", "V", stem + "en")
        parted = [
            verb._replace(lemma="op" + verb.lemma, is_part=True),
            Word("op", "V", "op" + verb.lemma, is_part=True),
        ]
        predicate = rng.choice(
            [
                [verb, Word("tode", "P+D", "to+de"), _noun(rng)],
                [Word("en", "NEG", "ne"), verb],
                [Word("lop", "V", "lopen"), Word("ge" + _spelled(stem, rng), "PART", stem + "en")],
                [parted[0], Word("de", "D", "de"), _noun(rng), parted[1]],
            ]
        )
        name = Word("Jan", "NAME", "Johannes")
        yield [*rng.choice([[Word("de", "D", "de"), _noun(rng)], [name]]), *predicate, Word(".", "PC")]


def written(words):
    return " ".join(word.form for word in words).replace(" en ", " en").replace(" ge", " ge ")


def rows(count, seed):
    return "\n".join(
        "".join(f"{w.form}\t{w.tag}\t{w.lemma}\t{'part' * w.is_part}\n" for w in words)
        for words in sentences(count, seed)
    )


def conllu(count, seed):
    return "".join(
        f"# written = {written(words)}\n"
        + "".join(
            f"{n}\t{w.form}\t{w.lemma or '_'}\t_\t{w.tag}\t_\t_\t_\t_\t{'PartOf=1' if w.is_part else '_'}\n"
            for n, w in enumerate(words, 1)
        )
        + "\n"
        for words in sentences(count, seed)
    )
