"""A comparison for the terminal, for a spreadsheet, and as one self-contained page."""

from collections.abc import Iterator
from dataclasses import replace

from euchre_agents.arena.evaluation import versions
from euchre_agents.experiments.results import FORMAT_VERSION, WAYS, Comparison, ExactFigure
from euchre_agents.experiments.runs import value_text
from euchre_agents.reporting.pages import page
from euchre_agents.reporting.spreadsheet import csv_records
from euchre_agents.reporting.tables import Cell, Report, Table, percent, signed

_MOST_DIFFERENCES = 100  # in a table: the largest
_KEY = " Lines and dots are means, bands and bars are 95% intervals, and each tick is one run."
_METHOD = (
    "Runs are grouped by what differs in their configs. Every final policy plays the same "
    "duplicate deals, which no training used. Intervals are Student's and Welch's across seeds, "
    "widened for the luck of the deals that the runs share."
)


def comparison_report(comparison: Comparison) -> Report:
    count, seeds = len(comparison.settings), {setting.seeds for setting in comparison.settings}
    title = f"{count} settings compared" if count > 1 else comparison.settings[0].name
    partner = f", with {comparison.partner} as its partner" if comparison.partner else ""
    intervals = f"Intervals are 95%, across {'seeds' if len(seeds) > 1 else f'{max(seeds)} seeds'}."
    summary = (
        f"Each run's final policy played the same {comparison.games:,} games against "
        f"{comparison.against}{partner}. Rules: {comparison.rules.name}. "
        + ("Each setting has one seed." if seeds == {1} else intervals)
    )
    tables = [_settings_table(comparison, len(seeds) > 1), *_exploitability_table(comparison)]
    tables += [*_cross_table(comparison), *_differences_table(comparison)]
    return Report(title, summary, tables, comparison.conclusions, comparison.notes)


def comparison_csv(comparison: Comparison) -> Iterator[str]:
    """A row for each setting, with a column for each key on which they differ."""
    rows = []
    for setting in comparison.settings:
        row: dict[str, object] = {"name": setting.name, "seeds": setting.seeds}
        for figure in ("win_rate", "points_per_hand"):
            row[figure] = getattr(setting, figure)
            row[f"{figure}_ci"] = getattr(setting, f"{figure}_ci") or (None, None)
        row |= {key: getattr(comparison, key) for key in ("against", "partner", "games", "seed")}
        row |= {"rules": comparison.rules.name, "format_version": FORMAT_VERSION}
        for key, value in setting.changes.items():
            row[f"config.{key}"] = value if type(value) in (int, float) else value_text(value)
        row["plays"] = setting.plays
        for way, exact in setting.exploitability.items():
            row[f"exploitability_{way}"] = exact.mean
            row[f"exploitability_{way}_ci"] = exact.mean_ci or (None, None)
        if _has_crossplay(comparison):
            row["self_less_cross"] = setting.self_less_cross
            row["self_less_cross_ci"] = setting.self_less_cross_ci or (None, None)
        rows.append(row)
    return csv_records(rows)


def comparison_picture(comparison: Comparison, kind: str) -> bytes:
    from euchre_agents.experiments.figures import panels  # matplotlib is slow to import
    from euchre_agents.reporting.figures import picture

    drawn = panels(comparison)
    return picture(kind, *(drawn["Exploitability"] or drawn["Settings"]).values())


def comparison_html(comparison: Comparison, command: str | None = None) -> str:
    """The page. `command` is shown as the way to make it again."""
    from euchre_agents.experiments.figures import panels
    from euchre_agents.reporting.figures import picture

    report = comparison_report(comparison)
    report.tables[0] = replace(report.tables[0], note=report.tables[0].note + _KEY)
    runs = [
        [Cell(run.folder), percent(run.win_rate), signed(run.points_per_hand)]
        for setting in comparison.ranking
        for run in setting.runs
    ]
    report.tables.append(Table("Runs", ["Folder", "Win rate", "Points a hand"], runs))
    # Apart, so that they stack on a narrow screen.
    figures = {
        title: {label: picture("svg", panel) for label, panel in drawn.items()}
        for title, drawn in panels(comparison).items()
    }
    spelt = {
        setting.name: ", ".join(f"{k}={value_text(v)}" for k, v in setting.changes.items())
        for setting in comparison.ranking
    }
    names_say_it = all(keys in ("", name) for name, keys in spelt.items())
    facts = {
        "Command": command,
        "Seed": str(comparison.seed),
        "Versions": ", ".join(map(" ".join, versions().items())),
    }
    differences = {} if names_say_it else spelt
    return page(report, figures, {"What differs": differences, "To reproduce": facts}, _METHOD)


def _settings_table(comparison: Comparison, with_seeds: bool) -> Table:
    rows = [
        [
            Cell(setting.name),
            *[Cell(str(setting.seeds))] * with_seeds,
            percent(setting.win_rate, setting.win_rate_ci),
            signed(setting.points_per_hand, setting.points_per_hand_ci),
        ]
        for setting in comparison.ranking
    ]
    header = ["Setting", *["Seeds"] * with_seeds, "Win rate", "Points a hand"]
    note = "An interval is for the setting's mean over all the seeds that might be trained."
    if _has_crossplay(comparison):
        header.append("Self less cross")
        note += " The last column is the win rate lost beside another seed, in percentage points."
        for row, setting in zip(rows, comparison.ranking, strict=True):
            lost, interval = setting.self_less_cross, setting.self_less_cross_ci
            row.append(Cell("-") if lost is None else signed(lost, interval, digits=1, scale=100))
    return Table("Settings", header, rows, note)


def _has_crossplay(comparison: Comparison) -> bool:
    return any(setting.self_less_cross_ci for setting in comparison.settings)


def _exploitability_table(comparison: Comparison) -> Iterator[Table]:
    def cell(figure: ExactFigure) -> Cell:
        return Cell(f"{figure.mean:.4f}", " to ".join(f"{x:.4f}" for x in figure.mean_ci or ()))

    if comparison.settings[0].exploitability:
        rows = [
            [Cell(each.name), Cell(WAYS[each.plays]), *map(cell, each.exploitability.values())]
            for each in sorted(comparison.settings, key=lambda s: s.exploitability[s.plays].mean)
        ]
        note = "The points a hand that a best response wins, if the policy plays in each way."
        yield Table("Exploitability", ["Setting", "Saved as", *WAYS.values()], rows, note)


def _cross_table(comparison: Comparison) -> Iterator[Table]:
    cells = {}
    for each in comparison.cross_table:
        rate, interval = each.win_rate, each.win_rate_ci
        lead = rate - 0.5 if interval and not interval[0] <= 0.5 <= interval[1] else 0.0
        cells[each.a, each.b] = percent(rate, interval, lead)
        reverse = interval and (1 - interval[1], 1 - interval[0])
        cells[each.b, each.a] = percent(1 - rate, reverse, -lead)
    if cells:
        names = [setting.name for setting in comparison.ranking]
        keys = [f"{rank + 1}." for rank in range(len(names))]
        rows = [
            [Cell(f"{key} {a}"), *(cells.get((a, b), Cell("-")) for b in names)]
            for key, a in zip(keys, names, strict=True)
        ]
        note = "The win rate of the row's policies against the column's, paired seed by seed."
        yield Table("Cross table", ["", *keys], rows, note, names)


def _differences_table(comparison: Comparison) -> Iterator[Table]:
    tested = [each for each in comparison.differences if each.difference_ci]
    if len(tested) < 2:
        return  # the conclusions say it all
    rows = [
        [
            Cell(f"{each.a} v {each.b}"),
            replace(
                signed(each.difference, each.difference_ci, digits=1, scale=100),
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
