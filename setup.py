"""scrapyd-deploy builds its egg by running this. The metadata is in pyproject.toml."""

from setuptools import setup

setup()
