"""Rows -> files: the formats, and what keeps an output safe."""
