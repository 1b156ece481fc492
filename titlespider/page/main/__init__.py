"""Main text: a small network scores the page's blocks, and the rest are cut from the tree."""
