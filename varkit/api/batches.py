"""From files to files, in bounded memory."""

import os
from collections.abc import Iterable
from typing import Any, BinaryIO

from varkit.batch.commands import COMMANDS
from varkit.batch.running import BatchRun, BatchSummary, make_job, with_absolute_paths
from varkit.errors import UsageError, require_choice
from varkit.storage.files import PathLike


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
        paths, options = with_absolute_paths(paths, options)
    return BatchRun(make_job(command, options, format, overwrite), paths, output, jobs, scheduler).run(force=force)
