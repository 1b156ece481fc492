"""The `titlespider` command: `scrapy` with this project's settings, from any folder."""

import os
import pkgutil
import sys
from itertools import islice

from titlespider import __version__

USAGE = """\
usage: titlespider LIST [options]     a text file, table, sitemap, feed, folder, or - for stdin
       titlespider URL... [options]
       titlespider COMMAND ...        any scrapy command, such as: crawl titles -a urls=LIST

Gives one row for each URL: the page's title and text, or the reason there is none.

  -O FILE            write .csv, .xlsx, .jsonl, .json, .xml, .parquet, .html or .bulk (-o appends)
  -a text=MODE       all (default), main, markdown or none
  -a keep=OUTCOMES   export only these, such as ok
  -a column=NAME     the URL column of a table, where it is not obvious (sheet= for its sheet)
  -a urls_from=URL   a list or sitemap on the web, in place of LIST
  -a encoding=NAME   decode every page with this encoding
  -a db=FILE         resume if stopped, and tell what changed since the last crawl
                     (with changes=new,changed,gone or retry=failed; alone, it exports)
  -a workers=N       processes (also shard=2/8 and cluster=tcp://HOST:PORT)
  -s NAME=VALUE      a Scrapy setting, such as DOWNLOAD_TIMEOUT=10
"""
_OUTPUTS = (".csv", ".xlsx", ".jsonl", ".json", ".parquet")
_FLAGS = ("--nolog", "--pdb")  # Scrapy's options that take no value


def expand(args: list[str], commands: set[str]) -> list[str]:
    """The short forms as a `scrapy` command line."""
    if args[0] in commands:
        return args
    sources, options = [], []
    words = iter(args)
    for word in words:
        if word == "-" or not word.startswith("-"):
            sources.append(word)
            continue
        options.append(word)
        has_value = "=" in word if word.startswith("--") else len(word) > 2
        if not has_value and word not in _FLAGS:
            options.extend(islice(words, 1))
    files = [word for word in sources if os.path.exists(word) or word.endswith(_OUTPUTS)]  # noqa: PTH110
    if len(sources) > 1 and any("://" not in word for word in files):
        sys.exit("Give one list, or URLs alone; an output is named with -O FILE.")
    urls = ["-a", "urls=" + "\n".join(sources)] if sources else []
    return ["crawl", "titles", *urls, *options]


def main() -> None:
    args = sys.argv[1:]
    if not args or args[0] in ("-h", "--help", "--version"):
        print(f"titlespider {__version__}" if args == ["--version"] else USAGE.rstrip())
        sys.exit(0 if args else 2)
    try:
        _run(args)
    except KeyboardInterrupt:  # before Scrapy has taken over Ctrl-C
        sys.exit(130)


def _run(args: list[str]) -> None:
    from scrapy import cmdline, commands

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "titlespider.settings")
    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    cmdline.execute(["titlespider", *expand(args, names)])
