"""Running folds or resamples on as many cores as will help."""

import time
from collections.abc import Iterator
from typing import TypeVar

from joblib import Parallel, delayed

from fuzzykb.dask_jobs import Job, run_jobs
from fuzzykb.evaluation.plan import Plan
from fuzzykb.learners.common.task import Progress

Result = TypeVar("Result")

# Worker processes take about this long to start, so a quicker job is done sooner without them.
_WORKER_START_SECONDS = 3


def run_all(jobs: Iterator[Job[Result]], count: int, plan: Plan, progress: Progress) -> list[Result]:
    results = []
    for result in _results(jobs, count, plan):
        results.append(result)
        progress(len(results) / count)
    return results


def _results(jobs: Iterator[Job[Result]], count: int, plan: Plan) -> Iterator[Result]:
    if plan.scheduler is not None:
        yield from run_jobs(jobs, plan.scheduler)
        return
    started = time.perf_counter()
    yield next(run_jobs(jobs, None))
    is_slow = (time.perf_counter() - started) * (count - 1) > 2 * _WORKER_START_SECONDS
    parallel = Parallel(plan.jobs or (-1 if is_slow else 1), return_as="generator")
    yield from parallel(delayed(function)(*arguments) for function, arguments in jobs)
