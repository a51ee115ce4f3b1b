"""The normaliser's accuracy: python -m benchmarks.normalising [sets|curves|english|dutch|modern|lists|generation]..."""

import gzip
import os
import sys
import time
from collections import Counter
from pathlib import Path

import varkit
from benchmarks import corpora, spell_checkers
from varkit.corpus.tokens import fold, is_word
from varkit.engine.generation.generator import Generator
from varkit.engine.variants.lists import lists_by_lemma
from varkit.normaliser.evaluation import bleu

ENGLISH, DUTCH = "early-modern-english", "early-modern-dutch"
# From Debian's packages anarchism and jargon-text.
MODERN = {"British": "anarchism/markdown/secA*.md*", "American": "jargon-text/jargon.txt.gz"}
DOCS = Path(os.environ.get("VARKIT_PROSE", "/usr/share/doc"))


def row(*cells):
    print(
        "|",
        " | ".join(f"{100 * cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def word_pairs(document):
    return [(fold(word.form), fold(word.norm)) for word in document.words if is_word(word.form) and is_word(word.norm)]


def look_up(pairs):
    return {form: norm for (form, norm), _ in reversed(Counter(pairs).most_common())}


def share_right(answers, pairs):
    return sum(answers.get(form, form) == norm for form, norm in pairs) / len(pairs)


def sets():
    row("Set", "varkit", "Unseen forms", "Best published", "Look-up", *spell_checkers.PEERS, "Training, s")
    for name, (stem, language, published) in corpora.NORMALISING.items():
        train, dev, start = corpora.pairs(f"{stem}.train"), corpora.pairs(f"{stem}.dev"), time.perf_counter()
        model = varkit.train_normaliser(train, lexicon=corpora.word_list(language))
        seconds, result = time.perf_counter() - start, varkit.evaluate_normaliser(dev, model)
        known, gold = look_up(word_pairs(train)), word_pairs(dev)
        unseen = sorted({form for form, _ in gold} - known.keys())
        words = spell_checkers.word_counts(model)
        peers = [known | dict(zip(unseen, make(words)(unseen), strict=True)) for make in spell_checkers.PEERS.values()]
        ours = result.value("accuracy"), result.value("accuracy on unseen forms")
        row(name, *ours, published, *(share_right(answers, gold) for answers in (known, *peers)), round(seconds))


def curves():
    row("Set", *(f"{size} words" for size in (100, 1000, 5000)))
    for name, (stem, language, _) in corpora.NORMALISING.items():
        train, dev = corpora.pairs(f"{stem}.train"), corpora.pairs(f"{stem}.dev")
        cells = []
        for size in (100, 1000, 5000):
            start = corpora.divided(train, size)[0]
            model = varkit.train_normaliser(start, lexicon=corpora.word_list(language))
            baseline = share_right(look_up(word_pairs(start)), word_pairs(dev))
            cells.append(f"{100 * varkit.evaluate_normaliser(dev, model).value('accuracy'):.1f} ({100 * baseline:.1f})")
        row(name, *cells)


def english():
    model, pulter = varkit.load_normaliser(ENGLISH), corpora.pairs("english-pulter.dev")
    for name, gold in (("The Tempest", corpora.pairs("english-tempest.dev")), ("Pulter", pulter)):
        result = varkit.evaluate_normaliser(gold, model)
        row(name, result.value("accuracy"), result.value("accuracy on unseen forms"), result.scores[0].unchanged)
        row("  changes at threshold 0: mean confidence, right", *confidence_and_precision(gold, model))
    row("Pulter at the default threshold: precision, recall", *precision_and_recall(pulter, model))
    before, after = errors_before_and_after_adapting(pulter, model)
    row("Errors on the rest of Pulter: before, after, removed", before, after, 1 - after / before)


def errors_before_and_after_adapting(gold, model):
    start, rest = corpora.divided(gold, 2000)
    models = model, varkit.train_normaliser(start, base=model)
    return [1 - varkit.evaluate_normaliser(rest, one).value("accuracy") for one in models]


def confidence_and_precision(gold, model):
    pairs = zip(
        varkit.normalise(gold, model, threshold=0)[0].words,
        (word for word in gold.words if is_word(word.form)),
        strict=True,
    )
    changes = [
        (word.confidence, fold(word.normalised) == fold(right.norm))
        for word, right in pairs
        if word.status != "unchanged"
    ]
    return [sum(column) / len(changes) for column in zip(*changes, strict=True)]


def precision_and_recall(gold, model):
    """With -'d and -ed as one."""
    found = [norm for form, norm in varkit.normalise(gold, model)[0].tokens() if form]
    words = [(word.form.lower(), word.norm.lower(), norm.lower()) for word, norm in zip(gold.words, found, strict=True)]
    words = [[one.removesuffix("'d") + "ed" * one.endswith("'d") for one in three] for three in words]
    made = [norm == right for form, right, norm in words if norm != form]
    needed = [norm == right for form, right, norm in words if right != form]
    return sum(made) / len(made), sum(needed) / len(needed)


def clin_bleu(model=None):
    lines = [
        line.split("\t")
        for path in sorted(corpora.DATA.glob("clin/*.tsv"))
        for line in path.read_text("utf-8").splitlines()
    ]
    golds = [[w for w in gold.replace("_", " ").replace("+", "").split() if w != "DELETED"] for _, gold in lines]
    text = "\n".join(old for old, _ in lines)
    found = model.normalise(text, tokenised=True, threshold=0, keep=["ende"]).text if model else text
    return bleu(golds, [line.split() for line in found.split("\n")])


def dutch():
    row("CLIN BLEU: varkit, unchanged", f"{clin_bleu(varkit.load_normaliser(DUTCH)):.3f}", f"{clin_bleu():.3f}")


def modern():
    model = varkit.load_normaliser(ENGLISH)
    for name, pattern in MODERN.items():
        raw = [
            gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in sorted(DOCS.glob(pattern))
        ]
        if not raw:
            sys.exit("Install Debian's anarchism and jargon-text, or set VARKIT_PROSE to a folder with their docs.")
        words = model.normalise(b"\n".join(raw).decode()).words
        changed = Counter((word.original, word.normalised) for word in words if word.original != word.normalised)
        row(name, len(words), f"{100 * changed.total() / len(words):.3f}", changed.most_common(5))


def lists():
    """Learning without pairs, and the two aligners' lexicons as look-up tables."""
    for name, (stem, language, _) in corpora.NORMALISING.items():
        if language:
            text = varkit.Document("old", corpora.pairs(f"{stem}.train").text)
            result = varkit.evaluate_normaliser(
                corpora.pairs(f"{stem}.dev"), varkit.train_normaliser(text, lexicon=corpora.word_list(language))
            )
            row(name, result.value("accuracy"), result.scores[0].unchanged)
    for method in ("k-vec", "default"):
        lexicon = varkit.align(corpora.DATA / "parallel" / "folio.tsv", method=method).lexicon
        row(method, len(lexicon), share_right(look_up(lexicon), word_pairs(corpora.pairs("english-tempest.dev"))))


def generation():
    """Of the spellings that a known word has in held-out text and not in training, how many are generated?"""
    tagged = {part: corpora.read(f"tagging/gysseling-ambtelijk.{part}.tsv") for part in ("train", "dev")}
    known, new = (
        {(one.lemma, one.tag): one for one in lists_by_lemma(tagged[part], lambda _: "word")} for part in tagged
    )
    words = [word for word in new if word in known]
    missing = {(word, form) for word in words for form in new[word].forms.keys() - known[word].forms.keys()}
    generator, lists = Generator.fit(list(known.values())), list(known.values())
    row("Gysseling", len(missing), "held-out spellings", sum(len(one.forms) for one in lists), "attested")
    for threshold in (0.2, 0.05, 0.02, 0.005):
        expanded = dict(zip(known, generator.expand(lists, threshold), strict=True))
        left = sorted((word, form) for word, form in missing if form not in {one.form for one in expanded[word]})
        tags = [tag for _, tag in known]
        nearest = generator.nearest(
            [form for _, form in left],
            list(expanded.values()),
            lambda n, word, left=left, tags=tags: tags[word] == left[n][0][1],
        )
        placed = sum(
            bool(near) and lists[near.word] is known[word] for near, (word, _) in zip(nearest, left, strict=True)
        )
        made = sum(map(len, expanded.values())) / len(expanded)
        row(str(threshold), f"{made:.1f}", 1 - len(left) / len(missing), 1 - (len(left) - placed) / len(missing))
    model = varkit.load_normaliser(ENGLISH)
    pairs = {pair for name in ("tempest", "pulter") for pair in word_pairs(corpora.pairs(f"english-{name}.dev"))}
    forms, listed = model.trained.known.forms.numbers, model.trained.vocabulary.index.numbers
    pairs = sorted({(form.replace("ſ", "s"), norm) for form, norm in pairs})
    pairs = [(form, norm) for form, norm in pairs if form not in forms and form != norm and norm in listed]
    row("English", len(pairs), "held-out spellings")
    for threshold in (0.2, 0.05, 0.02, 0.005):
        found = varkit.expand([norm for _, norm in pairs], model, threshold=threshold)
        hits = [form in {one.form for one in own.spellings} for (form, _), own in zip(pairs, found, strict=True)]
        row(str(threshold), f"{sum(len(own.spellings) for own in found) / len(found):.1f}", sum(hits) / len(hits))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (sets, curves, english, dutch, modern, lists, generation)}
    for job in sys.argv[1:] or jobs:
        jobs[job]()
