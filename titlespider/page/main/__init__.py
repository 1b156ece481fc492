"""Main text: a small network scores the page's blocks, and the rest are cut from the tree.

menus -> blocks -> features (wording, groups, clues) -> network (over a graph)
-> content (structure, footnotes) -> prune
"""
