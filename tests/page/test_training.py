"""Labelling, scoring and fitting, on a corpus of a few made-up pages."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.corpus import Sample
from titlespider.page.main.graph import Graph
from titlespider.page.main.network import ROUNDS, Model, forward, known_clues, sigmoid
from training.__main__ import split_sites
from training.examples import make_examples, site_of
from training.fit import fit, initial_weights
from training.gradients import GUESS_WEIGHT, add_gradients
from training.labels import from_main_text, from_snippets
from training.scores import report


def test_a_heading_is_labelled_where_it_stands_in_the_article():
    blocks = [
        "Home",
        "Care",
        "Contents",
        "Sow the seed in May.",
        "Care",
        "Water it daily.",
        "Legal",
    ]
    targets = from_main_text(blocks, "Sow the seed in May.\nCare\nWater it daily.")
    assert targets.tolist() == [0, 0, 0, 1, 1, 1, 0]


def test_snippets_label_only_the_blocks_they_point_at():
    targets = from_snippets(["Home", "Sow the seed", "Water it"], ["the  seed"], ["Home"])
    np.testing.assert_equal(targets, [0, 1, np.nan])


def test_scores():
    full = {"main_content": "a b c d", "page_type": "forum", "url": "https://e.org/"}
    snippets = {"with": ["a b", "z"], "without": ["y"]}
    assert report([("A b", full), ("a\nb", snippets)]) == "all 0.667  forum 0.667  snippets 0.667"


def test_a_manual_is_scored_by_the_words_it_loses_but_for_its_headline():
    label = {"main_content": "Title a b c 東京", "headline": "Title", "page_type": "guide"}
    assert report([("a b c 東京", label), ("a b c d e", label)]) == (
        "guide 20.0% lost, 20.0% foreign; 1 of 2 pages lose a fifth"
    )


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://a.example.co.uk/", "example.co.uk"),
        ("https://www.example.ne.jp/", "example.ne.jp"),
        ("https://news.gov.de/", "gov.de"),
    ],
)
def test_a_site_is_a_registered_domain(url, site):
    assert site_of(Sample(b"", {"url": url})) == site


def test_each_manual_is_left_out_in_a_fold_of_its_own():
    samples = [Sample(b"", {"main_content": "", "page_type": name}) for name in "abcab"]
    assert split_sites(samples, 3) == [{"a"}, {"b"}, {"c"}]


def loss(weights, example, *inputs):
    trace = []
    chances = sigmoid(forward(weights, *inputs, trace))
    targets, lengths = example.targets, example.features.lengths

    def cross_entropy(chances):
        return -example.importance @ (
            targets * np.log(chances) + (1 - targets) * np.log1p(-chances)
        )

    guesses = [each for each in trace if each.shape == chances.shape]
    assert len(guesses) == ROUNDS
    f1 = 2 * (lengths * chances) @ targets / (lengths @ (chances + targets) + 1)
    guessing = GUESS_WEIGHT * sum(map(cross_entropy, guesses))
    return cross_entropy(chances) + guessing - f1 * example.complete


@pytest.mark.parametrize("complete", [True, False])
def test_gradients_equal_the_slope_of_the_loss(complete):
    story = "Sow the seed in May, and water it daily until the first true leaves have opened."
    html = (
        f"<p class=top>Garden notes<div id=main><h1>Beans</h1><p>{story}<ul><li>Sun<li>Rain</ul>"
        "<p>Pick often.</div><div class=side><h2>More</h2><p><a href=/>Peas</a><p>Leeks</div>"
    )
    label = {"url": "https://e.org/", "main_content": f"{story}\nSun\nRain\nPick often."}
    example = replace(make_examples(Sample(html.encode(), label))[0], complete=complete)
    vocabulary = np.unique(example.features.clues)
    inputs = Graph.of(example.features), *known_clues(example.features, vocabulary)
    random = np.random.default_rng(0)
    # In double precision, and away from zero, where a unit's output has a corner.
    weights = {
        name: array + random.normal(0, 0.02, array.shape)
        for name, array in initial_weights(example.features, len(vocabulary), random).items()
    }
    gradients = {name: np.zeros_like(array) for name, array in weights.items()}
    add_gradients(gradients, weights, example, *inputs)

    for name, array in weights.items():
        for _ in range(3):
            step = random.normal(0, 1e-7, array.shape)
            above, below = (
                loss(weights | {name: array + each}, example, *inputs) for each in (step, -step)
            )
            expected = pytest.approx((above - below) / 2, rel=1e-4, abs=1e-14)
            assert (gradients[name] * step).sum() == expected, name


def test_fitting_is_seeded_and_learns_what_only_a_class_name_tells():
    examples = []
    for n in range(24):
        names = ["wanted", "unwanted"] if n % 2 else ["unwanted", "wanted"]
        texts = {"wanted": f"one {n} two three", "unwanted": f"one {n} six seven"}
        if n % 4 > 1:
            texts = dict(zip(texts, reversed(texts.values()), strict=True))
        html = "".join(f"<div class={name}><p>{texts[name]}</div>" for name in names)
        label = {"url": f"https://site{n}.example/", "main_content": texts["wanted"]}
        examples += make_examples(Sample(html.encode(), label))

    model = Model.from_bytes(fit(examples, seed=1, epochs=40).to_bytes("credit"))
    for example in examples:
        assert model.score(example.features).argmax() == example.targets.argmax()
    first, second = (fit(examples, seed=1, epochs=1).weights["clues"] for _ in range(2))
    np.testing.assert_equal(first, second)
