"""What a part of the crawl asks of Dask's worker."""

from collections.abc import Callable


def dask_task_is_cancelled() -> Callable[[], bool]:
    """Call in a Dask task. What it returns tells whether the task's client has gone."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"
