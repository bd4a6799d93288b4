"""Write docs/strategy.md and its charts: what `euchre strategy` reports of the champion."""

import argparse
import io
import textwrap
from pathlib import Path

from PIL import Image

from euchre_agents import load_bot
from euchre_agents.coach.strategy.report import METHOD, charts, strategy_report
from euchre_agents.coach.strategy.study import study
from euchre_agents.reporting.figures import picture
from euchre_agents.reporting.tables import Table
from euchre_env import Rules

DOCS = Path(__file__).resolve().parent.parent / "docs"
IMAGES = ("orders", "loners", "worth")  # in the order of the tables that have charts

OPENING = """\
# Strategy

`euchre strategy BOT` shows what any bot calls, where it departs from the seven strategies of the
[`rules` bot](bots.md), and whether its partners signal. `--report` writes the same as a page with
charts, and `--json` prints the figures. By default it plays 30,000 hands, or as many as fit in 40
seconds, under `tournament` rules unless a policy learned others.

```sh
euchre strategy champion --hands {hands} --report champion.html
```

The rest of this page is that command's output, laid out by `scripts/write_strategy.py`. The report
also says what counts as breaking each strategy. For one position at any score, use
[`euchre advise`](coach.md). The champion is [a little shy of loners](champion.md#known-faults).

## Verdict
"""


def markdown(table: Table) -> str:
    rows = [[f"{c.text} ({c.interval})" if c.interval else c.text for c in r] for r in table.rows]
    rule = ["---", *["---:"] * (len(table.header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (table.header, rule, *rows))


def bullets(lines: list[str]) -> str:
    return "\n".join(textwrap.fill(f"- {line}", 100, subsequent_indent="  ") for line in lines)


def write(folder: Path, hands: int) -> None:
    found = study(load_bot("champion"), Rules.preset("tournament"), 0, hands)
    report, panels = strategy_report("champion", found, with_charts=True), charts(found)
    images = dict(zip(panels, IMAGES, strict=True))
    parts = [OPENING.format(hands=hands).strip(), bullets(report.conclusions)]
    parts.append(textwrap.fill(f"{report.summary} {METHOD}", 100))
    for table in report.tables:
        parts += [f"## {table.title}", table.rows and markdown(table)]
        if table.title in images:
            file = f"images/strategy-{images[table.title]}.png"
            image = Image.open(io.BytesIO(picture("png", *panels[table.title].values())))
            image.convert("RGB").reduce(2).quantize().save(folder / file)  # a tenth of the bytes
            parts.append(f"![{table.title}]({file})")
        parts.append(textwrap.fill(table.note, 100))
    (folder / "strategy.md").write_text(
        "\n\n".join(filter(None, parts)) + "\n", "utf-8", newline="\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hands", type=int, default=100_000)
    write(DOCS, parser.parse_args().hands)
