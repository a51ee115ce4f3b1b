"""Breaks beside a ruptures baseline: python -m benchmarks.breaks [JOB...] [--development] [--tagger=MODEL]

The jobs are lancelot, splices, authors and known. With none, all are run.
"""

import sys
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

import varkit
from benchmarks import splices
from benchmarks.break_baseline import baseline
from benchmarks.speed import timed

VERSES = 25
REPEATS = 8


def found_in(words, **options):
    return varkit.breaks(varkit.Document("text", " ".join(words)), **options).breaks


def lancelot(*_):
    text, hands = splices.lancelot()
    words, lines = text.split(), np.cumsum([len(line.split()) for line in text.splitlines()])
    seconds, report = timed(lambda: varkit.breaks(varkit.Document("lancelot", text)))
    for one in report.breaks:
        line, word, hand = min(hands[1:], key=lambda row: abs(row[0] - one.line))
        print(f"Line {one.line} for {line} ({hand}); word {word} in {one.interval}; confidence {one.confidence}")
    others = timed(lambda: baseline(words))
    for name, (taken, places) in {"varkit": (seconds, [b.word for b in report.breaks]), "ruptures": others}.items():
        near = abs(np.searchsorted(lines, places)[:, None] + 1 - [line for line, *_ in hands[1:]]) <= VERSES
        print(f"{name}: {near.any(axis=0).sum()} of 10 changes, {(~near.any(axis=1)).sum()} false, {taken:.1f} s")
    print("Each hand alone:", {hand: len(found_in(own)) for hand, own in splices.lancelot_hands().items()})


class BreakScores:
    """A break is right if it lies within `Case.tolerance` of a change."""

    def __init__(self):
        self.rows = defaultdict(Counter)
        self.confidences, self.errors, self.covered = [], [], []

    def add(self, row, case, breaks, others=()):
        self.rows[row].update(texts=1, changes=len(case.changes))
        for name, places in (("varkit", [one.word for one in breaks]), ("ruptures", others)):
            self.rows[row][f"{name} found"] += sum(
                any(abs(p - c) <= case.tolerance for p in places) for c in case.changes
            )
            self.rows[row][f"{name} false"] += sum(not case.has_change_near(place) for place in places)
        self.confidences += [(one.confidence, case.has_change_near(one.word)) for one in breaks]
        for change in case.changes if breaks else ():
            one = min(breaks, key=lambda one: abs(one.word - change))
            if abs(one.word - change) < case.stretch / 2:  # also the breaks that are too far off to count as right
                self.errors.append(abs(one.word - change))
                self.covered.append(one.interval[0] <= change <= one.interval[1])

    def show(self):
        for row, counts in sorted(self.rows.items()):
            print(row, dict(counts))
        if not self.confidences:
            return
        print(f"Median error {np.median(self.errors):.0f}; covered: {np.mean(self.covered):.1%} of {len(self.covered)}")
        stated, right = np.array(self.confidences).T
        for low, high in pairwise((0, 0.8, 0.95, 0.99, 1.01)):
            if (chosen := (stated >= low) & (stated < high)).any():
                print(f"Confidence {stated[chosen].mean():.2f}: {right[chosen].mean():.1%} of {chosen.sum()} right")


def _cases(part):
    return [*splices.spliced(part, REPEATS), *splices.unspliced(part, REPEATS // 2)]


def unlabelled(part, _):
    _compare(_cases(part))


def authors(part, _):
    for wording in (False, True):
        print("By wording" if wording else "By spelling")
        _compare(splices.levelled(part, REPEATS), wording=wording)


def _compare(cases, **options):
    scores = BreakScores()
    for case in cases:
        kind = f"stretches of {case.stretch:5}" if case.changes else "excerpts" if case.stretch else "whole"
        scores.add((kind, case.source), case, found_in(case.words, **options), baseline(case.words))
    scores.show()


def known(part, tagger):
    """The outer third of the first and the last stretch is known. With a tagger, only the poets are compared."""
    scores = BreakScores()
    for case in splices.spliced(part, 2 * REPEATS):
        if len(case.changes) == 1 and case.stretch >= 1000 and (case.source == "verse" or not tagger):
            change = case.changes[0]
            passages = [("A", 1, change // 3), ("B", len(case.words) - (len(case.words) - change) // 3, None)]
            scores.add(case.source, case, found_in(case.words, known=passages, tagger=tagger))
    scores.show()


if __name__ == "__main__":
    jobs = {"lancelot": lancelot, "splices": unlabelled, "authors": authors, "known": known}
    model = next((word.partition("=")[2] for word in sys.argv if word.startswith("--tagger=")), None)
    for job in [word for word in sys.argv if word in jobs] or jobs:
        jobs[job]("development" if "--development" in sys.argv else "test", model)
