"""Write docs/strategy.md and its charts from the champion's play."""

import argparse
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import strategy_calls
import strategy_charts
import strategy_worth
from strategy_calls import HOLDINGS, SEATS, Bids, share
from strategy_worth import Estimate, Worth

from euchre_agents.bots.policy import CHAMPION, PolicyBot
from euchre_env import EuchreError

DOCS = Path(__file__).resolve().parent.parent / "docs"
BIDDING_HANDS, PLAYED_HANDS = 300_000, 30_000
QUICK_SHARE = 100

PAGE = """\
# Strategy

What the champion's play suggests to a euchre player. `python scripts/strategy_guide.py` writes
this page and its charts from the packaged weights. The advice is for a table of four such players
at 0-0; for one position at any score, use [`euchre advise`](coach.md). The champion is
[a little shy of loners](champion.md#known-faults).

## What it calls

The champion bid {bidding_hands:,} deals in all four seats, under `{bidding_rules}` rules. Seats
count from the dealer's left, so the second seat is the dealer's partner. Each share is of the turns
that reached that seat.

{seat_table}

### Round 1, by hand

Trumps include the left bower, and the dealer's include the upcard. A side ace is one outside
trump. A cell with fewer than {least_hands} hands is blank.

![Share of hands ordered up, by trumps, side aces and seat](images/strategy-orders.png)

{habits}

![Share of hands played alone, by trumps, side aces and seat](images/strategy-loners.png)

### The upcard, and round 2

"Next" is the other suit of the upcard's colour: one of the three suits that may be called.

![Orders by the upcard's rank, and second-round calls by suit](images/strategy-seats.png)

{second_round}

## What the seven strategies are worth

These are the beginner's strategies that the [`rules` bot](bots.md) plays; the third has three
parts. One team plays as the champion does, except that it always follows one strategy, or always
breaks it, wherever it has the choice. Among the moves left to it, the champion picks. Its opponents
are the plain champion, who does not adapt. Partners do not either: each still reads the other's
cards as the champion's.

Every variant plays the same {played_hands:,} deals under `{worth_rules}` rules. Figures are net
points a hand, with 95% intervals over the paired deals. "Follow" and "Break" compare with the
champion's own choices, and the last column compares them with each other.

![Points a hand lost by always following or breaking each strategy](images/strategy-worth.png)

{worth_table}

{lessons}

### What counts as breaking

Touching cards, such as the king and queen of a suit, count as the same card.

{breaking_table}
"""


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], align: str = "---:") -> str:
    rule = ["---", *[align] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))


def bullets(sentences: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(f"- {text}", 100, subsequent_indent="  ") for text in sentences)


def seat_table(bids: Bids) -> str:
    rows = []
    for seat, name in enumerate(SEATS):
        mine = bids.turn % 4 == seat
        shares = (
            share(bids.called, bids.turn == seat),
            share(bids.called, bids.turn == 4 + seat),
            share(bids.alone, mine & bids.called),
            (mine & bids.called).sum() / bids.hands,
        )
        rows.append([name, *(f"{value:.0%}" for value in shares)])
    headings = ("Seat", "Orders up", "Calls in round 2", "Calls that are alone", "Deals it calls")
    return table(headings, rows)


def calling_habits(bids: Bids) -> str:
    two, three = np.isin(bids.holding, (1, 2, 3, 4)), np.isin(bids.holding, (5, 6, 7, 8))
    sentences = []
    for seat, name in enumerate(SEATS):
        mine = bids.turn == seat
        usual = [
            holding
            for index, holding in enumerate(HOLDINGS)
            if share(bids.called, mine & (bids.holding == index) & (bids.aces == 0)) > 0.5
        ]
        sentences.append(
            f"**{name}:** orders {share(bids.called, mine & two):.0%} of hands with two trumps and "
            f"{share(bids.called, mine & three):.0%} with three. With no side ace, it usually "
            + (f"orders on: {'; '.join(usual)}." if usual else "passes.")
        )
    return bullets(sentences)


def second_round(bids: Bids) -> str:
    shares = [share(bids.next_suit, bids.called & (bids.turn == 4 + seat)) for seat in range(4)]
    parts = [f"{value:.0%} ({seat.lower()})" for value, seat in zip(shares, SEATS, strict=True)]
    return textwrap.fill(f"Of each seat's calls in round 2, next makes up {', '.join(parts)}.", 100)


def figure(estimate: Estimate) -> str:
    return f"{estimate.mean:+z.3f} ± {estimate.margin:.3f}"


def worth_table(worths: Sequence[Worth]) -> str:
    rows = [
        [
            f"{worth.habit.strategy}. {worth.habit.name}",
            f"{worth.occasions:.2f}",
            f"{worth.followed:.0%}",
            *map(figure, (worth.following, worth.breaking, worth.difference)),
        ]
        for worth in worths
    ]
    headings = ("Strategy", "Times a hand", "Champion follows", "Follow", "Break", "Follow − break")
    return table(headings, rows)


def lessons(worths: Sequence[Worth]) -> str:
    def named(chosen: Sequence[Worth]) -> str:
        return "; ".join(f'"{worth.habit.name}"' for worth in chosen)

    dearest = min(worths, key=lambda worth: worth.following.mean)
    vital = max(worths, key=lambda worth: worth.difference.mean)
    groups = {
        "Costs under 0.01 points a hand to follow every time": [
            w for w in worths if w.following.mean - w.following.margin > -0.01
        ],
        "Better always broken than always followed": [
            w for w in worths if w.difference.mean < -w.difference.margin
        ],
        "No established difference between always following and always breaking": [
            w for w in worths if abs(w.difference.mean) <= w.difference.margin
        ],
    }
    return bullets(
        [
            f"Following beats breaking by most for {named([vital])}: "
            f"{vital.difference.mean:.2f} points a hand.",
            f"Judgement adds most to {named([dearest])}. The champion breaks it "
            f"{1 - dearest.followed:.0%} of the time, which gains {-dearest.following.mean:z.2f} "
            "points a hand.",
            *(f"{label}: {named(chosen)}." for label, chosen in groups.items() if chosen),
        ]
    )


def write_guide(bot: PolicyBot, folder: Path, shrink: int, seed: int) -> Path:
    bids = strategy_calls.collect(bot, BIDDING_HANDS // shrink, seed)
    worths = strategy_worth.measure(bot, PLAYED_HANDS // shrink, seed)
    images = folder / "images"
    images.mkdir(parents=True, exist_ok=True)
    for event, title, colours, name in (
        (bids.called, "Round 1: how often the champion orders up", "Greens", "orders"),
        (bids.alone, "Round 1: how often it goes alone", "Purples", "loners"),
    ):
        path = images / f"strategy-{name}.png"
        strategy_charts.draw_round_one(bids.round_one(event), title, colours, path)
    strategy_charts.draw_seats(bids, images / "strategy-seats.png")
    strategy_charts.draw_worth(worths, images / "strategy-worth.png")
    breaking = [[f"{h.strategy}. {h.name}", h.breaking] for h in strategy_worth.HABITS]
    page = PAGE.format(
        bidding_hands=bids.hands,
        bidding_rules=strategy_calls.RULES,
        least_hands=strategy_calls.LEAST_HANDS,
        seat_table=seat_table(bids),
        habits=calling_habits(bids),
        second_round=second_round(bids),
        played_hands=PLAYED_HANDS // shrink,
        worth_rules=strategy_worth.RULES,
        worth_table=worth_table(worths),
        lessons=lessons(worths),
        breaking_table=table(("Strategy", "Broken by"), breaking, "---"),
    )
    (folder / "strategy.md").write_text(page, "utf-8", newline="\n")
    return folder / "strategy.md"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=DOCS, help="folder for the page and images/")
    parser.add_argument("--policy", type=Path, default=CHAMPION, help="run folder or weights file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="a hundredth of the deals")
    options = parser.parse_args(arguments)
    try:
        bot = PolicyBot(options.policy)
    except EuchreError as error:
        parser.error(str(error))
    page = write_guide(bot, options.output, QUICK_SHARE if options.quick else 1, options.seed)
    print(f"Wrote {page}")


if __name__ == "__main__":
    main()
