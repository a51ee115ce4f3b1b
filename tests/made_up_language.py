"""A made-up language whose old spelling has c for k, sometimes y for i, and sometimes a final e.

Its old *tho* is *do* after *na*, and otherwise *to*.
"""

import random

_chance = random.Random(0)
WORDS = sorted(
    {"".join(_chance.choice("bklmnprs") + _chance.choice("aiou") for _ in range(3)) + "n" for _ in range(900)}
)


def old(word, rng):
    return word.replace("k", "c").replace("i", rng.choice("iy")) + rng.choice(["", "e"])


def sentences(count, seed):
    rng = random.Random(seed)
    for _ in range(count // 8):
        words = [(old(word, rng), word) for word in rng.choices(WORDS, k=6)]
        words[3:3] = rng.choice([[("na", "na"), ("tho", "do")], [("ut", "ut"), ("tho", "to")]])
        yield words


def pair_rows(count, seed):
    return "\n".join("".join(f"{form}\t{norm}\n" for form, norm in words) for words in sentences(count, seed))
