"""The ratings as a picture."""

import io
import warnings

from matplotlib import rc_context
from matplotlib.figure import Figure

from euchre_agents.arena.ratings import Rating
from euchre_agents.support.outputs import printable

_GREEN, _GREY = "#17694a", "#5d6b66"
_MAX_LABEL = 22
_STYLE = {
    "svg.fonttype": "none",  # names stay text, drawn in the reader's fonts
    "svg.hashsalt": "ratings",  # the same ratings give the same bytes
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 11,
}


def ratings_svg(ratings: list[Rating]) -> str:
    """An `<svg>` element with a dot and an interval for each rating, the strongest on top."""
    ratings = sorted(ratings, key=lambda rating: -rating.elo)[::-1]  # ties as in the tables
    elos, rows = [rating.elo for rating in ratings], range(len(ratings))
    lows, highs = zip(*(rating.elo_ci for rating in ratings), strict=True)
    # A bot that won no game has an interval with no useful end: it runs off the plot.
    left, right = max(min(lows), elos[0] - 400), min(max(highs), elos[-1] + 400)
    margin = 0.06 * (right - left) + 1
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(5.2, 0.8 + 0.36 * len(ratings)), layout="constrained")
        axes = figure.subplots()
        axes.axvline(0, color=_GREY, linewidth=0.8, linestyle=":")
        axes.hlines(rows, lows, highs, color=_GREEN, alpha=0.35, linewidth=9)
        axes.plot(elos, rows, "o", color=_GREEN, markersize=5)
        axes.set_yticks(rows, [_label(rating.bot) for rating in ratings])
        axes.set(xlim=(left - margin, right + margin), ylim=(-0.6, len(ratings) - 0.4))
        axes.locator_params(axis="x", nbins=4)
        axes.set_xlabel("Elo, with 95% intervals", color=_GREY)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(_GREY)
        axes.tick_params(axis="y", length=0, pad=8)
        axes.tick_params(axis="x", colors=_GREY)
        axes.grid(color="#e6ebe8", linewidth=0.8)
        axes.set_axisbelow(True)
        svg = io.StringIO()
        blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=blank, transparent=True)
    return "<svg" + svg.getvalue().partition("<svg")[2]


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _MAX_LABEL else "…" + name[1 - _MAX_LABEL :]
