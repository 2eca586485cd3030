"""Drawing in pixels on matplotlib's Agg renderer.

No figure and no pyplot: it runs on any thread, and a notebook's plot style cannot reach it.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path as FilePath
from typing import Literal

import numpy as np
from matplotlib import get_data_path
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from dvr_widget.lens.shapes import Array

INK = "#111111"
# FreeType faces are shared between renderers.
_ONE_AT_A_TIME = threading.Lock()


@cache
def _font(size: float, bold: bool) -> FontProperties:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return FontProperties(fname=FilePath(get_data_path(), "fonts", "ttf", name), size=size)


class Canvas:
    """A white page whose pixels count from the top left corner."""

    def __init__(self, width: int, height: int) -> None:
        # At 72 dots an inch a point is a pixel.
        self._agg = RendererAgg(width, height, 72)  # type: ignore[no-untyped-call]
        self._height = height
        self._flip = Affine2D().scale(1, -1).translate(0, height)
        self._clip: Bbox | None = None
        self.box(0, 0, width, height, "white")

    @contextmanager
    def clipped(self, left: float, top: float, right: float, bottom: float) -> Iterator[None]:
        self._clip = Bbox([[left, self._height - bottom], [right, self._height - top]])
        yield
        self._clip = None

    def _pen(self, colour: str, width: float) -> GraphicsContextBase:
        pen = GraphicsContextBase()
        pen.set_foreground(colour)
        pen.set_linewidth(width)
        pen.set_snap(False)
        pen.set_clip_rectangle(self._clip)
        return pen

    def _draw(self, pen: GraphicsContextBase, points: Array, fill: str | None = None) -> None:
        path = Path(points)
        path.should_simplify = False
        self._agg.draw_path(pen, path, self._flip, to_rgba(fill) if fill else None)  # type: ignore[no-untyped-call]

    def line(
        self, points: Array, colour: str = INK, width: float = 1.0, dashes: tuple[float, ...] = ()
    ) -> None:
        pen = self._pen(colour, width)
        if dashes:
            pen.set_dashes(0, list(dashes))
        self._draw(pen, points)

    def polygon(self, points: Array, fill: str, edge: str = INK, width: float = 0.0) -> None:
        self._draw(self._pen(edge, width), np.vstack([points, points[:1]]), fill)

    def box(self, left: float, top: float, width: float, height: float, fill: str) -> None:
        self.polygon(
            np.array([[0, 0], [width, 0], [width, height], [0, height]]) + np.array([left, top]), fill
        )

    def dot(self, centre: Array, radius: float, fill: str) -> None:
        around = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        self.polygon(centre + radius * np.column_stack([np.cos(around), np.sin(around)]), fill)

    def measure(self, text: str, size: float, bold: bool = False) -> float:
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
            return float(self._agg.get_text_width_height_descent(text, _font(size, bold), False)[0])  # type: ignore[no-untyped-call]

    def text(
        self,
        x: float,
        middle: float,
        text: str,
        size: float,
        colour: str = INK,
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "left",
    ) -> None:
        if align != "left":
            x -= self.measure(text, size, bold) / (2 if align == "centre" else 1)
        # A character that the font lacks is drawn as a box; the envelope holds the true text.
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
            self._agg.draw_text(self._pen(colour, 0), x, middle + 0.36 * size, text, _font(size, bold), 0)  # type: ignore[no-untyped-call]

    def image(self) -> Image.Image:
        return Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
