"""A comparison as pictures: learning curves, and each setting's final win rate."""

import io
import itertools
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from euchre_agents.experiments.results import Comparison, Setting
from euchre_agents.support.outputs import printable

Panel = Callable[[Axes, Comparison], None]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_FAINT = "#e0e0e0"
_MOST_SETTINGS = 20  # in a picture: the best
_MOST_IN_LEGEND = 5
_PANEL_INCHES, _LEAST_HEIGHT, _LINE_INCHES = 3.5, 3.0, 0.16
_LINE_CHARACTERS, _SAMPLE_CHARACTERS = 48, 8  # across a panel, and for a legend's sample of a line
_STYLE = {
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _FAINT,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.fonttype": "none",  # names stay text
    "svg.hashsalt": "comparison",  # the same comparison gives the same bytes
    "text.parse_math": False,
    "text.usetex": False,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}


def picture(comparison: Comparison, kind: str, chosen: Sequence[Panel] = ()) -> bytes:
    """A `png`, `pdf` or `svg` file of the `chosen` panels side by side, or else of all."""
    chosen = chosen or panels(comparison)
    rows = sum(_label(each).count("\n") + 2.2 for each in _shown(comparison))
    height = max(_LEAST_HEIGHT, 0.6 + _LINE_INCHES * rows * (draw_results in chosen))
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(_PANEL_INCHES * len(chosen), height), layout="constrained")
        figure.get_layout_engine().set(wspace=0.06)  # type: ignore[call-arg, union-attr]
        for draw, axes in zip(
            chosen, figure.subplots(1, len(chosen), squeeze=False)[0], strict=True
        ):
            draw(axes, comparison)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=300, metadata=_UNDATED[kind])
    return file.getvalue()


def panels(comparison: Comparison) -> list[Panel]:
    return [draw_curves, draw_results] if comparison.curves_against else [draw_results]


def draw_curves(axes: Axes, comparison: Comparison) -> None:
    """Each setting's mean win rate during training, in its 95% band."""
    shown, looks = _shown(comparison), _looks(comparison)
    curves = [(setting, setting.curve) for setting in shown if setting.curve]
    for setting, curve in curves:
        axes.plot(curve.steps, curve.mean, lw=1.3, **looks[setting.name])
    low, high = axes.get_ylim()
    for setting, curve in curves:
        if curve.low and curve.high:
            colour = looks[setting.name]["color"]
            axes.fill_between(curve.steps, curve.low, curve.high, color=colour, alpha=0.14, lw=0)
    # The band of two seeds can be many times as wide as the curves, and must not flatten them.
    (bottom, top), room = axes.get_ylim(), (high - low) / 2
    axes.set_ylim(max(bottom, low - room, 0), min(top, high + room, 1))
    axes.margins(x=0)
    axes.set_xlabel("Decisions learned from")
    axes.set_ylabel(f"Games won against {_short(comparison.curves_against)}")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(_percent)
    axes.grid(axis="y")
    if len(curves) <= _MOST_IN_LEGEND:  # beyond that, the results' panel is the key
        labels = [_label(setting) for setting, _ in curves]
        width = _LINE_CHARACTERS * len(axes.figure.axes)
        columns = max(width // (max(map(len, labels), default=0) + _SAMPLE_CHARACTERS), 1)
        place: dict[str, Any] = {"loc": "outside upper left", "ncols": columns}
        axes.figure.legend(axes.get_lines(), labels, frameon=False, fontsize=8, **place)


def draw_results(axes: Axes, comparison: Comparison) -> None:
    """A row for each setting, the best on top: its mean, its 95% interval and each run."""
    shown, looks, top = _shown(comparison), _looks(comparison), 0.0
    for setting in shown:
        look, label = looks[setting.name], _label(setting)
        row = top + label.count("\n") + 1.55
        axes.axhline(top, color=_FAINT, lw=0.8)
        place = axes.get_yaxis_transform()
        axes.annotate(label, (0, row), (1, 5), place, "offset points", size=8, va="bottom")
        if setting.win_rate_ci:
            axes.plot(setting.win_rate_ci, [row, row], lw=1.5, **look)
        rates = [run.win_rate for run in setting.runs]
        axes.plot(rates, [row] * len(rates), "|", color=look["color"], ms=7, alpha=0.7)
        axes.plot(setting.win_rate, row, "o", color=look["color"], ms=5, mec="white", mew=0.6)
        top = row + 0.65
    axes.set(ylim=(top, -0.1), yticks=[])
    title = f"Final policies: games won against {_short(comparison.against)}"
    if len(shown) < len(comparison.settings):
        title += f"\n(the best {len(shown)} of {len(comparison.settings)} settings)"
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(_percent)
    axes.spines["left"].set_visible(False)


def _percent(share: float, position: float) -> str:
    return f"{round(100 * share, 6):zg}%"


def _shown(comparison: Comparison) -> list[Setting]:
    return comparison.ranking[:_MOST_SETTINGS]


def _looks(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """By the order of the settings and not their rank, so that more seeds change no colour."""
    shown = {setting.name for setting in _shown(comparison)}
    names = [setting.name for setting in comparison.settings if setting.name in shown]
    looks = zip(names, itertools.cycle(_COLOURS), itertools.cycle(_DASHES))
    return {name: {"color": colour, "linestyle": dashes} for name, colour, dashes in looks}


def _label(setting: Setting) -> str:
    return textwrap.fill(printable(setting.name), _LINE_CHARACTERS, max_lines=3, placeholder="…")


def _short(bot: str | None) -> str:
    name = printable(bot)
    return name if len(name) <= 20 else "…" + name[-19:]
