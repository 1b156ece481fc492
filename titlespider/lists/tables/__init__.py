"""Rows with a column of URLs, from any format -> entries that keep the other columns."""
