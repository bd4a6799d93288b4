"""How often each bot makes the move that a person made, in a folder of game records.

Rewrites the table between the two markers in docs/records.md.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from euchre_agents.bots.base import Bot
from euchre_agents.bots.names import BUILT_IN
from euchre_agents.coach.estimate import lowest_equal
from euchre_agents.coach.review import has_choice
from euchre_agents.loading import load_bot
from euchre_env import EuchreError, View
from euchre_env.engine.table import TABLE
from euchre_env.records import read_egn
from euchre_env.records.replay import Deal
from euchre_env.records.tracing import phase_of
from euchre_env.records.writing import BIDDING, TRICK_PLAY

PAGE = Path(__file__).resolve().parent.parent / "docs" / "records.md"
START, END = "<!-- agreement: start -->", "<!-- agreement: end -->"
KINDS = ("Bids", "Discards", "Leads", "Other cards")
QUICK_BOTS = ("random", "rules", "champion")


class Choice(NamedTuple):
    deal: int
    kind: str
    view: View
    move: int


def distinct_deals(files: Sequence[Path]) -> list[Deal]:
    """Each deal once. Of several copies, the one that shows most of its players' cards."""
    found: dict[str, Deal] = {}
    for path in files:
        record = read_egn(path)
        for entry, deal in zip(record.document["deals"], record.deals, strict=True):
            bidding, start = phase_of(entry, BIDDING), entry["initialState"]
            moves = bidding.get("calls"), phase_of(entry, TRICK_PLAY).get("tricks")
            key = repr((start["dealer"], start["upCard"], moves))
            found[key] = max(found.get(key, deal), deal, key=_views_known)
    return list(found.values())


def _views_known(deal: Deal) -> int:
    return sum(decision.view is not None for decision in deal.decisions)


def real_choices(deals: Sequence[Deal]) -> list[Choice]:
    return [
        Choice(number, _kind(decision.view), decision.view, decision.action)
        for number, deal in enumerate(deals)
        for decision in deal.decisions
        if decision.view and has_choice(decision.view)
    ]


def _kind(view: View) -> str:
    if view.phase != "play":
        return "Discards" if view.phase == "discard" else "Bids"
    return "Other cards" if view.trick else "Leads"


def agreement(bot: Bot, choices: Sequence[Choice]) -> NDArray[np.bool_]:
    """For each choice, whether the bot makes that move or one certainly as good."""
    views = np.array([choice.view.record[0] for choice in choices], TABLE)
    moves = zip(choices, bot.act_batch(views).tolist(), strict=True)
    return np.array([lowest_equal(c.view, c.move) == lowest_equal(c.view, m) for c, m in moves])


def _margin(agrees: NDArray[np.bool_], deals: Sequence[int]) -> float:
    """Half the 95% interval. The unit is the deal, as moves in one deal are not independent."""
    residuals = np.bincount(deals, agrees - agrees.mean())
    return float(1.96 * np.sqrt(residuals @ residuals) / len(agrees))


def section(files: Sequence[Path], bots: Sequence[str]) -> str:
    deals = distinct_deals(files)
    choices = real_choices(deals)
    if not choices:
        raise EuchreError("No decision in these records can be judged. Use records of whole deals.")
    kinds = np.array([choice.kind for choice in choices])
    counts = [f"{(kinds == kind).sum():,}" for kind in KINDS]
    rows = [["Bot", *KINDS, "All"], ["---", *["---:"] * 5]]
    for name in bots:
        agrees = agreement(load_bot(name), choices)
        parts = [f"{agrees[kinds == kind].mean():.0%}" if kind in kinds else "" for kind in KINDS]
        margin = _margin(agrees, [choice.deal for choice in choices])
        rows.append([f"`{name}`", *parts, f"{agrees.mean():.1%} ± {100 * margin:.1f}"])
    rows.append(["Decisions", *counts, f"{len(choices):,}"])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    used = len({choice.deal for choice in choices})
    return (
        f"{len(files)} files hold {len(deals)} distinct deals, and {used} of them have decisions "
        f"that can be judged.\n\n{table}"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of .egn files")
    parser.add_argument("--output", type=Path, default=PAGE, help="where to write the page")
    parser.add_argument("--bots", nargs="+", default=BUILT_IN, metavar="BOT")
    parser.add_argument("--quick", action="store_true", help=f"only {', '.join(QUICK_BOTS)}")
    options = parser.parse_args(arguments)
    files = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() == ".egn")
    if not files:
        parser.error(f"there are no .egn files in {options.folder}")
    try:
        text = section(files, QUICK_BOTS if options.quick else options.bots)
    except EuchreError as error:
        parser.error(str(error))
    page = PAGE.read_text("utf-8")
    before, after = page[: page.index(START)], page[page.index(END) :]
    options.output.write_text(f"{before}{START}\n{text}\n{after}", "utf-8", newline="\n")
    print(text)


if __name__ == "__main__":
    main()
