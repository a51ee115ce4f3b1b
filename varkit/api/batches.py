"""From files to files, in bounded memory."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, cast

from varkit.batch.commands import COMMANDS, FILE_OPTIONS
from varkit.batch.library import Library
from varkit.batch.running import BatchSummary, _absolute, _job, _Run
from varkit.errors import UsageError, require_choice
from varkit.storage.files import STANDARD_INPUT, PathLike


def run_batch(
    command: str,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | BinaryIO | None = None,
    *,
    format: str | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    force: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> BatchSummary:
    """What `varkit normalise`, `tag`, `classify` or `convert` does, to a folder, a file or standard output.

    `options` are the `model` and the others of the function of that name, and those of `read_corpus`.
    `jobs` is the number of processes, or 0 for one on each core. `scheduler` is the address of a Dask cluster.
    """
    require_choice("command", command, COMMANDS)
    if scheduler and jobs != 1:
        raise UsageError("A cluster has its own workers. Give either --jobs or --scheduler.")
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    if scheduler:  # its workers have another working folder
        paths = [_absolute(path) for path in paths]
        options |= {name: _absolute(options[name]) for name in (*FILE_OPTIONS, "metadata", "kloeke") if name in options}
    job = _job(command, options, format, overwrite)
    path = Path(output) if isinstance(output, str | os.PathLike) and Path(output) != STANDARD_INPUT else None
    with ExitStack() as stack:
        run = _Run(job, Library(paths, job, path), stack, jobs, scheduler)
        if path and run.library.goes_to_folder(path):
            run.to_folder(path, force)
        else:
            is_stream = output is not None and not isinstance(output, str | os.PathLike)
            run.to_one(path or (cast(BinaryIO, output) if is_stream else sys.stdout.buffer), force)
    return BatchSummary(run.tally.counts["documents"], run.tally.counts["words"], run.failed)
