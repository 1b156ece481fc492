"""Blocking calls that may never return: a name look-up, a list on standard input."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def in_own_thread(call: Callable[[], T]) -> Future[T]:
    """Unlike a pool's thread, this starts at once and does not hold up the exit."""

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    future = Future[T]()
    future.set_running_or_notify_cancel()  # so that one waiter cannot cancel it for the others
    Thread(target=run, daemon=True).start()
    return future
