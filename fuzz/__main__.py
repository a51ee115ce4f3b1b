"""Feed spoilt inputs to varkit's readers, and report each kind of fault once."""

import argparse
import faulthandler
import gc
import logging
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from fuzz.running import run_case
from fuzz.targets import TARGETS
from varkit import VarkitError
from varkit.formats.catalogue import format_of
from varkit.formats.input_file import InputFile

STUCK_SECONDS = 300  # in compiled code, which no timer interrupts


def options():
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__, epilog=f"Targets: {', '.join(TARGETS)}")
    parser.add_argument("targets", nargs="*", default=list(TARGETS), metavar="target")
    parser.add_argument("--seconds", type=float, default=60, help="of processor time, shared among the targets")
    parser.add_argument("--first", type=int, default=0, help="the first case's number; with --seconds 0, the only one")
    parser.add_argument("--large", type=float, default=0.02, help="the share of inputs in which a part is repeated")
    parser.add_argument("--limit", type=float, default=5, help="seconds for one input")
    parser.add_argument("--memory", type=int, default=2000, help="megabytes for the process (on Linux)")
    parser.add_argument("--samples", type=Path, help="a folder of corpus files, as further seeds")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that show a fault")
    given = parser.parse_args()
    if unknown := set(given.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    return given


def samples_in(folder):
    found = {target: [] for target in TARGETS}
    for path in sorted(folder.iterdir()) if folder else ():
        with suppress(VarkitError):
            found[format_of(InputFile(path))].append((path.suffix, path.read_bytes()))
    return found


def fuzz(target, given, samples):
    """Returns the number of faults."""
    end, refused, faults = time.process_time() + given.seconds / len(given.targets), 0, Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in count(given.first):
            if (number - given.first) % 50 == 0:
                faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True)
                gc.collect()  # a project's models are in cycles, and would fill the memory
            outcome = run_case(target, number, folder, large_share=given.large, seconds=given.limit, samples=samples)
            refused += outcome.is_refused
            if outcome.kind and not faults[outcome.kind]:
                print(f"{target} {number}: {outcome.kind}", *outcome.details.split("\n"), sep="\n    ")
                if given.keep:
                    given.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(outcome.path, given.keep / f"{target}-{number}{outcome.path.suffix}")
            faults[outcome.kind] += bool(outcome.kind)
            if time.process_time() >= end:
                break
    print(f"{target}: {number - given.first + 1:,} cases, {refused:,} refused, {faults.total():,} faults", flush=True)
    return faults.total()


def main():
    given = options()
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (given.memory << 20, given.memory << 20))
    logging.disable()
    gc.set_threshold(200_000)  # as the command does
    samples = samples_in(given.samples)
    gc.freeze()
    sys.exit(sum(fuzz(target, given, samples[target]) for target in given.targets) > 0)


main()
