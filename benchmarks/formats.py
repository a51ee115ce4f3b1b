"""TEI in and out, at three sizes, beside lxml's bare parse and write: python -m benchmarks.formats [MEGABYTES...]"""

import re
import sys
import tempfile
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


def main(sizes):
    print("| TEI | MB | Words | `convert` to text | `normalise` to TEI | Its memory | lxml, tree in and out |")
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "in.xml"), Path(folder, "out.xml")
        for kind, sample in SAMPLES.items():
            for megabytes in sizes:
                path.write_bytes(enlarged(sample, megabytes))
                words = count_words(varkit.read_corpus(path)[0].text)
                reading, _ = measured("convert", path)
                both, memory = measured("normalise", path, "-m", "early-modern-english", "-o", out, "--force")
                bare, _ = timed(lambda: etree.parse(path).write(out))
                rates = [f"{words / seconds:,.0f}" for seconds in (reading, both, bare)]
                print(f"| {kind} | {megabytes} | {words:,} | {rates[0]} | {rates[1]} | {memory:,.0f} MB | {rates[2]} |")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1, 10, 100])
