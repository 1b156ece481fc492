"""`scrapy crawl`, with one sentence for a user's mistake and an exit status that can be trusted."""

import argparse
import gc
import logging
import sys
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from titlespider.errors import UserError
from titlespider.extensions.summary import printable
from titlespider.stats import FAILURE_STAT
from titlespider.work.desk import INTERRUPTED

logger = logging.getLogger(__name__)


def _check_values(settings: Settings, usual: dict[str, Any]) -> None:
    """A switch or a number must stay one, or it would fail later, and less clearly."""
    for name, value in usual.items():
        try:
            if isinstance(value, bool):
                settings.getbool(name)
            elif isinstance(value, int | float):
                settings.getfloat(name)
        except ValueError:
            kind = "True or False" if isinstance(value, bool) else "a number"
            raise UsageError(f"{name} cannot be {settings[name]!r}; it takes {kind}") from None


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        usual = {name: self.settings[name] for name in self.settings}
        try:
            super().process_options(args, opts)
            _check_values(self.settings, usual)
        except UsageError as error:
            sys.exit(printable(f"{str(error).rstrip('.')}."))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert isinstance(process, AsyncCrawlerProcess) and self.settings
        if len(args) != 1:
            raise UsageError(f"Unexpected {printable(' '.join(args[1:]))}" if args else "")
        if args[0] not in process.spider_loader.list():
            sys.exit(printable(f"There is no spider {args[0]}; try: crawl titles -a urls=FILE"))
        crawler = process.create_crawler(args[0])
        task = process.crawl(crawler, **opts.spargs)
        gc.freeze()  # what the imports made need not be searched for cycles again and again
        process.start()
        try:
            if task.cancelled():
                raise UserError(INTERRUPTED)
            task.result()
            if sentence := crawler.stats.get_value(FAILURE_STAT):
                raise UserError(sentence)
        except UserError as error:
            if self.settings["LOG_FILE"]:  # all that the user of a scheduled job will see
                logger.error("%s", error)
            sys.exit(printable(str(error)))
        self.exitcode = int(bool(crawler.stats.get_value("finish_reason_error")))
