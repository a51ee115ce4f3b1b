"""TEI in and out, at two sizes, beside lxml's bare parse and write: python -m benchmarks.formats [MEGABYTES...]"""

import gc
import re
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path

from lxml import etree

import varkit
from benchmarks.corpora import DATA
from benchmarks.speed import measured, timed
from varkit.corpus.tokens import count_words

SAMPLES = {"prose and verse": "folio-tempest", "diplomatic": "diplomatic-martijn", "tokenised": "tokenised-earlyprint"}


def enlarged(sample, megabytes):
    """With its body repeated, and without ids, which would be repeated too."""
    before, body, after = re.split(
        rb"(<body\b.*</body>)", (DATA / "formats" / f"tei-{sample}.xml").read_bytes(), flags=re.S
    )
    body = body.replace(b"xml:id=", b"corresp=")
    return before + body * max(1, round(megabytes * 1e6 / len(body))) + after


def in_and_out(path):
    """The words, and the seconds to read them and to write a normal form on each, without the model's own time."""
    gc.set_threshold(200_000)  # as the command does
    reading, corpus = timed(lambda: varkit.read_corpus(path))
    results = varkit.normalise(corpus, "early-modern-english")
    writing, _ = timed(lambda: varkit.convert(results))
    return count_words(corpus[0].text), reading + writing


def tree_in_and_out(path, out):
    return timed(lambda: etree.parse(path).write(out))[0]


def main(sizes):
    print("| TEI | MB | Words | In and out | `convert` | `normalise` | Its memory | lxml |")
    with tempfile.TemporaryDirectory() as folder, get_context("spawn").Pool(1, maxtasksperchild=1) as apart:
        path, out = Path(folder, "in.xml"), Path(folder, "out.xml")
        for kind, sample in SAMPLES.items():
            for megabytes in sizes:
                path.write_bytes(enlarged(sample, megabytes))
                # In this process they would count towards the memory of the commands that it starts.
                words, both = apart.apply(in_and_out, [path])
                bare = apart.apply(tree_in_and_out, [path, out])
                converting, _ = measured("convert", path, "-o", out, "--force")
                normalising, memory = measured("normalise", path, "-m", "early-modern-english", "-o", out, "--force")
                *rates, peer = (f"{words / seconds:,.0f}" for seconds in (both, converting, normalising, bare))
                print(
                    f"| {kind} | {megabytes} | {words:,} | {' | '.join(rates)} | {memory:,.0f} MB | {peer} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [10, 100])
