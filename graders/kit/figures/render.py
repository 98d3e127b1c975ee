"""A figure as a PNG, in one drawing pass."""

from __future__ import annotations

import io
from typing import Any

from matplotlib.transforms import Bbox
from PIL import Image, ImageChops

DOTS_PER_INCH = 80
MOST_DOTS = 1400  # Along the longer side.
_BORDER_DOTS = 6
_SHORT_LABEL = 12  # Characters.


def render_png(figure: Any) -> bytes:
    """Empty if matplotlib cannot draw the figure, as with a broken formula in a label."""
    try:
        picture = _trimmed(_drawn(figure))
    except Exception:
        return b""
    png = io.BytesIO()
    picture.save(png, "png", compress_level=2)
    return png.getvalue()


def _drawn(figure: Any) -> Image.Image:
    # A margin that is trimmed afterwards keeps an outside legend, without the second pass of "tight".
    width, height = figure.get_size_inches()
    has_legend = figure.legends or any(axes.get_legend() for axes in figure.axes)
    # Names of features or classes on the ticks can be long too.
    ticks = (tick for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) for tick in axis.majorTicks)
    has_names = any(len(tick.label1.get_text()) > _SHORT_LABEL for tick in ticks)
    side, end = (3.0, 2.5) if has_names else (3.0, 1.5) if has_legend else (1.0, 1.0)
    dpi = min(DOTS_PER_INCH, MOST_DOTS / max(width, height))
    frame = Bbox([[-side, -end], [width + side, height + end]])
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
    figure.set_layout_engine(None)
    raw = io.BytesIO()
    try:
        figure.savefig(raw, format="tiff", dpi=dpi, bbox_inches=frame, transparent=False, backend="agg")
    finally:
        figure.set_layout_engine(engine)
    return Image.open(raw).convert("RGB")


def _trimmed(picture: Image.Image) -> Image.Image:
    background = Image.new("RGB", picture.size, picture.getpixel((0, 0)))
    box = ImageChops.difference(picture, background).getbbox()
    if not box:
        return picture
    left, top = (max(0, edge - _BORDER_DOTS) for edge in box[:2])
    right, bottom = (min(most, edge + _BORDER_DOTS) for edge, most in zip(box[2:], picture.size))
    return picture.crop((left, top, right, bottom))
