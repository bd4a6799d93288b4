"""Figures in one style, whose names stay text and whose bytes depend on nothing but their data."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from euchre_agents.reporting.tables import NAME_BREAKS
from euchre_agents.support.outputs import printable

LINE_CHARACTERS = 48  # across a panel

_FAINT = "#e0e0e0"
_PANEL_INCHES, _LINE_INCHES = 3.5, 0.16
_STYLE = {
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _FAINT,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "euchre",
    "text.parse_math": False,
    "text.usetex": False,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}


class Estimate(NamedTuple):
    name: str
    value: float
    interval: Sequence[float] | None
    samples: Sequence[float] = ()
    look: Mapping[str, Any] = {"color": "#17694a"}


def picture(kind: str, *panels: Callable[[Axes], None], inches: float = 3.0) -> bytes:
    """A `png`, `pdf` or `svg` file of `panels` side by side, which is at least `inches` high."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(_PANEL_INCHES * len(panels), inches), layout="constrained")
        figure.get_layout_engine().set(wspace=0.06)  # type: ignore[call-arg, union-attr]
        places = figure.subplots(1, len(panels), squeeze=False)[0]
        for draw, axes in zip(panels, places, strict=True):
            draw(axes)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=300, metadata=_UNDATED[kind])
    return file.getvalue()


def draw_estimates(axes: Axes, estimates: Sequence[Estimate]) -> None:
    """A row for each: its name, a dot in its interval, and a tick for each sample."""
    top = 0.0  # in lines of text
    for name, value, interval, samples, look in estimates:
        label, place = wrapped(name), axes.get_yaxis_transform()
        row = top + label.count("\n") + 1.55
        axes.axhline(top, color=_FAINT, lw=0.8)
        axes.annotate(label, (0, row), (1, 5), place, "offset points", size=8, va="bottom")
        if interval:
            axes.plot(interval, [row, row], lw=1.5, **look)
        axes.plot(samples, [row] * len(samples), "|", color=look["color"], ms=7, alpha=0.7)
        axes.plot(value, row, "o", color=look["color"], ms=5, mec="white", mew=0.6)
        top = row + 0.65
    axes.set(ylim=(top, -0.1), yticks=[])
    axes.spines["left"].set_visible(False)
    figure: Any = axes.figure
    figure.set_figheight(max(figure.get_figheight(), 0.6 + _LINE_INCHES * top))


def wrapped(name: str) -> str:
    """`name` in full, on lines that fit a panel."""
    lines = [""]
    for word in re.split("(?<= )", printable(name)):
        for piece in NAME_BREAKS.split(word) if len(word) > LINE_CHARACTERS else [word]:
            if lines[-1] and len(lines[-1] + piece) > LINE_CHARACTERS:
                lines.append("")
            lines[-1] += piece
    return "\n".join(map(str.strip, lines)).strip()
