"""All that titlespider needs of Scrapy and Dask beyond their public extension points.

tests/internals/ tests each assumption, and requirements.txt allows only the minor version of
Scrapy that those tests have passed with.
"""

from titlespider.internals.dask import dask_task_is_cancelled
from titlespider.internals.engine import (
    forget_idle_slot,
    on_each_download,
    requests_in_progress,
    response_bytes_in_progress,
    send_to_pipelines,
    wake,
)

__all__ = [
    "dask_task_is_cancelled",
    "forget_idle_slot",
    "on_each_download",
    "requests_in_progress",
    "response_bytes_in_progress",
    "send_to_pipelines",
    "wake",
]
