"""Tasks in other processes, or on a Dask cluster. Their results come back in order."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager, suppress
from typing import Any

from varkit import __version__
from varkit.batch.commands import BatchJob
from varkit.batch.tasks import Task, TaskResult, Worker
from varkit.errors import InputError, UsageError
from varkit.progress import notes

TASKS_A_WORKER = 2  # one at work, and one at hand
WAITING_BYTES = 200_000_000  # of results that are done before their turn
CONNECT_SECONDS = 10


def in_processes(job: BatchJob, tasks: Sequence[Task], count: int) -> Generator[TaskResult]:
    """They are spawned on every system, since fork is unsafe beside threads and Windows has none."""
    context = multiprocessing.get_context("spawn")
    far_end, line = context.Pipe(duplex=False)
    with futures.ProcessPoolExecutor(count, context, _start_worker, (far_end, gc.get_threshold())) as pool:
        try:
            yield from _in_order(pool, job, tasks, lambda: count)
            pool.shutdown()
        except futures.BrokenExecutor:
            raise InputError(
                "A worker died, perhaps for lack of memory. Run the command again with fewer --jobs. In Python, "
                'start a batch under if __name__ == "__main__".'
            ) from None
        finally:
            line.close()


def _start_worker(line: Any, thresholds: tuple[int, int, int]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads of its own would spin on the other workers' cores
    threading.Thread(target=_stop_with_parent, args=(line,), daemon=True).start()


def _stop_with_parent(line: Any) -> None:
    """The line closes when the parent gives up, or is killed."""
    with suppress(EOFError, OSError):
        line.recv()
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not _BUSY.locked():  # half a result would leave the parent waiting
        time.sleep(0.05)
    os._exit(1)


@contextmanager
def dask_client(scheduler: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('--scheduler needs Dask. In varkit\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}). Check the address.") from None
    handlers = logging.getLogger("distributed").handlers
    for handler in handlers:
        handler.addFilter(_is_news)
    try:
        with client:
            yield client
    finally:
        for handler in handlers:
            handler.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs a traceback for each attempt to reach a scheduler that is gone, which varkit says in one line."""
    return record.exc_info is None


def on_cluster(job: BatchJob, tasks: Sequence[Task], client: Any) -> Generator[TaskResult]:
    """Dask gives the tasks of a worker that dies to another."""
    from distributed import KilledWorker

    if not client.nthreads():
        notes.info("The cluster has no workers yet. Waiting for one.")
    try:
        yield from _in_order(client.get_executor(pure=False), job, tasks, lambda: len(client.nthreads()) or 1)
    except KilledWorker:
        raise InputError("One task killed several workers, perhaps for lack of memory. Give them more.") from None
    except (futures.CancelledError, OSError):
        raise InputError("The connection to the Dask scheduler was lost. Run the command again.") from None


def _in_order(
    executor: futures.Executor, job: BatchJob, tasks: Sequence[Task], workers: Callable[[], int]
) -> Iterator[TaskResult]:
    """The others go on past a long task, for as long as their results can be kept."""
    coming, given = deque(tasks), deque[futures.Future[TaskResult]]()
    while coming or given:
        running = [future for future in given if not future.done()]
        waiting = sum(future.result().size for future in given if future.done())
        for _ in range(min(len(coming), TASKS_A_WORKER * workers() - len(running)) if waiting < WAITING_BYTES else 0):
            given.append(executor.submit(_perform, job, coming.popleft(), __version__))
            running.append(given[-1])
        if given[0].done():
            yield given.popleft().result()
        else:
            futures.wait(
                running, timeout=1, return_when=futures.FIRST_COMPLETED
            )  # on Windows, Ctrl-C cannot end a wait


_BUSY = threading.Lock()  # a worker of Dask's may have several threads, and a model's caches allow only one


_workers: dict[bytes, Worker] = {}


def _perform(job: BatchJob, task: Task, version: str) -> TaskResult:
    """In another process."""
    if version != __version__:
        raise InputError(f"A worker has varkit {__version__}, and this is {version}. Install the same on all machines.")
    with _BUSY:
        if job.run not in _workers:
            _workers.clear()
            _workers[job.run] = Worker(job, is_part=True)
        return _workers[job.run](task)
