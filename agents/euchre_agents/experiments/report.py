"""A comparison for the terminal, for a spreadsheet, and as one self-contained page."""

from collections.abc import Iterator

from rich.console import Console

from euchre_agents.arena import report as pages
from euchre_agents.arena.evaluation import versions
from euchre_agents.arena.intervals import Interval
from euchre_agents.arena.tables import Cell, Table
from euchre_agents.arena.terminal import print_table
from euchre_agents.experiments.results import FORMAT_VERSION, Comparison
from euchre_agents.experiments.runs import value_text
from euchre_agents.support.outputs import csv_lines, printable

_MOST_DIFFERENCES = 100  # in a table: the largest
_METHOD = (
    "Runs are grouped by what differs in their configs. Every final policy plays the same "
    "duplicate deals, which no training used. Intervals are Student's and Welch's across seeds, "
    "widened for the luck of the deals that the runs share."
)


def print_comparison(comparison: Comparison) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # a file or a pipe has no margin to squeeze the tables into
    console.print(printable(_summary(comparison)))
    for table in _tables(comparison):
        print_table(console, table)
    console.print()
    for line in comparison.conclusions:
        console.print(printable(line), style="bold")
    for line in comparison.notes:
        console.print(printable(line))


def comparison_csv(comparison: Comparison) -> Iterator[str]:
    """A row for each setting, with a column for each key on which they differ."""
    rows = []
    for setting in comparison.settings:
        row: dict[str, object] = {"name": setting.name, "seeds": setting.seeds}
        for figure in ("win_rate", "points_per_hand"):
            low, high = getattr(setting, f"{figure}_ci") or (None, None)
            row |= {figure: getattr(setting, figure)}
            row |= {f"{figure}_ci_low": low, f"{figure}_ci_high": high}
        row |= {key: getattr(comparison, key) for key in ("against", "partner", "games", "seed")}
        row |= {"rules": comparison.rules.name, "format_version": FORMAT_VERSION}
        for key, value in setting.changes.items():
            row[f"config.{key}"] = value if type(value) in (int, float) else value_text(value)
        rows.append(row)
    return csv_lines([rows[0], *(row.values() for row in rows)])


def comparison_html(comparison: Comparison, command: str | None = None) -> str:
    """The page. `command` is shown as the way to make it again."""
    from euchre_agents.experiments import figures

    lines = "".join(f"<li>{pages.text(line)}</li>" for line in comparison.conclusions)
    pictures = ""
    for panel in figures.panels(comparison):  # apart, so that they stack on a narrow screen
        svg = "<svg" + figures.picture(comparison, "svg", [panel]).decode().partition("<svg")[2]
        label = pages.text(str(panel.__doc__))
        pictures += (
            f'<figure role="img" aria-label="{label}" style="flex-basis:20rem">{svg}</figure>'
        )
    key = "Lines and dots are means, bands and bars are 95% intervals, and each tick is one run."
    facts = {
        "Command": command,
        "Seed": str(comparison.seed),
        "Versions": ", ".join(f"{name} {version}" for name, version in versions().items()),
    }
    sections = [
        pages.section("Verdict", f"<ul>{lines}</ul>", " ".join(comparison.notes)),
        pages.section("Learning and results", f'<div class="beside">{pictures}</div>', key),
        *map(pages.table_section, _tables(comparison)),
        *_what_differs(comparison),
        pages.table_section(_runs_table(comparison)),
        pages.section("To reproduce", pages.facts(facts), _METHOD),
    ]
    count = len(comparison.settings)
    title = f"{count} settings compared" if count > 1 else comparison.settings[0].name
    return pages.page(title, _summary(comparison), sections)


def _summary(comparison: Comparison) -> str:
    partner = f", with {comparison.partner} as its partner" if comparison.partner else ""
    seeds = _common_seeds(comparison)
    intervals = f"Intervals are 95%, across {f'{seeds} seeds' if seeds else 'seeds'}."
    return (
        f"Each run's final policy played the same {comparison.games:,} games against "
        f"{comparison.against}{partner}. Rules: {comparison.rules.name}. "
        + ("Each setting has one seed." if seeds == 1 else intervals)
    )


def _common_seeds(comparison: Comparison) -> int | None:
    """The number of seeds of every setting, if they have the same."""
    counts = {setting.seeds for setting in comparison.settings}
    return counts.pop() if len(counts) == 1 else None


def _tables(comparison: Comparison) -> Iterator[Table]:
    uneven = _common_seeds(comparison) is None
    rows = [
        [
            Cell(setting.name),
            *[Cell(str(setting.seeds))] * uneven,
            Cell(f"{setting.win_rate:.1%}", _ends(setting.win_rate_ci, ".1f", 100)),
            Cell(f"{setting.points_per_hand:+z.3f}", _ends(setting.points_per_hand_ci, "+z.3f")),
        ]
        for setting in comparison.ranking
    ]
    note = "An interval is for the setting's mean over all the seeds that might be trained."
    yield Table(
        "Settings", ["Setting", *["Seeds"] * uneven, "Win rate", "Points a hand"], rows, note
    )

    tested = [each for each in comparison.differences if each.difference_ci]
    if len(tested) < 2:
        return  # the conclusions say it all
    rows = [
        [
            Cell(f"{each.a} v {each.b}"),
            Cell(
                f"{100 * each.difference:+z.1f}",
                _ends(each.difference_ci, "+z.1f", 100),
                lead=each.difference * each.established,
            ),
            Cell("established" if each.established else "open"),
        ]
        for each in sorted(tested, key=lambda each: -abs(each.difference))[:_MOST_DIFFERENCES]
    ]
    note = (
        "The first setting's lead in win rate, in percentage points. The intervals are widened "
        f"so that all {len(tested):,} hold together."
    )
    note += f" The largest {len(rows)} are shown." * (len(rows) < len(tested))
    yield Table("Differences", ["Settings", "Lead", "Verdict"], rows, note)


def _what_differs(comparison: Comparison) -> Iterator[str]:
    """Each setting's keys in full, unless the names already give them."""
    spelt = {
        setting.name: ", ".join(f"{k}={value_text(v)}" for k, v in setting.changes.items())
        for setting in comparison.ranking
    }
    if any(keys not in ("", name) for name, keys in spelt.items()):
        items = (
            f"<li><b>{pages.text(name)}</b><small>{pages.text(keys)}</small></li>"
            for name, keys in spelt.items()
        )
        yield pages.section("What differs", f"<ul>{''.join(items)}</ul>")


def _runs_table(comparison: Comparison) -> Table:
    rows = [
        [Cell(run.folder), Cell(f"{run.win_rate:.1%}"), Cell(f"{run.points_per_hand:+z.3f}")]
        for setting in comparison.ranking
        for run in setting.runs
    ]
    return Table("Runs", ["Folder", "Win rate", "Points a hand"], rows)


def _ends(interval: Interval | None, style: str, scale: int = 1) -> str:
    return " to ".join(format(scale * end, style) for end in interval or ())
