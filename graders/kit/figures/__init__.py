"""Records figures as plain data, and reads that data as a person reads a plot."""

from .recorder import FigureRecorder, Snapshot

__all__ = ["FigureRecorder", "Snapshot"]
