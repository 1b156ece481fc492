"""The `titlespider` command: `scrapy` with this project's settings, from any folder."""

import os
import pkgutil
import re
import sys
import zipfile
from itertools import islice
from pathlib import Path

from titlespider import __version__
from titlespider.tuning import tune_process

USAGE = """\
usage: titlespider LIST... [options]   text, table, document, sitemap, folder, or - for stdin
       titlespider URL... [options]    (or any scrapy command: crawl titles -a urls=LIST)

Gives one row for each URL: the page's title and text, or the reason there is none.

  titlespider links.xlsx -O checked.xlsx -O report.html
  titlespider urls.txt -a text=main -a add=author,published -O pages.jsonl
  titlespider https://example.org -a follow=site -a db=site.sqlite -O site.csv

  -O FILE            .csv, .xlsx, .jsonl, .json, .xml, .parquet, .html or .bulk (-o appends)
  -a text=MODE       all (default), main, markdown or none; select=CSS and drop=CSS narrow it
  -a add=FIELDS      more fields, such as headline,price,links; field.NAME=CSS adds your own
  -a fields=FIELDS   export only these fields; keep=OUTCOMES, only these rows
  -a column=NAME     a table's URL column; also sheet=NAME and list_encoding=NAME
  -a urls_from=URL   a list, sitemap or feed on the web, in place of LIST
  -a follow=site     also crawl linked pages: site or folder, perhaps with ,outbound;
                     bounded by depth=N, max_pages=N and exclude=REGEX
  -a render=WHEN     run scripts in a browser: never (default), auto or always
  -a encoding=NAME   decode every page with this encoding
  -a db=FILE         resume if stopped, and tell what changed; alone, it exports;
                     also changes=new,changed,gone, watch=FIELDS and retry=failed
  -a workers=N       processes; also shard=2/8 and cluster=tcp://HOST:PORT
  -s NAME=VALUE      a Scrapy setting, such as DOWNLOAD_TIMEOUT=10

Outcomes
  a page             ok (see its notes, such as truncated or soft_404)
  another answer     not_html, http_error, blocked, redirect_error, unreadable
  no answer          dns_error, connection_error, tls_error, timeout
  not fetched        invalid_url, robots_denied, private_address
"""
_OUTPUTS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".xml", ".parquet", ".html", ".bulk")
_OUTPUT_OPTIONS = ("-O", "-o", "--output", "--overwrite-output")
_HELP = ("-h", "--help")
_PEEKED = 2**16
_FLAGS = ("--nolog", "--pdb")  # Scrapy's options that take no value


def expand(args: list[str], commands: set[str]) -> list[str]:
    """The short forms as a `scrapy` command line."""
    if args[0] in commands:
        return args
    if any(word in _HELP for word in args):
        print(USAGE.rstrip())
        sys.exit()
    sources, options = [], []
    words = iter(args)
    for word in words:
        if word == "-" or not word.startswith("-"):
            _refuse_bare_argument(word)
            sources.append(word)
            continue
        options.append(word)
        has_value = "=" in word if word.startswith("--") else len(word) > 2
        if not has_value and word not in _FLAGS:
            options.extend(islice(words, 1))
    if len(sources) > 1:
        _check_several(sources, has_output=any(o.startswith(_OUTPUT_OPTIONS) for o in options))
    urls = ["-a", "urls=" + "\n".join(sources)] if sources else []
    return ["crawl", "titles", *urls, *options]


def _refuse_bare_argument(word: str) -> None:
    """No URL has an "=" in its host."""
    if (named := re.match(r"([\w.-]+)=", word)) and not os.path.exists(word):  # noqa: PTH110
        option = "-s" if named[1].isupper() else "-a"
        sys.exit(f"{named[0]} needs {option} in front of it, as in {option} {named[0]}VALUE.")


def _check_several(sources: list[str], *, has_output: bool) -> None:
    last = sources[-1]
    if not has_output and "://" not in last and _is_meant_as_output(Path(last)):
        sys.exit(f"{last!r} is no list; an output is named with -O, as in -O {Path(last).name!r}.")
    has_file = any(map(os.path.exists, sources))
    if "-" in sources or (has_file and any("://" in word for word in sources)):
        sys.exit("Give list files, or URLs, or - for standard input, but not a mix of them.")


def _is_meant_as_output(path: Path) -> bool:
    """Whether the file is yet to be written, or holds the rows of an earlier run."""
    if path.suffix.lower() not in _OUTPUTS:
        return False
    try:
        if not path.is_file():
            return not path.exists() and path.parent.is_dir()  # unlike example.org/index.html
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as book:
                start = b"".join(book.open(name).read(_PEEKED) for name in book.namelist()[:20])
        else:
            with path.open("rb") as file:
                start = file.read(_PEEKED)
    except Exception:  # the list's reader will say what is wrong with it
        return False
    return not start or (b"outcome" in start and b"final_url" in start)


def main() -> None:
    args = sys.argv[1:]
    if not args or args[0] in (*_HELP, "--version"):
        print(f"titlespider {__version__}" if args == ["--version"] else USAGE.rstrip())
        sys.exit(0 if args else 2)
    try:
        _run(args)
    except KeyboardInterrupt:  # before Scrapy has taken over Ctrl-C
        sys.exit(130)


def _run(args: list[str]) -> None:
    tune_process()  # or a tenth of the imports' time goes into seeking garbage
    from scrapy import cmdline, commands

    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "titlespider.settings")
    names = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    cmdline.execute(["titlespider", *expand(args, names)])
