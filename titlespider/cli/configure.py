"""Fits the settings to the arguments and the machine, and checks both, before they are frozen."""

from collections.abc import Container, Mapping
from typing import Any

from scrapy.settings import BaseSettings

from titlespider.cli import checks, defaults, logs, machine
from titlespider.cli.arguments import parse_arguments
from titlespider.options import Options


def apply_defaults(settings: BaseSettings) -> None:
    defaults.restore_defaults(settings)
    logs.quieten(settings)


def check_and_fit(
    settings: BaseSettings, arguments: Mapping[str, Any], besides: Container[str]
) -> Options:
    """Raises UserError. `besides` has a subclass's own arguments."""
    options = parse_arguments(arguments, besides, defaults.take_job_folder(settings))
    defaults.skip_unused_imports(settings)
    checks.check_settings(settings)
    machine.fit_open_files(settings)
    machine.place_cache(settings)
    return options
