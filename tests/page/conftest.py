import numpy as np
import pytest

from tests.page.test_main_text import STORY
from titlespider.page.main import prune
from titlespider.page.main.content import find_content
from training.examples import block_texts


@pytest.fixture
def only_the_story_scores(monkeypatch):
    """The rules must hold whatever the network thinks, so this one likes nothing but the story."""

    def find(scores, features, layout):
        liked = [text.startswith(tuple(STORY)) for text in block_texts(layout)]
        return find_content(np.where(liked, 0.99, 0.001), features, layout)

    monkeypatch.setattr(prune, "find_content", find)
