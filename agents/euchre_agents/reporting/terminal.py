"""A report as text, laid out to fit the terminal."""

import io
from typing import Any

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from euchre_agents.reporting.tables import Cell, Report, Table
from euchre_agents.support.outputs import printable

_LITERAL: dict[str, Any] = {"highlight": False, "markup": False, "emoji": False}


def print_report(report: Report, console: Console | None = None) -> None:
    if console is None:
        console = Console(**_LITERAL)
        if not console.is_terminal:
            console.width = 1000  # a file or a pipe has no margin to squeeze the tables into
    console.print(printable(report.summary))
    for table in report.tables:
        _print_table(console, table)
    console.print()
    for conclusion in report.conclusions:
        console.print(printable(conclusion), style="bold")
    for note in report.notes:
        console.print(printable(note))


def plain_text(report: Report) -> str:
    text = io.StringIO()
    console = Console(file=text, width=100, color_system=None, force_jupyter=False, **_LITERAL)
    print_report(report, console)
    return text.getvalue().rstrip()


def _print_table(console: Console, table: Table) -> None:
    """In the roomiest layout that fits: intervals beside their figures, below, or in parts."""
    console.print(f"\n{table.title}", style="bold")
    unlimited = console.options.update(width=10_000)

    def fits(columns: list[int], separator: str) -> bool:
        drawn = _drawn(table, columns, separator)
        return console.measure(drawn, options=unlimited).maximum <= console.width

    columns = list(range(1, len(table.header)))
    separator = " " if fits(columns, " ") else "\n"
    while columns:
        counts = range(len(columns), 1, -1)
        count = next((count for count in counts if fits(columns[:count], separator)), 1)
        console.print(_drawn(table, columns[:count], separator))
        if columns := columns[count:]:
            console.print()
    console.print(printable(table.note), style="dim")


def _drawn(table: Table, columns: list[int], separator: str) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    drawn.add_column(
        Text(table.header[0]), overflow="fold", max_width=None if separator == " " else 28
    )
    for column in columns:
        drawn.add_column(Text(printable(table.header[column])), justify="right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(_text(row[column], separator) for column in (0, *columns)))
    return drawn


def _text(cell: Cell, separator: str) -> Text:
    colour = "green" if cell.lead > 0 else "red" if cell.lead < 0 else ""
    text = Text.assemble((printable(cell.text), colour))
    if cell.interval and separator == " ":
        text.append(f" ({cell.interval})", "dim")
    elif cell.interval:
        unsigned = cell.interval[0].isdigit()
        text.append(
            "\n" + (cell.interval.replace(" to ", "-") if unsigned else cell.interval), "dim"
        )
    return text
