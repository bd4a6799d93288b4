"""A report as one HTML page that needs no other file and runs no script."""

import html
import math
from collections.abc import Iterable, Mapping
from importlib import resources

from euchre_agents.reporting.tables import NAME_BREAKS, Cell, Report, Table
from euchre_agents.support.outputs import printable

_WIDTHS = {"narrow": 3, "wide": 6, "wider": 9, "widest": math.inf}  # the most columns of each
_LINE, _COLUMN = 26, 12  # the characters that fit across a phone, and across a table's column


def page(
    report: Report,
    figures: Mapping[str, Mapping[str, bytes]],
    facts: Mapping[str, Mapping[str, str | None]],
    method: str,
) -> str:
    """The page: the verdict, the tables, each list of `facts` under its title, and the `method`.

    `figures` has, by a table's title, the SVG files to show beside it, each by its description.
    """
    sections = [_section("Verdict", _conclusions(report) + _note(" ".join(report.notes)))]
    for table in report.tables:
        parts = [_figure(*each) for each in figures.get(table.title, {}).items()]
        colours = " Colour marks an established difference."
        note = table.note + colours * any(cell.lead for row in table.rows for cell in row)
        body = f'<div class="beside">{"".join(parts)}{_table(table)}</div>{_note(note)}'
        sections.append(_section(table.title, body))
    sections += [_section(title, _facts(known)) for title, known in facts.items() if known]
    heading = f"<h1>{_text(report.title, _COLUMN)}</h1><p>{_text(report.summary)}</p>"
    header = f"<header><div>{heading}</div></header>"
    lines = [header, "<main>", *sections, _note(method), "</main>"]
    return document(f"Euchre: {report.title}", "reporting/page.css", lines)


def document(title: str, style_sheet: str, lines: Iterable[str]) -> str:
    """A whole page, which may load nothing. `style_sheet` is a path within the package."""
    style = resources.files("euchre_agents").joinpath(style_sheet).read_text("utf-8")
    body = "\n".join(lines)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{html.escape(printable(title))}</title>
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def notebook_html(report: Report) -> str:
    """The report, for a notebook's own style to dress."""
    tables = "".join(
        f"{_table(table, ' <small>({})</small>')}<p><small>{_text(table.note)}</small></p>"
        for table in report.tables
    )
    notes = _note(" ".join(report.notes))
    return f"<div><p>{_text(report.summary)}</p>{tables}{_conclusions(report)}{notes}</div>"


def _section(title: str, body: str) -> str:
    return f"<section><h2>{_text(title)}</h2>{body}</section>"


def _note(note: str) -> str:
    return note and f'<p class="note">{_text(note)}</p>'


def _conclusions(report: Report) -> str:
    return f"<ul>{''.join(f'<li>{_text(line)}</li>' for line in report.conclusions)}</ul>"


def _figure(description: str, svg: bytes) -> str:
    element = svg[svg.index(b"<svg") :].decode()
    return f'<figure role="img" aria-label="{html.escape(description)}">{element}</figure>'


def _facts(known: Mapping[str, str | None]) -> str:
    items = (
        f"<dt>{_text(key)}</dt><dd><code>{_text(fact)}</code></dd>"
        for key, fact in known.items()
        if fact
    )
    return f"<dl>{''.join(items)}</dl>"


def _table(table: Table, interval: str = "<small>{}</small>") -> str:
    header = "".join(f'<th scope="col">{_text(name, _COLUMN)}</th>' for name in table.header)
    rows, columns = [], table.names or table.header[1:]
    for label, *cells in table.rows:
        figures = "".join(_cell(*each, interval) for each in zip(cells, columns, strict=True))
        rows.append(f'<tr><th scope="row">{_text(label.text, _COLUMN)}</th>{figures}</tr>\n')
    # Where the columns cannot all fit, the style sheet stacks each row's cells under its label.
    width = next(name for name, most in _WIDTHS.items() if len(table.header) <= most)
    return (
        f'<div class="scroll"><table class="{width}"><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _cell(cell: Cell, column: str, interval: str) -> str:
    colour = "38 150 104" if cell.lead > 0 else "214 96 64"
    shade = f' style="background: rgb({colour} / {0.08 + 0.6 * abs(cell.lead):.2f})"'
    figure = _text(cell.text) + (interval.format(_text(cell.interval)) if cell.interval else "")
    label = _text(column, _COLUMN, "&#8203;")  # a space of no width, as an attribute has no tags
    return f'<td data-column="{label}"{shade if cell.lead else ""}>{figure}</td>'


def _text(words: str, longest: int = _LINE, gap: str = "<wbr>") -> str:
    """`words` as HTML. One that is over `longest` is given good places to break."""
    return " ".join(
        gap.join(map(html.escape, NAME_BREAKS.split(word) if len(word) > longest else [word]))
        for word in printable(words).split(" ")
    )
