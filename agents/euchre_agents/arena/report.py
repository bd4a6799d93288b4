"""An evaluation as one HTML page that needs no other file and runs no script."""

import html
import math
from collections.abc import Mapping
from dataclasses import asdict
from importlib import resources

from euchre_agents.arena import tables
from euchre_agents.arena.evaluation import Evaluation, versions
from euchre_agents.arena.tables import Cell, Table
from euchre_agents.support.outputs import printable

_WIDTHS = {"narrow": 3, "wide": 6, "wider": 9, "widest": math.inf}  # the most columns of each
_METHOD = (
    "Each set of deals is played twice with the teams swapped, and intervals are computed over "
    "those pairs. Each interval and verdict stands alone, with no correction for the number of "
    "matches."
)


def report_html(evaluation: Evaluation, command: str | None = None, timing: bool = False) -> str:
    """The page. `command` is shown as the way to play it again."""
    from euchre_agents.arena.ratings_plot import ratings_svg  # matplotlib is slow to import

    sections = [section("Verdict", _conclusions(evaluation), " ".join(evaluation.notes))]
    shown = tables.result_tables(evaluation)
    if len(evaluation.bots) == 2 and evaluation.ratings:
        shown += [tables.ratings_table(evaluation), tables.cross_table(evaluation)]
    for table in shown:
        if table.title == "Ratings":
            plot = ratings_svg(evaluation.ratings)
            figure = f'<figure role="img" aria-label="A plot of the ratings">{plot}</figure>'
            body = f'<div class="beside">{figure}{_table(table)}</div>'
            sections.append(section(table.title, body, table.note))
        else:
            colours = " Colour marks an established difference."
            sections.append(table_section(table, colours * table.title.startswith("Cross")))
    sections += map(table_section, tables.detail_tables(evaluation, timing))
    sections.append(section("To reproduce", _provenance(evaluation, command), _METHOD))
    return page(_title(evaluation), tables.summary(evaluation), sections)


def notebook_html(evaluation: Evaluation) -> str:
    """The results and the verdicts, for a notebook's own style to dress."""
    results = "".join(
        f"{_table(table, ' <small>({})</small>')}<p><small>{text(table.note)}</small></p>"
        for table in tables.result_tables(evaluation)
    )
    return (
        f"<div><p>{text(tables.summary(evaluation))}</p>{results}{_conclusions(evaluation)}</div>"
    )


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


def _title(evaluation: Evaluation) -> str:
    bots = evaluation.bots
    if evaluation.crossplay:
        return f"Cross-play of {len(evaluation.crossplay)} bots against {evaluation.against}"
    if len(bots) == 2:
        return f"{bots[0]} against {bots[1]}"
    if evaluation.against:
        return f"{len(bots) - 1} bots against {evaluation.against}"
    return f"Round robin of {len(bots)} bots"


def _conclusions(evaluation: Evaluation) -> str:
    return f"<ul>{''.join(f'<li>{text(line)}</li>' for line in evaluation.conclusions)}</ul>"


def _provenance(evaluation: Evaluation, command: str | None) -> str:
    rules = (f"{key}: {value}".lower() for key, value in asdict(evaluation.rules).items())
    known = {
        "Command": command,
        "Seed": str(evaluation.seed),
        "House rules": ", ".join(rules),
        **{f"Weights of {bot}": f"SHA-256 {sha}" for bot, sha in evaluation.weights_sha256.items()},
        **{f"Code of {bot}": f"SHA-256 {sha}" for bot, sha in evaluation.code_sha256.items()},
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


def _table(table: Table, interval: str = "<small>{}</small>") -> str:
    header = "".join(f'<th scope="col">{text(name)}</th>' for name in table.header)
    rows, columns = [], table.names or table.header[1:]
    for label, *cells in table.rows:
        figures = (_cell(*each, interval) for each in zip(cells, columns, strict=True))
        rows.append(f'<tr><th scope="row">{text(label.text)}</th>{"".join(figures)}</tr>\n')
    # Where the columns cannot all fit, the style sheet stacks each row's cells under its label.
    width = next(name for name, most in _WIDTHS.items() if len(table.header) <= most)
    return (
        f'<div class="scroll"><table class="{width}"><thead><tr>{header}</tr></thead>\n'
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _cell(cell: Cell, column: str, interval: str) -> str:
    colour = "38 150 104" if cell.lead > 0 else "214 96 64"
    shade = f' style="background: rgb({colour} / {0.08 + 0.6 * abs(cell.lead):.2f})"'
    figure = text(cell.text) + (interval.format(text(cell.interval)) if cell.interval else "")
    return f'<td data-column="{text(column)}"{shade if cell.lead else ""}>{figure}</td>'


def text(words: str) -> str:
    return html.escape(printable(words))
