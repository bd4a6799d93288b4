"""The charts of docs/strategy.md."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray
from strategy_calls import HOLDINGS, SEATS, SIDE_ACES, Bids, share
from strategy_worth import Worth

from euchre_env.notation import RANK_NAMES

COLOURS = ("#0072b2", "#009e73", "#e69f00", "#c2457d")  # told apart with any colour vision


def _save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def draw_round_one(shares: NDArray[np.float64], title: str, colours: str, path: Path) -> None:
    figure = Figure((10, 4.6), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    for axes, aces, grid in zip(figure.subplots(1, 3, sharey=True), SIDE_ACES, shares, strict=True):
        axes.imshow(grid, cmap=colours, vmin=0, vmax=1.15, aspect="auto")
        axes.set_title(aces, fontsize=11)
        axes.set_xticks(range(len(SEATS)), SEATS)
        axes.set_yticks(range(len(HOLDINGS)), HOLDINGS)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        for (row, column), value in np.ndenumerate(grid):
            text = "" if np.isnan(value) else f"{value:.0%}"
            ink = "white" if value > 0.65 else "black"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=9)
    _save(figure, path)


def draw_seats(bids: Bids, path: Path) -> None:
    figure = Figure((10, 3.8), layout="constrained")
    upcards, second = figure.subplots(1, 2)
    for seat, name in enumerate(SEATS):
        mine = bids.turn == seat
        shares = [share(bids.called, mine & (bids.upcard % 6 == rank)) for rank in range(6)]
        upcards.plot(RANK_NAMES, shares, "o-", color=COLOURS[seat], label=name)
    upcards.set_title("Round 1: orders up, by the upcard", fontweight="bold", fontsize=11)
    parts = {"Next": bids.next_suit, "Other colour": bids.called & ~bids.next_suit}
    for index, (name, event) in enumerate(parts.items()):
        shares = [share(event, bids.turn == 4 + seat) for seat in range(4)]
        bars = second.bar(np.arange(4) + 0.4 * index - 0.2, shares, 0.38, label=name)
        second.bar_label(bars, [f"{value:.0%}" for value in shares], fontsize=9)
        for bar in bars:
            bar.set_color(("#4a5a6a", "#a9b8c6")[index])
    second.set_xticks(range(4), [*SEATS[:3], "Dealer (stuck)"])
    second.set_title("Round 2: the suit called", fontweight="bold", fontsize=11)
    for axes, columns in ((upcards, 4), (second, 2)):
        axes.set_ylim(0, axes.get_ylim()[1] * 1.15)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.legend(frameon=False, ncols=columns, loc="upper left", columnspacing=1, fontsize=9)
    _save(figure, path)


def draw_worth(worths: Sequence[Worth], path: Path) -> None:
    figure = Figure((10, 4.8), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(worths))
    series = {
        "Always follow it": [worth.following for worth in worths],
        "Always break it": [worth.breaking for worth in worths],
    }
    for index, (label, estimates) in enumerate(series.items()):
        means, margins = zip(*estimates, strict=True)
        bars = axes.barh(
            rows + 0.4 * index - 0.2,
            means,
            0.38,
            xerr=margins,
            color=COLOURS[2 * index],
            label=label,
        )
        axes.bar_label(bars, [f"{mean:+z.3f}" for mean in means], padding=3, fontsize=8)
    axes.set_yticks(rows, [f"{worth.habit.strategy}. {worth.habit.name}" for worth in worths])
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlabel("Points a hand, against the champion's own choices")
    figure.suptitle("What it costs to treat a strategy as a law", fontweight="bold")
    axes.legend(frameon=False, loc="upper left")
    _save(figure, path)
