"""Tries the private parts of matplotlib that reading a figure relies on."""

from __future__ import annotations

from typing import Any


def require_readable_figures() -> None:
    """Raise RuntimeError if this matplotlib hides what is read: right plots would lose marks unnoticed."""
    import matplotlib
    from matplotlib.figure import Figure

    from .describe import describe_figure

    figure = Figure()
    axes = figure.subplots()
    axes.plot([0, 1, 2], linestyle=(0, (3, 1)))
    figure.colorbar(axes.imshow([[0, 1]]))
    figure.suptitle("title")
    figure.supxlabel("x")
    figure.supylabel("y")
    description: Any = describe_figure(figure)
    panels = description["panels"]
    read = panels and {
        "colour bars": len(panels) == 1,
        "a figure's title": "title" in panels[0]["headings"],
        "shared axis names": (panels[0]["x"]["label"], panels[0]["y"]["label"]) == ("x", "y"),
        "dash patterns": [mark["look"]["dash"] for mark in panels[0]["marks"]] == ["3.0 1.0"],
    }
    if lost := [what for what, works in read.items() if not works] if read else ["figures"]:
        raise RuntimeError(
            f"The workbook cannot read {' or '.join(lost)} in matplotlib {matplotlib.__version__}. "
            "Upgrade the workbook, or install an earlier matplotlib."
        )
