"""A comparison as pictures: learning curves, and each setting's final results."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from euchre_agents.experiments.results import AXES, WAYS, Comparison, Curve, Setting
from euchre_agents.reporting.figures import LINE_CHARACTERS, Estimate, draw_estimates, wrapped

Panels: TypeAlias = dict[str, Callable[[Axes], None]]  # for `picture`, each under its description

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes do the same in print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_MOST_SETTINGS = 20  # in a picture: the best
_MOST_IN_LEGEND = 5
_SAMPLE_CHARACTERS = 8  # the width of a legend's sample of a line
_LEAST_SHOWN = 1e-4  # of exploitability, whose axis is logarithmic


def panels(comparison: Comparison) -> dict[str, Panels]:
    """By the title of the table that they go with."""
    shown = comparison.ranking[:_MOST_SETTINGS]
    # By the order of the settings and not their rank, so that more seeds change no colour.
    names = [setting.name for setting in comparison.settings if setting in shown]
    styles = zip(names, itertools.cycle(_COLOURS), itertools.cycle(_DASHES))
    looks = {name: {"color": colour, "linestyle": dashes} for name, colour, dashes in styles}

    def drawable(curves: dict[str, Curve | None]) -> dict[str, Curve]:
        return {name: c for name, c in curves.items() if c and getattr(c, comparison.curves_by)}

    wins: Panels = {}
    if curves := drawable({setting.name: setting.curve for setting in shown}):
        draw = partial(_draw_win_rates, comparison, curves, looks)
        wins["Each setting's win rate during training"] = draw
    wins["Each setting's final win rate"] = partial(_draw_results, comparison, shown, looks)
    exact: Panels = {}
    for way in shown[0].exploitability:
        if curves := drawable({each.name: each.exploitability[way].curve for each in shown}):
            label = f"Exploitability, {WAYS[way].lower()}"
            exact[label] = partial(_draw_exploitability, comparison.curves_by, curves, looks, label)
    return {"Settings": wins, "Exploitability": exact}


def _draw_win_rates(
    comparison: Comparison, curves: dict[str, Curve], looks: dict[str, Any], axes: Axes
) -> None:
    low, high = _draw_curves(comparison.curves_by, curves, looks, axes)
    # The band of two seeds can be many times as wide as the curves, and must not flatten them.
    (bottom, top), room = axes.get_ylim(), (high - low) / 2
    axes.set_ylim(max(bottom, low - room, 0), min(top, high + room, 1))
    axes.set_ylabel(wrapped(f"Games won against {comparison.curves_against}"))
    axes.yaxis.set_major_formatter(_percent)
    if len(curves) <= _MOST_IN_LEGEND:  # beyond that, the results' panel is the key
        _add_legend(list(curves), axes)


def _draw_exploitability(
    by: str, curves: dict[str, Curve], looks: dict[str, Any], label: str, axes: Axes
) -> None:
    _draw_curves(by, curves, looks, axes)
    axes.set(yscale="log", ylabel=label)
    axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    # Panels side by side have one scale, which holds the lines of both.
    drawn = np.hstack([line.get_ydata() for each in axes.figure.axes for line in each.lines])
    for each in axes.figure.axes:
        each.set_ylim(max(min(drawn) / 1.5, _LEAST_SHOWN), max(drawn) * 1.5)
    if not axes.figure.legends:
        _add_legend(list(curves), axes)


def _draw_curves(
    by: str, curves: dict[str, Curve], looks: dict[str, Any], axes: Axes
) -> tuple[float, float]:
    """Returns the heights that the lines need, without their bands."""
    for name, curve in curves.items():
        axes.plot(getattr(curve, by), curve.mean, lw=1.3, **looks[name])
    heights = axes.get_ylim()
    for name, curve in curves.items():
        if curve.low and curve.high:
            look = {"color": looks[name]["color"], "alpha": 0.14, "lw": 0}
            axes.fill_between(getattr(curve, by), curve.low, curve.high, **look)
    axes.set(xmargin=0, xlabel=AXES[by])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=by != "seconds"))
    axes.xaxis.set_major_formatter("{x:g}" if by == "seconds" else EngFormatter(sep=""))
    axes.grid(axis="y")
    return heights


def _add_legend(names: list[str], axes: Axes) -> None:
    """Above the panels. The figure grows to hold it."""
    figure: Any = axes.figure
    labels, width = [wrapped(name) for name in names], LINE_CHARACTERS * len(figure.axes)
    columns = max(width // (max(map(len, labels)) + _SAMPLE_CHARACTERS), 1)
    place = {"loc": "outside upper left", "ncols": columns}
    legend = figure.legend(axes.lines, labels, frameon=False, fontsize=8, **place)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)


def _draw_results(
    comparison: Comparison, shown: list[Setting], looks: dict[str, Any], axes: Axes
) -> None:
    rows = [
        Estimate(s.name, s.win_rate, s.win_rate_ci, [run.win_rate for run in s.runs], looks[s.name])
        for s in shown
    ]
    draw_estimates(axes, rows)
    title = wrapped(f"Final policies: games won against {comparison.against}")
    if len(shown) < len(comparison.settings):
        title += f"\n(the best {len(shown)} of {len(comparison.settings)} settings)"
    axes.set_xlabel(title)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(_percent)


def _percent(share: float, position: float) -> str:
    return f"{round(100 * share, 6):zg}%"
