"""An evaluation as one HTML page that needs no other file and runs no script."""

import html
from collections.abc import Mapping
from dataclasses import asdict
from importlib import resources

from euchre_agents.arena import tables
from euchre_agents.arena.evaluation import Evaluation, versions
from euchre_agents.arena.ratings_plot import ratings_svg
from euchre_agents.arena.tables import Cell, Table
from euchre_agents.outputs import printable

_METHOD = (
    "Each set of deals is played twice with the teams swapped, and intervals are computed over "
    "those pairs. Each interval and verdict stands alone, with no correction for the number of "
    "matches."
)


def report_html(evaluation: Evaluation, command: str | None = None, timing: bool = False) -> str:
    """The page. `command` is shown as the way to play it again."""
    bots = evaluation.bots
    title = f"{bots[0]} against {bots[1]}" if len(bots) == 2 else f"Round robin of {len(bots)} bots"
    conclusions = "".join(f"<li>{text(line)}</li>" for line in evaluation.conclusions)
    sections = [section("Verdict", f"<ul>{conclusions}</ul>")]
    if len(bots) == 2:
        sections += [table_section(tables.match_table(match)) for match in evaluation.matches]
    if evaluation.ratings:
        ratings, plot = tables.ratings_table(evaluation), ratings_svg(evaluation.ratings)
        figure = f'<figure role="img" aria-label="A plot of the ratings">{plot}</figure>'
        body = f'<div class="beside">{figure}{_table(ratings)}</div>'
        sections.append(section(ratings.title, body, ratings.note))
    colours = " Colour marks an established difference."
    sections.append(table_section(tables.cross_table(evaluation), colours))
    if len(bots) > 2:
        sections.append(table_section(tables.matches_table(evaluation)))
    sections.append(table_section(tables.play_table(evaluation)))
    if timing:
        sections.append(table_section(tables.timing_table(evaluation)))
    sections.append(section("To reproduce", _provenance(evaluation, command), _METHOD))
    return page(title, tables.summary(evaluation), sections)


def page(title: str, summary: str, sections: list[str]) -> str:
    """A whole page, with its style, around `sections` of HTML."""
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    body = "\n".join(sections)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Euchre: {text(title)}</title>
<style>
{style}</style>
</head>
<body>
<header><div><h1>{text(title)}</h1><p>{text(summary)}</p></div></header>
<main>
{body}
</main>
</body>
</html>
"""


def _provenance(evaluation: Evaluation, command: str | None) -> str:
    rules = (f"{key}: {value}".lower() for key, value in asdict(evaluation.rules).items())
    known = {
        "Command": command,
        "Seed": str(evaluation.seed),
        "House rules": ", ".join(rules),
        "Versions": ", ".join(f"{name} {version}" for name, version in versions().items()),
    }
    return facts(known)


def facts(known: Mapping[str, str | None]) -> str:
    """A list of names and values, without the empty ones."""
    items = (
        f"<dt>{text(key)}</dt><dd><code>{text(fact)}</code></dd>"
        for key, fact in known.items()
        if fact
    )
    return f"<dl>{''.join(items)}</dl>"


def table_section(table: Table, more_notes: str = "") -> str:
    return section(table.title, _table(table), table.note + more_notes)


def section(title: str, body: str, note: str = "") -> str:
    footer = f'<p class="note">{text(note)}</p>' if note else ""
    return f"<section><h2>{text(title)}</h2>{body}{footer}</section>"


def _table(table: Table) -> str:
    header = "".join(f'<th scope="col">{text(name)}</th>' for name in table.header)
    rows = "\n".join(
        f'<tr><th scope="row">{text(label.text)}</th>{"".join(map(_cell, cells))}</tr>'
        for label, *cells in table.rows
    )
    return (
        f'<div class="scroll"><table><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _cell(cell: Cell) -> str:
    colour = "38 150 104" if cell.lead > 0 else "214 96 64"
    shade = f' style="background: rgb({colour} / {0.08 + 0.6 * abs(cell.lead):.2f})"'
    interval = f"<small>{cell.interval}</small>" if cell.interval else ""
    return f"<td{shade if cell.lead else ''}>{text(cell.text)}{interval}</td>"


def text(words: str) -> str:
    return html.escape(printable(words))
