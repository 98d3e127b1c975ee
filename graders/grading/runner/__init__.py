"""Runs student code, confined. Never imports the reference or the judge."""
