"""One case, under a limit on time. Anything but a result or a VarkitError that can be shown is a fault."""

import random
import signal
import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fuzz.mutations import Mutator
from fuzz.targets import TARGETS, seeds_of
from varkit import VarkitError
from varkit.errors import MAX_MESSAGE


class TooSlow(BaseException):
    """No `except Exception` can swallow it."""


class Outcome(NamedTuple):
    """Faults of one `kind` arose at the same line."""

    path: Path
    is_refused: bool = False
    kind: str = ""
    details: str = ""


def run_case(target, number, folder, *, large_share=0.0, seconds=None, samples=()):
    """A target and a number always make the same input, from the same seeds."""
    rng = random.Random(f"{target} {number}")
    ending, seed = rng.choice([*seeds_of(target), *samples])
    path = Path(folder, f"input{ending}")
    path.unlink(missing_ok=True)  # a fault may have left it locked
    path.write_bytes(TARGETS[target].spoil(Mutator(rng, large=rng.random() < large_share), seed))
    try:
        with _limited(seconds), warnings.catch_warnings():
            # Altered weights may overflow. That is a poor result, which nothing in a model file could tell.
            warnings.simplefilter("ignore" if ending == ".varkit" else "error", RuntimeWarning)
            TARGETS[target].use(path, rng)
    except VarkitError as error:
        if isinstance(error.__context__, MemoryError):
            return _fault(path, error.__context__)
        return Outcome(path, True) if 0 < len(str(error)) <= MAX_MESSAGE else _fault(path, error)
    except (Exception, TooSlow) as error:
        return _fault(path, error)
    return Outcome(path)


def _fault(path, error):
    frames = traceback.extract_tb(error.__traceback__)[: -1 if isinstance(error, TooSlow) else None]
    own = [frame for frame in frames if Path(frame.filename).parts.count("varkit")] or frames
    kind = f"{type(error).__name__} at {Path(own[-1].filename).name}:{own[-1].lineno}"
    return Outcome(path, False, kind, f"{own[-1].line[:100]}\n{ascii(str(error))[:160]}")


@contextmanager
def _limited(seconds):
    """In processor time, so that a busy machine makes no faults. Windows has no such timer."""

    def interrupt(*_):
        raise TooSlow

    if not seconds or not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
