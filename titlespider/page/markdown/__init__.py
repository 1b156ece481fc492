"""Render a tree as Markdown. The parser writes it, once the tree holds only what it can say."""

from titlespider.page.markdown.render import render_markdown

__all__ = ["render_markdown"]
