"""The wheel, the README's demo, and `read_page` on its own."""

import shutil
import subprocess
import sys
import zipfile

from tests.crawl.command import ROOT, environment, read_rows
from tests.crawl.sites import after, page


def python(*words, **options):
    options.setdefault("env", environment())
    done = subprocess.run(
        [sys.executable, *words], capture_output=True, encoding="utf-8", **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_has_every_file_and_works_from_any_folder(serve, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT / "titlespider", source / "titlespider", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    python("-c", "from setuptools.build_meta import build_wheel; build_wheel('dist')", cwd=source)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)

    def files(root):
        return {path.relative_to(root) for path in root.glob("titlespider/**/*")}

    assert files(site) == files(source)
    assert (
        "titlespider = titlespider.cli.main:main"
        in next(site.glob("*/entry_points.txt")).read_text()
    )
    command = ["-m", "titlespider", serve(page("Installed")).url, "-O", "out.jsonl"]
    python(*command, cwd=tmp_path, env=environment(PYTHONPATH=str(site)))
    assert [row["title"] for row in read_rows(tmp_path / "out.jsonl")] == ["Installed"]


def test_the_demo():
    shown = python("-m", "examples.demo", cwd=ROOT)
    assert (
        "'Harbour news'" in shown and "'Расписание паромов'" in shown and "robots_denied" in shown
    )


def test_read_page_needs_no_scrapy():
    code = (
        "import sys, titlespider as t; print(t.read_page(b'<title>A</title>').title, *sys.modules)"
    )
    title, *modules = python("-c", code).split()
    assert title == "A" and "scrapy" not in modules


SUBCLASS = """
from scrapy import Request
from titlespider.spiders.titles import TitlesSpider

class Mine(TitlesSpider):
    extra = None

    async def parse(self, response):
        async for row in super().parse(response):
            yield row
        yield Request(self.extra, self.more)

    def more(self, response):
        yield {"line": 99, "title": "More"}
"""
SCRIPT = """
import sys
from scrapy.crawler import AsyncCrawlerProcess
from mine import Mine

process = AsyncCrawlerProcess({"FEEDS": {"out.jsonl": {"mode": "overwrite"}}})
process.crawl(Mine, urls=sys.argv[1:3], extra=sys.argv[3], workers=2)
process.start()
"""


def test_a_subclass_from_python_with_workers(serve, tmp_path):
    (tmp_path / "mine.py").write_text(SUBCLASS)
    site, slow = serve(page("Listed")), serve(after(0.5, page("Slow")))
    python("-c", SCRIPT, *site.urls(2), slow.url, cwd=tmp_path)
    titles = [row["title"] for row in read_rows(tmp_path / "out.jsonl")]
    assert titles == ["Listed", "Listed", "More", "More"]


def test_scrapy_shell(serve):
    url = serve(page("Shell")).url
    assert "Shell" in python("-m", "titlespider", "shell", url, "-c", "response.text")
