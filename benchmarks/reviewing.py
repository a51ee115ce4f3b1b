"""The review tool's queue, and its times on a million words: python -m benchmarks.reviewing [queue|speed]"""

import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import varkit
from benchmarks.corpora import DATA
from benchmarks.overall.server import Server
from benchmarks.speed import timed
from varkit.corpus.tokens import fold
from varkit.progress import quietly

MODEL, GOAL = "early-modern-english", 0.99
PAGE = 100  # groups, as in the browser


class Editor:
    """Simulated by the gold standard. The project is given only the old forms."""

    def __init__(self, gold, path):
        lines = gold.read_text("utf-8").splitlines()
        self.gold = [fold(line.split("\t")[1]) for line in lines if line]
        self.project = varkit.Project(path)
        self.project.use(MODEL)
        tokens = "\n".join(line.split("\t")[0] for line in lines)
        (self.name,) = self.project.add(varkit.Upload("text.tsv", tokens.encode()))
        self.words = self.project.words(self.name, 0, len(self.gold)).words
        self.allowed = int((1 - GOAL) * sum(word.is_word for word in self.words))
        self.decisions = self.corrections = 0

    def wrong(self):
        return [word for word in self.words if word.is_word and fold(word.norm) != self.gold[word.index]]

    def same_form(self, word):
        return self.project.search(varkit.Query(form=word.form), limit=5000).words

    def decide(self, word, norm, scope):
        self.decisions += 1
        self.corrections += fold(word.norm) != norm
        self.project.edit(self.words[word.index], norm=norm, scope=scope)
        for changed in self.same_form(word):
            self.words[changed.index] = changed

    def group_of(self, word):
        return [w for w in self.same_form(word) if fold(w.norm) == fold(word.norm) and w.norm_status != "decided"]

    def settle(self, word, group):
        """By what most of the group is, and then each exception."""
        ((norm, _),) = Counter(self.gold[w.index] for w in group).most_common(1)
        self.decide(word, norm, "alike")
        for exception in [w for w in group if self.gold[w.index] != norm]:
            self.decide(exception, self.gold[exception.index], "one")

    def by_groups(self):
        """She reads each group's concordance, and settles it."""
        read = 0
        while len(self.wrong()) > self.allowed:
            word = self.project.queue(limit=1).groups[0].word
            self.settle(word, group := self.group_of(word))
            read += len(group)
        return read

    def by_pages(self):
        """She reads the same, but passes over the groups that are right, and accepts a page of those at once."""
        read, passed = 0, set()
        while len(self.wrong()) > self.allowed:
            for listed in self.project.queue(limit=PAGE).groups:
                word = listed.word
                if (key := (fold(word.form), fold(word.norm), listed.count)) in passed:
                    continue
                group, read = self.group_of(word), read + listed.count
                if any(self.gold[w.index] != fold(w.norm) for w in group):
                    self.settle(word, group)
                    break
                passed.add(key)
            else:
                self.project.accept(PAGE)
                self.decisions, passed = self.decisions + 1, set()
                self.words = self.project.words(self.name, 0, len(self.gold)).words
        self.decisions += bool(passed)  # for the last part of a page
        return read

    def in_order(self, scope, below):
        """She is asked about each open word that is less sure than `below`, and corrects any other wrong one."""
        for index, gold in enumerate(self.gold):
            word = self.words[index]
            is_asked = word.norm_status != "decided" and word.norm_confidence < below
            if word.is_word and (is_asked or fold(word.norm) != gold):
                is_same = all(self.gold[w.index] == gold for w in self.same_form(word))
                self.decide(word, gold, scope if is_same else "one")
                if len(self.wrong()) <= self.allowed:
                    return index + 1
        return len(self.gold)


def queue(folder):
    print("| Text | Order | Decisions | Of which corrections | Words read |")
    ways = {
        "The queue, accepting a page at a time": Editor.by_pages,
        "The queue, a group at a time": Editor.by_groups,
        "Reading order, a decision for each form": lambda editor: editor.in_order("all", 2),
        "Reading order, for each form under 95% sure, and each error": lambda editor: editor.in_order("all", 0.95),
        "Reading order, for each error only": lambda editor: editor.in_order("one", 0),
    }
    for text in ("pulter", "tempest"):
        for number, (name, way) in enumerate(ways.items()):
            editor = Editor(DATA / "normalise" / f"english-{text}.dev.tsv", folder / f"{text}{number}.review")
            read = way(editor)
            print(f"| {text} | {name} | {editor.decisions:,} | {editor.corrections:,} | {read:,} |", flush=True)


def speed(folder):
    lines = [
        line.split("\t")[0]
        for name in ("folio", "kjv")
        for line in (DATA / "parallel" / f"{name}.tsv").open(encoding="utf-8")
    ]
    words = 0
    lines = [line for line in lines if (words := words + line.count(" ") + 1) <= 1_000_000]
    for documents in (100, 1):
        path, size, rng = folder / f"{documents}.review", len(lines) // documents + 1, random.Random(0)
        texts = ["\n".join(lines[start : start + size]) for start in range(0, len(lines), size)]
        with varkit.Project(path) as project:
            project.use(MODEL)
            adding, names = timed(
                partial(project.add, [varkit.Upload(f"{n}.txt", t.encode()) for n, t in enumerate(texts)])
            )
            for word in rng.sample(project.search(varkit.Query(below=0.99), limit=20_000).words, 2000):
                project.edit(
                    project.words(word.document, word.index, 1).words[0],
                    norm=word.norm,
                    scope=rng.choice(["one", "all"]),
                )
        opening, _ = timed(lambda: varkit.Project(path).close())  # noqa: B023
        print(
            f"\n{documents} documents, 2,000 decisions: added in {adding:.1f} s, "
            f"opened in {opening:.1f} s, {path.stat().st_size / 1e6:.0f} MB"
        )
        with Server(path) as server:
            time.sleep(5)  # it loads its models
            _print_times(server, names, rng)


def _print_times(server, names, rng):
    times = {}

    def note(job, route, body=None, **query):
        seconds, answer = timed(lambda: server.ask(route, body, **query))
        times.setdefault(job, []).append(seconds)
        return answer

    def edit(job, word, **values):
        note(job, "edit", {name: word[name] for name in ("document", "start", "end", "version")} | values)

    for _ in range(15):
        page = note("Open a document", "words", document=rng.choice(names), offset=rng.randrange(5000), limit=1500)
        word, other, third, fourth = rng.sample(
            list({w["form"].lower(): w for w in page["words"] if len(w["form"]) > 2}.values()), 4
        )
        note("A word's alternatives", "choices", **{name: word[name] for name in ("document", "start", "end")})
        edit("Edit one word", word, norm="changed")
        note("Search, after an edit", "search", form="th*", norm="*e")
        edit("Edit all words of a form", other, norm="changed", scope="all")
        edit("Edit one word", fourth, norm="changed")
        note("Undo", "undo", {})
        edit("Split a word", third, action="split", at=1)
        note("The list of variants, after an edit", "variants")
        edit("Edit one word", fourth, norm="changed")
        note("The list of documents, after an edit", "documents")
        top = note("The queue, after an edit", "queue")["groups"][0]["word"]
        edit("Settle the queue's first group", top, norm=top["norm"], scope="alike")
    for _ in range(3):
        note("Accept a page of the queue", "queue/accept", {"count": PAGE})
    print("| Request | Median | Slowest |")
    for job, own in times.items():
        print(f"| {job} | {statistics.median(own) * 1000:.0f} ms | {max(own) * 1000:.0f} ms |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, quietly():
        for part in sys.argv[1:] or ["queue", "speed"]:
            {"queue": queue, "speed": speed}[part](Path(scratch))
