"""The classifier on Norway, beside the strong baseline: python -m benchmarks.speed"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import varkit
from benchmarks import corpora
from benchmarks.baselines import StrongBaseline, scored_places


def timed(work, repeats=1):
    """The least time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def measured(*arguments, repeats=1):
    """The seconds and megabytes that a command takes."""

    def run():
        line = [sys.executable, "-m", "varkit", *map(str, arguments)]
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        return usage.ru_maxrss / 1024

    return timed(run, repeats)


def command(job, *arguments, repeats=1):
    seconds, megabytes = measured(*arguments, repeats=repeats)
    print(f"| {job} | command | {seconds:.2f} s, {megabytes:.0f} MB | | |", flush=True)


def commands(folder):
    train, dev = (corpora.DATA / f"charters/norway.{part}.jsonl" for part in ("train", "dev"))
    model, charter = folder / "norway.varkit", folder / "charter.txt"
    charter.write_text(corpora.norway("dev")[0].text, encoding="utf-8")
    command("Train on Norway", "train", "classifier", train, "-o", model)
    print(f"| The Norway model | file | {model.stat().st_size / 1e6:.1f} MB | | |")
    command("Classify Norway's dev set", "classify", dev, "-m", model, repeats=3)
    command("One charter, Norway model", "classify", charter, "-m", model, repeats=5)
    command("Rules from `cg-lit`", "rules", corpora.DATA / "tagging/cg-lit.train.tsv", repeats=3)


def beside_the_baseline():
    train, dev = corpora.norway(), corpora.norway("dev")
    ours, model = timed(lambda: varkit.train_classifier(train))
    theirs, baseline = timed(lambda: StrongBaseline().fit(train, scored_places(train)))
    print(f"| Train on Norway | API | {ours:.1f} s | {theirs:.1f} s | {theirs / ours:.1f} |", flush=True)
    ours, theirs = timed(lambda: model.classify(dev), 3)[0], timed(lambda: baseline.predict(dev), 3)[0]
    print(f"| Classify Norway's dev set | API | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    print("| Job | Through | varkit | Strong baseline | Times as fast |\n|---|---|---|---|---|")
    compileall.compile_dir(Path(varkit.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))  # first: a child's peak memory is never reported below its parent's
    beside_the_baseline()
