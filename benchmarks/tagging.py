"""The tagger's accuracy, each set trained on its own train file: python -m benchmarks.tagging [METHOD] [SET...]"""

import sys
import tempfile
from pathlib import Path

import varkit
from benchmarks.corpora import DATA
from benchmarks.speed import command

SETS = ("gysseling-ambtelijk", "letters-as-loot", "cg-lit", "ren-texts")
METHODS = ("default", "neural", "combined")
CORRECTED = 1000


def part(name, which):
    return next((DATA / "tagging").glob(f"{name}.{which}.*"))


def report(result):
    for score in (*result.scores, *result.lexicon, *result.separation):
        shares = ", ".join(f"{name} {100 * share:.2f}" for name, share in list(score._asdict().items())[2:])
        print(f"  {score.name} ({score.words:,}): {shares}", flush=True)
    print(f"  calibration error {result.calibration_error:.3f}")


def adapting(model, name):
    """To the start of another corpus with the same tagset, scored on what follows."""
    (document,) = varkit.read_corpus(part(name, "dev"))
    start, rest = (
        varkit.Document.of_lines(name, [w]) for w in (document.words[:CORRECTED], document.words[CORRECTED:])
    )
    for label, own in (("before", model), ("after", varkit.train_tagger(start, base=model))):
        score = varkit.evaluate_tagger(rest, own).scores[0]
        print(f"  {name}, {label} {CORRECTED:,} corrected words: tag {score.tag:.2%}, lemma {score.lemma:.2%}")


def main(arguments):
    method = next((argument for argument in arguments if argument in METHODS), METHODS[0])
    names = [argument for argument in arguments if argument not in METHODS] or SETS
    with tempfile.TemporaryDirectory() as folder:
        # All are trained first, since a child's peak memory starts from its parent's.
        for name in names:
            options = "-o", Path(folder, name), "--method", method
            command(f"{name}, training {method}", "train", "tagger", part(name, "train"), *options)
        for name in names:
            print(name)
            model = varkit.load_tagger(Path(folder, name))
            report(varkit.evaluate_tagger(part(name, "dev"), model))
            if name == SETS[0] and method == METHODS[0]:
                adapting(model, "dictionary-quotations-14")


if __name__ == "__main__":
    main(sys.argv[1:])
