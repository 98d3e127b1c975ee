"""Grades one notebook by a key: repair, a confined run, and the judge. It needs no course."""
