"""Memory management for a process that makes and drops megabytes for every page."""

import gc


def tune_process() -> None:
    """Call once the imports are done."""
    gc.freeze()  # what they made need not be searched for cycles again and again
    gc.set_threshold(10_000)
    # glibc maps big blocks afresh each time, page fault by page fault, until a bigger one is freed.
    bytes(30 * 2**20)
