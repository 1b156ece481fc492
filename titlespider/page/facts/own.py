"""Fields of the user's own."""


def check_selector(selector: str) -> None:
    """Raises ValueError for one that cannot be used."""
    raise NotImplementedError
