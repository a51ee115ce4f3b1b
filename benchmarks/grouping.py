"""Variant groups found without lemmas, scored against the lemmas of corpora that have them."""

from collections import defaultdict
from itertools import combinations

from benchmarks.corpora import read
from varkit.corpus.stream import WordStream
from varkit.engine.variants.grouping import lists_by_spelling
from varkit.engine.variants.keys import spelling_keys
from varkit.engine.variants.lists import lists_by_lemma, varying
from varkit.engine.variants.word_classes import tag_classifier


def scores(documents):
    """Precision: grouped pairs of forms that share a lemma. Recall: pairs in a variant list that are grouped."""
    gold = [variants for variants in lists_by_lemma(documents, tag_classifier()) if variants.word_class == "word"]
    lemmas = defaultdict(set)
    for variants in gold:
        for form in variants.forms:
            lemmas[form].add(variants.lemma)
    groups = [list(variants.forms) for variants in lists_by_spelling(WordStream.of(documents))]
    forms = [form for group in groups for form in group]
    by_key = defaultdict(list)
    for form, key in zip(forms, spelling_keys(forms), strict=True):
        by_key[key].append(form)

    def pairs(lists):
        return {pair for group in lists for pair in combinations(sorted(judged.intersection(group)), 2)}

    judged = lemmas.keys() & set(forms)
    wanted = pairs(variants.forms for variants in varying(gold))
    return {
        name: (
            sum(bool(lemmas[a] & lemmas[b]) for a, b in found) / len(found),
            len(found & wanted) / len(wanted),
        )
        for name, found in (("varkit", pairs(groups)), ("same spelling key", pairs(by_key.values())))
    }


def main():
    print("| Corpus | Method | Precision | Recall |\n|---|---|---|---|")
    for name in ("charters/ren-tagged.conllu", "tagging/dictionary-quotations-14.train.tsv"):
        for method, (precision, recall) in scores(read(name)).items():
            print(f"| {name} | {method} | {precision:.1%} | {recall:.1%} |")


if __name__ == "__main__":
    main()
