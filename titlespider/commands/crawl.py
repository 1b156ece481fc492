"""`scrapy crawl`, with one sentence for a user's mistake and an exit status that can be trusted."""

import argparse
import logging
import os
import sys
from json import JSONDecodeError
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.utils.log import configure_logging

from titlespider.errors import UserError
from titlespider.extensions.summary import FROM_COMMAND, printable
from titlespider.stats import FAILURE_STAT
from titlespider.tuning import tune_process
from titlespider.work.desk import INTERRUPTED

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    default_settings: ClassVar[dict[str, Any]] = {FROM_COMMAND: True}

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        given = dict(each.partition("=")[::2] for each in opts.set)
        self._log_file = opts.logfile or given.get("LOG_FILE")
        if self._log_file and not os.access(Path(self._log_file).parent, os.W_OK):
            sys.exit(printable(f"Cannot write the log {self._log_file}; check its folder."))
        if sum(each.startswith("urls=") for each in opts.spargs) > 1:
            self._stop_early("Give one list at a time.")
        try:
            super().process_options(args, opts)
        except UsageError as error:
            self._stop_early(_plainly(error))
        level = self.settings["LOG_LEVEL"]
        if isinstance(level, str) and level not in logging.getLevelNamesMapping():
            self._stop_early(f"There is no log level {level}; try DEBUG, INFO or WARNING.")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert isinstance(process, AsyncCrawlerProcess)
        if len(args) != 1 or args[0] not in process.spider_loader.list():
            self._stop(f"Cannot crawl {' '.join(args)!r}; try: crawl titles -a urls=FILE")
        crawler = process.create_crawler(args[0])
        task = process.crawl(crawler, **opts.spargs)
        tune_process()
        process.start()
        try:
            if task.cancelled():
                raise UserError(INTERRUPTED)
            task.result()
        except UserError as error:
            self._stop(str(error))
        if sentence := crawler.stats.get_value(FAILURE_STAT):
            self._stop(sentence)
        self.exitcode = int(bool(crawler.stats.get_value("finish_reason_error")))

    def _stop_early(self, sentence: str) -> NoReturn:
        configure_logging({"LOG_FILE": self._log_file})
        self._stop(sentence)

    def _stop(self, sentence: str) -> NoReturn:
        if self._log_file:  # all that the user of a scheduled job will see
            logger.error("%s", printable(sentence))
        sys.exit(printable(sentence))


def _plainly(error: UsageError) -> str:
    if isinstance(error.__context__, JSONDecodeError):
        return """A setting that is a table takes JSON, such as -s FEEDS='{"out.csv": {}}'."""
    if str(error).startswith("Unrecognized output format"):
        formats = ".csv, .xlsx, .jsonl, .json, .xml, .parquet, .html or .bulk"
        return f"An output must end in {formats}, or name its format, as in -o -:jsonl."
    return f"{str(error).rstrip('.')}."
