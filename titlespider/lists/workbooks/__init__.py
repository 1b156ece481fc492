"""Spreadsheet files -> rows. calamine reads the values, and we read what it leaves out."""
