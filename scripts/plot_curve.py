"""Draw the learning curves of one or more run folders as a picture."""

import argparse
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from euchre_agents.runs.curve_tags import WIN_RATE
from euchre_agents.runs.curves import read_points


def plot(folders: list[Path], title: str, output: Path) -> None:
    figure = Figure(figsize=(7.2, 3.4), layout="constrained")
    axes = figure.subplots()
    colours: dict[str, str] = {}
    for folder in folders:
        curves = defaultdict(list)
        for tag, step, value in read_points(folder):
            if tag.startswith(WIN_RATE):
                curves[tag.removeprefix(WIN_RATE)].append((step / 1e6, value))
        for opponent, points in curves.items():
            label = None if opponent in colours else f"against {opponent}"
            colour = colours.setdefault(opponent, f"C{len(colours)}")
            axes.plot(*zip(*points, strict=True), ".-", color=colour, label=label, linewidth=1.2)
    axes.axhline(0.5, color="grey", linewidth=0.8, linestyle="--")
    axes.set(title=title, xlabel="decisions learned from (millions)", ylabel="games won")
    axes.set_ylim(0, 0.9)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(output, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--title", default="")
    parser.add_argument("--output", type=Path, default=Path("curve.png"))
    plot(**vars(parser.parse_args()))
