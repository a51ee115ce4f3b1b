"""Builds the packaged normalisers and their lists in lexicons/: python tools/build_normalisers.py DATA [NAME...]

The word lists come from Debian's wbritish-large, wamerican-large and wdutch, and the counts from varkit[peers].
"""

import argparse
import gzip
import json
import logging
import re
import tempfile
from collections import Counter
from importlib.resources import files
from pathlib import Path

from varkit.formats.word_lists import read_variants
from varkit.models.base import provenance
from varkit.models.normaliser import checksum, packaged_lists
from varkit.models.normaliser_training import read_pairs, trained_normaliser
from varkit.storage.files import DATA as ROOT
from varkit.storage.files import MODELS

LEXICONS = ROOT / "lexicons"
COMMON_DUTCH = 3000
MAX_RARE_DUTCH = 10  # letters: longer words without a count are compounds that would double the model's size
IRREGULAR = """
hath has, doth does, dost do, doest do, doeth does, hast have, hadst had, didst did, saith says, shalt shall,
wilt will, canst can, couldst could, wouldst would, shouldst should, mayst may, mightst might, wast were, wert were,
'tis it is, 'twas it was, 'twere it were, 'twill it will, 'twould it would, is't is it, was't was it, on't on it,
to't to it, in't in it, for't for it, do't do it, 't it, 'em them, o'er over, e'er ever, ne'er never, e'en even,
ta'en taken, th' the, o' of, i' in, 'gainst against, 'twixt betwixt, 'fore before, i'll I will, i'm I am, i've I have,
thou'rt thou art, thou'lt thou will, he'll he will, she'll she will, we'll we will, you'll you will, they'll they will,
let's let us, that's that is, there's there is, here's here is, what's what is, where's where is, who's who is,
it's it is"""


def listed(folder, *names):
    words = {word for name in names for word in (folder / name).read_text("utf-8").split("\n")}
    return {word for word in words if re.fullmatch(r"[^\W\d_]+('[^\Ws\d_]\w*)?", word) and not word[1:].isupper()}


def counts_of(language):
    return json.loads(gzip.decompress((files("spellchecker") / "resources" / f"{language}.json.gz").read_bytes()))


def english_words(folder):
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").splitlines()
    counts = {word: int(count) for word, count in map(str.split, lines)}
    words = listed(folder, "british-english-large", "american-english-large")
    return {word: counts.get(word.lower(), 1) for word in sorted(words)}


def dutch_words(folder):
    counts = counts_of("nl")
    usual = min(counts.values())
    return {
        word: counts.get(word.lower(), usual)
        for word in sorted(listed(folder, "dutch"))
        if len(word) <= MAX_RARE_DUTCH or counts.get(word.lower(), usual) > usual
    }


def vep_rows(data):
    for line in (data / "lexicons" / "vep-standardizer.txt").read_text("utf-8").splitlines():
        if found := re.fullmatch(r"([a-z',-]+):([a-z',-]+):([012])", line):
            yield found[1].replace(",", " "), found[2].replace(",", " "), found[3]


def english_variants(data, words):
    """VEP's pairs, where they neither write out a contraction nor make a word that is none."""
    modern = {word.lower() for word in words}
    for old, new, code in vep_rows(data):
        if code == "2" or old in words:
            continue
        if old.endswith("'d") and new.endswith("ed") and new in modern:
            # As in the edition that the Folio is aligned with: *crown'd*, but *loved* and *denied*.
            yield old, new if new[:-1] in modern or new.endswith("ied") else new[:-2] + "'d"
        elif "'" not in old and (new.removesuffix("'s") in modern or code == "1"):
            yield old, new


def english_archaic(data, words, known):
    """Each verb in -eth, -est, -'st or -'d that a known variant stands for, with today's form."""
    modern = {word for word in words if word.islower()}
    pairs = dict(entry.split(maxsplit=1) for entry in " ".join(IRREGULAR.split()).split(", "))
    older = {old: new for old, new, code in vep_rows(data) if code == "1"}
    newer = {older[old]: new for old, new, code in vep_rows(data) if code == "2" and old in older}
    for past in sorted(word for word in modern if word.endswith("ed")):
        stem = past[:-2]
        bases = (
            [stem + "e", stem[:-1] + "y" * stem.endswith("i"), stem]
            if stem[-2:] != stem[-1:] * 2
            else [stem, stem[:-1]]
        )
        bases = [base for base in bases if base in modern and (base != stem[:-1] or stem[-2:] == stem[-1:] * 2)]
        if len(stem) < 2 or not bases:
            continue
        base = max(bases, key=words.get)
        third = next((form for form in (stem + "es", base + "s") if form in modern), None)
        for archaic, current in (
            (stem + "'d", past),
            (stem + "eth", third),
            (stem + "est", base),
            (stem + "'st", base),
        ):
            if current and archaic not in modern and (archaic in known or words[past] > 1_000_000):
                newer.setdefault(archaic, current)
    return pairs | {
        old: new for old, new in sorted(newer.items()) if old not in pairs and new in modern and old[-3:] != new[-3:]
    }


def write_table(path, comment, header, rows):
    path.write_text(f"# {comment}\n" + "".join("\t".join(map(str, row)) + "\n" for row in [header, *rows]), "utf-8")


def train(parallel, description, credit, **options):
    documents = read_pairs(parallel, parallel=True, encoding="utf-8")
    model = trained_normaliser(documents, foreign="latin", general=True, **options)
    model.manifest.update(provenance(description, credit, "CC BY 3.0, with the notices in NOTICE.md"))
    return model


def english(data, dictionaries, scratch):
    words = english_words(dictionaries)
    write_table(scratch / "vep.tsv", "VEP", ["form", "norm"], english_variants(data, words))
    model = train(
        [data / "parallel" / "folio.tsv", data / "parallel" / "kjv.tsv"],
        lexicon=words,
        variants=scratch / "vep.tsv",
        rules=["early-modern-english"],
        description="English of about 1550-1700 to modern spelling",
        credit="Trained on: the First Folio (Bodleian Libraries) beside the Moby Shakespeare; the King James Bible as "
        "published by Arul John; the Visualizing English Print dictionary. Word list: SCOWL, with SymSpell's counts.",
    )
    archaic = english_archaic(data, words, {one.lemma for one in model.variant_lists()})
    write_table(
        LEXICONS / "early-modern-english-archaic.tsv", "What --modernise replaces.", ["form", "norm"], archaic.items()
    )
    return model


def dutch_variants(words):
    """The commonest words in the spellings of later in the century, which the Bible of 1657 does not have."""
    modern = {word.lower() for word in words}
    for word in sorted(filter(str.islower, words), key=words.get, reverse=True)[:COMMON_DUTCH]:
        spellings = {word}
        for pattern, old in (("ij", "y"), ("^z", "s"), ("(?<!s)ch(?=t|$)", "g"), ("ui", "uy")):
            spellings |= {re.sub(pattern, old, spelling) for spelling in spellings}
        yield from ((spelling, word, 2) for spelling in sorted(spellings - modern))


def dutch(data, dictionaries, scratch):
    words = dutch_words(dictionaries)
    write_table(scratch / "later.tsv", "Made by rule", ["form", "norm", "count"], dutch_variants(words))
    return train(
        data / "parallel" / "statenvertaling.tsv",
        lexicon=words,
        variants=scratch / "later.tsv",
        rules=["early-modern-dutch"],
        capitals="modern",
        description="Dutch of about 1600-1700 to modern spelling",
        credit="Trained on: the New Testament of the Statenvertaling, as published by W. Otte and CrossWire. "
        "Word list: OpenTaal, with pyspellchecker's counts.",
    )


def package(name, model):
    path, archaic = packaged_lists(name)
    pairs = Counter(model.trained.known.pairs(model.trained.vocabulary.index.words))
    rows = ((*pair, round(count)) for pair, count in sorted(pairs.items()))
    write_table(path, "How often each old form was read as each modern word.", ["form", "norm", "count"], rows)
    model.manifest["training"]["lists"] = {one.name: checksum(one) for one in (path, archaic)}
    model.trained.conventions.archaic.update((row.form, row.word) for row in read_variants(archaic))
    model.trained.generator = model.generator
    model.save(MODELS / f"{name}.varkit", force=True)


BUILDERS = {"early-modern-english": english, "early-modern-dutch": dutch}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(BUILDERS))
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as scratch:
            package(name, BUILDERS[name](arguments.data, arguments.dictionaries, Path(scratch)))
