"""Work on batches in forked processes, while one process decides what depends on their order."""

import faulthandler
import gc
import multiprocessing
import os
import resource
import signal
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from datapool.errors import Outage, PoolError
from datapool.outages import is_outage

Ask = Callable[[Any], Any]


class Crashed(Exception):
    """A process ended without a result."""


def apart[Result](work: Callable[[], Result], max_bytes: int) -> Result:
    """Do it in a process of its own, which on Linux may take only so much more memory."""

    def confined() -> Result:
        if (sizes := Path("/proc/self/statm")).exists():
            in_use = int(sizes.read_text().split()[0]) * resource.getpagesize()
            hard = resource.getrlimit(resource.RLIMIT_AS)[1]
            if hard == resource.RLIM_INFINITY or in_use + max_bytes < hard:
                resource.setrlimit(resource.RLIMIT_AS, (in_use + max_bytes, hard))
        # Running out of memory is expected here, and no reason for a stack dump.
        faulthandler.disable()
        try:
            return work()
        except MemoryError:
            os._exit(1)

    with meanwhile(confined) as result:
        return result()


@contextmanager
def meanwhile[Result](work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start it in a process of its own. Gives a function that waits for the result."""

    def result() -> Result:
        try:
            received: Result = _receive(near)
        except EOFError:
            raise Crashed from None
        return received

    context = multiprocessing.get_context("fork")
    near, far = context.Pipe()
    process = context.Process(target=_serve, args=(lambda *_: work(), [None], far, [near]))
    with near:
        with far:
            process.start()
        try:
            yield result
        finally:
            process.kill()
            process.join()


def in_order[Batch, Result](
    work: Callable[[Batch, Ask], Result],
    batches: Sequence[Batch],
    cores: int,
    answer: Callable[[Batch, Any], Any] | None = None,
) -> Generator[Result]:
    """Yield each batch's result. With `answer`, `work` asks exactly once, and is answered in batch order."""
    if cores == 1 or len(batches) < 2:
        yield from (work(batch, partial(answer or _nobody, batch)) for batch in batches)
        return
    # One more than there are cores, since each waits now and then for its turn or for PostgreSQL.
    count = min(cores + 1, len(batches))
    context = multiprocessing.get_context("fork")
    pipes: list[Connection] = []
    processes = []
    try:
        for number in range(count):
            near, far = context.Pipe()
            pipes.append(near)
            process = context.Process(target=_serve, args=(work, batches[number::count], far, pipes))
            process.start()
            processes.append(process)
            far.close()
        for turn in range(len(batches) + count):
            pipe = pipes[turn % count]
            if turn >= count:
                yield _receive(pipe)
            if answer and turn < len(batches):
                pipe.send(answer(batches[turn], _receive(pipe)))
    finally:
        for process in processes:
            process.kill()
            process.join()
        for pipe in pipes:
            pipe.close()


def _serve(
    work: Callable[[Any, Ask], Any], batches: Sequence[Any], pipe: Connection, inherited: list[Connection]
) -> None:
    # With the coordinator's ends closed here, its death ends this process too.
    for end in inherited:
        end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Or the collector would walk, and so copy, all that the coordinator holds.
    gc.freeze()

    def ask(question: Any) -> Any:
        pipe.send(question)
        return pipe.recv()

    try:
        for batch in batches:
            pipe.send(work(batch, ask))
    except EOFError, BrokenPipeError, ConnectionResetError:
        pass
    except PoolError as error:
        pipe.send(error)
    except Exception as error:
        pipe.send(Outage(str(error)) if is_outage(error) else RuntimeError(traceback.format_exc()))


def _receive(pipe: Connection) -> Any:
    message = pipe.recv()
    if isinstance(message, Exception):
        raise message
    return message


def _nobody(batch: Any, question: Any) -> None:
    raise TypeError("There is nobody to answer.")
