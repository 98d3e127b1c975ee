"""Records figures as plain data, and reads that data as a person reads a plot."""

from .problems import plot_problems
from .recorder import FigureRecorder, Snapshot

__all__ = ["FigureRecorder", "Snapshot", "plot_problems"]
