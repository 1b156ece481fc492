import socket
from contextlib import ExitStack, closing

import pytest

from tests.crawl.command import Command
from tests.crawl.sites import Site


def _sites():
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(closing(Site(*args, **options)))


serve = pytest.fixture(_sites, name="serve")
serve_module = pytest.fixture(_sites, name="serve_module", scope="module")


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def crawl(tmp_path):
    with closing(Command(tmp_path)) as command:
        yield command


@pytest.fixture(scope="module")
def crawl_module(tmp_path_factory):
    with closing(Command(tmp_path_factory.mktemp("crawl"))) as command:
        yield command
