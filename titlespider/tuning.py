"""Garbage collection for a process that makes and drops thousands of objects for every page."""

import gc


def tune_process() -> None:
    """Call at the start, and again once the imports are done."""
    gc.freeze()  # what they made need not be searched for cycles again and again
    # Only failures make cycles, and each search goes through the thousands of requests in flight.
    gc.set_threshold(50_000)
