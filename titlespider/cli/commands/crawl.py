"""`scrapy crawl`, with one sentence for a user's mistake and an exit status that can be trusted."""

import argparse
import logging
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from scrapy import signals
from scrapy.commands import crawl
from scrapy.core.engine import EngineState
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.log import configure_logging

from titlespider.cli.checks import check_early
from titlespider.cli.logs import printable
from titlespider.errors import INTERRUPTED, UserError
from titlespider.extensions.summary import FROM_COMMAND
from titlespider.feeds.outputs import same_file
from titlespider.stats import FAILURE_STAT
from titlespider.tuning import tune_process

logger = logging.getLogger(__name__)

# The arguments that can hold several values, and what stands between those.
_SEPARATORS = {"urls": "\n", "exclude": "|"} | dict.fromkeys(
    ("add", "fields", "keep", "changes", "watch", "follow", "select", "drop"), ","
)


class Command(crawl.Command):
    default_settings: ClassVar[dict[str, Any]] = {FROM_COMMAND: True}

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        given = dict(each.partition("=")[::2] for each in opts.set)
        self._log_file = opts.logfile or given.get("LOG_FILE")
        opts.spargs += added_up(opts.spargs)  # Scrapy takes the last of each name
        if sum(each.startswith("urls_from=") for each in opts.spargs) > 1:
            self._stop_early("Give one urls_from= at a time.")
        try:
            check_early(
                BaseSettings(given | ({"LOG_LEVEL": opts.loglevel} if opts.loglevel else {}))
            )
            super().process_options(args, opts)
        except (UserError, UsageError) as error:
            self._stop_early(_plainly(error))
        names = [*opts.spargs.get("urls", "").splitlines(), opts.spargs.get("db")]
        names += self.settings.getdict("FEEDS")
        if self._log_file and any(same_file(Path(self._log_file), Path(n)) for n in names if n):
            sys.exit(printable(f"The log {self._log_file} needs a file of its own."))
        _start_log(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert isinstance(process, AsyncCrawlerProcess)
        if unknown := [word for word in args if word.startswith("-")]:
            self._stop(
                f"There is no option {unknown[0].partition('=')[0]}; arguments are given as "
                "-a NAME=VALUE, and titlespider --help lists them."
            )
        if len(args) != 1 or args[0] not in process.spider_loader.list():
            self._stop(f"Cannot crawl {' '.join(args)!r}; try: crawl titles -a urls=FILE")
        crawler = process.create_crawler(args[0])
        task = process.crawl(crawler, **opts.spargs)
        tune_process()
        crawler.signals.connect(_answer_interrupts, signals.engine_started)
        _treat_hangup_as_stop()
        process.start()
        try:
            if task.cancelled():
                raise UserError(INTERRUPTED)
            task.result()
        except UserError as error:
            self._stop(str(error))
        if sentence := crawler.stats.get_value(FAILURE_STAT):
            self._stop(sentence)
        if crawler.engine.state is not EngineState.STOPPED:  # Scrapy hides a third Ctrl-C
            self._stop("The crawl was stopped before its outputs were finished.")
        self.exitcode = int(bool(crawler.stats.get_value("finish_reason_error")))

    def _stop_early(self, sentence: str) -> NoReturn:
        _start_log(Settings({"LOG_FILE": self._log_file}))
        self._stop(sentence)

    def _stop(self, sentence: str) -> NoReturn:
        if self._log_file:  # all that the user of a scheduled job will see
            logger.error("%s", printable(sentence))
        sys.exit(printable(sentence))


def added_up(arguments: list[str]) -> Iterator[str]:
    """One NAME=VALUE for each argument that was repeated to give it several values."""
    for name, separator in _SEPARATORS.items():
        values = [each.partition("=")[2] for each in arguments if each.startswith(f"{name}=")]
        if len(values) > 1:
            # An empty value is kept to be refused: as part of `exclude` it would match every URL.
            yield f"{name}={separator.join(values) if all(map(str.strip, values)) else ''}"


def _start_log(settings: Settings) -> None:
    try:
        configure_logging(settings)
    except (OSError, ValueError, LookupError) as error:
        sys.exit(printable(f"Cannot write the log; check --logfile and LOG_ settings ({error})."))


def _treat_hangup_as_stop() -> None:
    """A closed terminal ends the run as SIGTERM does, unless nohup has said to go on."""
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def _answer_interrupts() -> None:
    """Once the crawl runs, all that this logger does is answer Ctrl-C, so it need not be quiet."""
    logging.getLogger("scrapy.crawler").setLevel(logging.INFO)


def _plainly(error: Exception) -> str:
    if str(error).startswith("Unrecognized output format"):
        formats = ".csv, .xlsx, .jsonl, .json, .xml, .parquet, .html or .bulk"
        return f"An output must end in {formats}, or name its format, as in -o -:jsonl."
    return f"{str(error).rstrip('.')}."
