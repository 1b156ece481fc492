"""Turn a labelled page into features, targets, and the weight of each block in the loss."""

from urllib.parse import urlsplit

import numpy as np

from benchmarks.corpus import Sample
from titlespider.page.encoding import decode_page
from titlespider.page.main.features import Hints, describe
from titlespider.page.main.prune import content_layout
from titlespider.page.tree import parse_page, visible_body
from training.fit import Example
from training.labels import from_main_text, from_snippets
from training.scores import content_type

SNIPPET_WEIGHT = 0.17
_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})


def make_example(sample: Sample) -> Example | None:
    """None for a page that has nothing to teach, such as an empty shell."""
    document = parse_page(decode_page(sample.body, content_type(sample)).text, None)
    hints = Hints.of(document)
    layout = content_layout(visible_body(document))
    if layout is None or len(layout.texts) < 2:
        return None
    features = describe(layout, hints)
    if "main_content" not in sample.label:
        targets = from_snippets(layout.texts, sample.label["with"], sample.label["without"])
        importance = ~np.isnan(targets) * SNIPPET_WEIGHT
        return Example(site_of(sample), features, np.nan_to_num(targets), importance, False)

    targets = from_main_text(layout.texts, sample.label["main_content"] or "")
    lengths, roots = features.lengths, np.sqrt(features.lengths)
    if lengths @ targets < 20:
        return None
    # Word F1 counts a block by its length, but a reader minds a stray short line too.
    importance = (lengths / (lengths @ targets + 200) + roots / (roots @ targets + 30)) / 2
    importance /= max(1, importance.sum() / 4)
    return Example(site_of(sample), features, targets, importance, True)


def site_of(sample: Sample) -> str:
    """The registered domain, near enough: a site's subdomains often share its templates."""
    labels = (urlsplit(sample.label.get("url") or "").hostname or "").split(".")
    return ".".join(
        labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:]
    )
