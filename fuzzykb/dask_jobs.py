"""Running jobs on a Dask cluster that the user names."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from fuzzykb.errors import SetupError

Result = TypeVar("Result")
Job = tuple[Callable[..., Result], tuple[Any, ...]]

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 15


def run_jobs(jobs: Iterable[Job[Result]], scheduler: str | None) -> Iterator[Result]:
    """Each job's result, in order: here, or on the cluster at `scheduler` with only a few under way at once."""
    if scheduler is None:
        yield from (function(*arguments) for function, arguments in jobs)
        return
    with _connect(scheduler) as client:
        from distributed import KilledWorker

        ahead, running = 2 * max(1, sum(client.nthreads().values())), deque[Any]()
        try:
            for function, arguments in jobs:
                # The data travels inside the task, so that the scheduler can hand it on if a worker is lost.
                running.append(client.submit(function, *arguments, pure=False))
                if len(running) >= ahead:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except (KilledWorker, OSError, CancelledError, ImportError) as error:
            raise SetupError(f"the cluster at {scheduler} could not finish the job: {error}") from None


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SetupError("--scheduler needs Dask: pip install 'fuzzykb[dask]'") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise SetupError(
            f"the cluster at {scheduler} had no worker within {_WORKER_SECONDS} seconds."
        ) from None
    return client
