"""Metrics and model set-ups, written from their definitions."""
