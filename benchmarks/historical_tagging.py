"""The Historical Tagger beside its pipeline alone: `python -m benchmarks.historical_tagging`.

Bredero is only ever scored. Designs were chosen on the training splits of the corpora whose development splits follow.
"""

import re
import sys
import time
from itertools import islice, pairwise

import spacy
from lxml import etree
from spacy.tokens import Doc

import varkit
from benchmarks.corpora import DATA
from varkit.corpus.split import Split
from varkit.corpus.tokens import is_word
from varkit.models.catalogue import installed_models

CORPORA = ("dbnl-excerpts-17", "dictionary-quotations-17", "letters-as-loot", "clvn")
# The Dutch Language Institute's classes as CGN's. The two differ in more than names, so no tagger can get all.
CLASSES = {"AA": "ADJ", "ADP": "VZ", "ADV": "BW VNW", "CONJ": "VG", "INT": "TSW", "NOU-C": "N", "NOU-P": "N SPEC"}
CLASSES |= {"NUM": "TW", "PD": "VNW", "RES": "SPEC", "VRB": "WW"}


def main_classes(tag):
    """Of each word in the token, with _ between as in the gold."""
    return "_".join(part.partition("|")[0] for part in tag.split("+"))


def share(hits):
    hits = list(hits)
    return f"{sum(hits) / len(hits):.1%}"


def alone(nlp, lines):
    """Each token's tags and lemmas from the pipeline alone. A _ parts the words of a token."""
    found = []
    for line in lines:
        parts = [token.split("_") if token.strip("_") == token else [token] for token in line]
        tokens = iter(nlp(Doc(nlp.vocab, [word or "_" for words in parts for word in words])))
        pieces = [list(islice(tokens, len(words))) for words in parts]
        found += [("+".join(one.tag_ for one in own), "+".join(one.lemma_ for one in own)) for own in pieces]
    return found


def ours(nlp, model, lines, **options):
    document = varkit.Document.of_lines("text", [list(map(varkit.Word, line)) for line in lines])
    return varkit.tag([document], model, modern=nlp, **options)[0]


def bredero(nlp):
    """Tags from each source, and the gold classes."""
    rows = [line.split("\t") for line in (DATA / "clin/1616-bredero.tsv").read_text("utf-8").splitlines()]
    old, new = ([row[side].split() for row in rows] for side in (0, 1))
    gold = [line.split()[1] for line in (DATA / "clin/1616-bredero-pos.txt").read_text("utf-8").splitlines() if line]
    tags = {"unchanged": [tag for tag, _ in alone(nlp, old)], "varkit": ours(nlp, "early-modern-dutch", old).tags}
    return tags | {"gold translation": [tag for tag, _ in alone(nlp, new)]}, gold


def print_bredero(nlp):
    sources, gold = bredero(nlp)
    print(f"Bredero, {len(gold):,} tokens\tall a token's classes\tits first class\tfirst class is the whole gold tag")
    for name, tags in sources.items():
        pairs = list(zip(map(main_classes, tags), gold, strict=True))
        firsts = [(found.partition("_")[0], right) for found, right in pairs]
        tests = [(a == b for a, b in pairs), (a == b.partition("_")[0] for a, b in firsts), (a == b for a, b in firsts)]
        print(name, *map(share, tests), sep="\t")


def print_corpora(nlp):
    print("\ncorpus\twords\tclass alone\tvarkit\tlemma alone\tvarkit")
    confident = []
    for name in CORPORA:
        (document,) = varkit.read_corpus(DATA / "tagging" / f"{name}.dev.tsv")
        lines = _lines(document)
        tagged = ours(nlp, "early-modern-dutch", lines)
        scored = [(n, word) for n, word in enumerate(document.words) if is_word(word.form) and not word.is_part]
        sources = alone(nlp, lines), list(zip(tagged.tags, tagged.lemmas, strict=True))
        classes = [[_has_class(found[n][0], word.tag) for n, word in scored] for found in sources]
        lemmas = [[_bare(found[n][1]) == _bare(word.lemma) for n, word in scored] for found in sources]
        print(name, len(scored), *map(share, classes + lemmas), sep="\t")
        confident += zip((tagged.words[n].confidence for n, _ in scored), classes[1], lemmas[1], strict=True)
    print("\nconfidence\twords\tright class\tright lemma")
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 1.01)):
        _, classes, lemmas = zip(*(row for row in confident if low <= row[0] < high), strict=True)
        print(f"from {low}", len(classes), share(classes), share(lemmas), sep="\t")


def _lines(document):
    split = Split.of(document)
    starts = [number for number, gap in enumerate(split.gaps[:-1]) if "\n" in gap]
    return [split.words[start:end] for start, end in pairwise([0, *starts, len(split.words)])]


def _has_class(tag, gold):
    first = gold.partition("+")[0]
    allowed = "LID" if "subtype=art" in first else CLASSES.get(first.partition("(")[0], "")
    return re.split(r"[|+]", tag)[0] in allowed.split()


def _bare(lemma):
    return lemma.lower().replace("_", "")  # the Dutch pipelines mark the parts of a compound


def print_english(nlp):
    tokens = list(etree.parse(DATA / "formats/tei-tokenised-earlyprint.xml").iter("{*}w", "{*}pc"))
    tokens = [token for token in tokens if "".join(token.itertext()).strip()]
    line = ["".join(token.itertext()).strip() for token in tokens]
    gold = [(n, token.get("lemma")) for n, token in enumerate(tokens) if token.get("lemma")]
    sources = [lemma for _, lemma in alone(nlp, [line])], ours(nlp, "early-modern-english", [line]).lemmas
    scores = [share(_bare(found[n].partition("+")[0]) == _bare(lemma) for n, lemma in gold) for found in sources]
    print(f"\nEarlyPrint, {len(gold):,} lemmas: alone {scores[0]}, varkit {scores[1]}")


def print_speed(nlp, model, corpus, **options):
    """Processor time, with the pipeline loaded and the normaliser not."""
    lines = [line.partition("\t")[0] for line in (DATA / "parallel" / corpus).read_text("utf-8").splitlines()[:1500]]
    start = time.process_time()
    (tagged,) = varkit.tag([varkit.Document("text", "\n".join(lines))], model, modern=nlp, **options)
    tokens, middle = len(tagged.tags), time.process_time()
    for _ in () if options else nlp.pipe(lines):
        pass
    whole = "" if options else f"; the whole pipeline alone {tokens / (time.process_time() - middle):,.0f}"
    print(model, *options, f"{tokens:,} tokens, {tokens / (middle - start):,.0f} a second{whole}")


if __name__ == "__main__":
    dutch, english = spacy.load("nl_core_news_md"), spacy.load("en_core_web_sm")
    print_bredero(dutch)
    print_corpora(dutch)
    print_english(english)
    print_speed(dutch, "early-modern-dutch", "statenvertaling.tsv")
    print_speed(english, "early-modern-english", "kjv.tsv")
    if "usas-english" not in installed_models():
        sys.exit("To time the semantic fields, run `varkit models get usas-english`.")
    print_speed(english, "early-modern-english", "kjv.tsv", semantic="usas-english", date=1611)
