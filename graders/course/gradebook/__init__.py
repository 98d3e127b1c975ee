"""Reads and writes nbgrader's gradebook, and the workbook's own tables in it."""
