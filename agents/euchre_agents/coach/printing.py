"""Lines and tables for the terminal, in which people's names stay plain text."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from euchre_agents.coach.wording import one_line


class Printer:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)

    def say(self, text: str, style: str = "", indent: int = 0) -> None:
        line = Text(one_line(text), style)
        self._console.print(Padding.indent(line, indent) if indent else line)

    def table(
        self,
        headings: Sequence[str],
        rows: Iterable[Sequence[str]],
        figures_from: int,
        indent: int = 0,
    ) -> None:
        """Columns from `figures_from` on are set to the right. An indented table is compact."""
        table = Table(box=None if indent else box.SIMPLE_HEAD, pad_edge=False)
        table.collapse_padding = not indent
        for column, heading in enumerate(headings):
            justify: JustifyMethod = "left" if column < figures_from else "right"
            table.add_column(heading, justify=justify, overflow="fold")
        for row in rows:
            table.add_row(*map(one_line, row))
        self._console.print(Padding.indent(table, indent))
