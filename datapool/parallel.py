"""Work on batches in forked processes, while one process decides what depends on their order."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from datapool.errors import PoolError

Batch = TypeVar("Batch")
Result = TypeVar("Result")
Ask = Callable[[Any], Any]


def in_order(
    work: Callable[[Batch, Ask], Result], batches: Sequence[Batch], cores: int, answer: Ask | None = None
) -> Iterator[Result]:
    """Yield each batch's result. With `answer`, `work` asks exactly once, and is answered in batch order."""
    if cores == 1 or len(batches) < 2:
        yield from (work(batch, answer or _nobody) for batch in batches)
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
                pipe.send(answer(_receive(pipe)))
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

    def ask(question: Any) -> Any:
        pipe.send(question)
        return pipe.recv()

    try:
        for batch in batches:
            pipe.send(work(batch, ask))
    except (EOFError, BrokenPipeError, ConnectionResetError):
        pass
    except PoolError as error:
        pipe.send(error)
    except Exception:
        pipe.send(RuntimeError(traceback.format_exc()))


def _receive(pipe: Connection) -> Any:
    message = pipe.recv()
    if isinstance(message, Exception):
        raise message
    return message


def _nobody(question: Any) -> None:
    raise TypeError("There is nobody to answer.")
