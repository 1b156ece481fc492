"""Text with links in it, from any format -> an entry for each link."""
