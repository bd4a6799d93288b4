"""A study of a bot's strategy, as tables and charts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from euchre_agents.coach.strategy.calls import HOLDINGS, LEAST_TURNS, SEATS
from euchre_agents.reporting.pages import page
from euchre_agents.reporting.tables import Cell, Report, Table, signed
from euchre_env.notation import RANK_NAMES
from euchre_env.rules import Rules

Study: TypeAlias = dict[str, Any]

METHOD = (
    "Every hand is the first of a game. Points are net, to the team whose play is changed, with "
    "95% intervals over the paired deals and no correction for their number. The other players do "
    "not adapt, and a bot with memory meets each position as a new game."
)
_BY_SEAT = {
    "orders_up": "Orders up",
    "calls_in_round_2": "Calls in round 2",
    "next": "Of those, next",
    "alone": "Calls that are alone",
    "deals_called": "Deals it calls",
}
_BY_HAND = {"orders_by_hand": "Round 1: orders up", "alone_by_hand": "Round 1: goes alone"}
_TRUMPS = "Rows are the trumps held, with the left bower and, for the dealer, the upcard."
_WAYS = {"following": "Always follow it", "breaking": "Always break it"}
_WORTH = "What the seven strategies are worth"
_SIDE_ACES = ("No side ace", "One side ace", "Two or more side aces")


def strategy_report(name: str, study: Study, with_charts: bool = False) -> Report:
    """`with_charts` leaves a table empty if its charts show all its figures."""
    summary = (
        f"{name} in all four seats: {study['hands_bid']:,} hands bid, and {study['hands']:,} "
        f"played. Rules: {Rules.of(study['rules']).name}. Seed: {study['seed']}. Intervals are 95%."
    )
    tables = [*_call_tables(study), _worth_table(study), _signals_table(study)]
    if with_charts:
        tables = [
            Table(t.title, [], [], _TRUMPS) if t.title in _BY_HAND.values() else t for t in tables
        ]
    return Report(f"The strategy of {name}", summary, tables, _conclusions(study), [])


def strategy_page(name: str, study: Study, command: str) -> str:
    from euchre_agents.reporting.figures import picture  # matplotlib is slow to import

    figures = {
        title: {about: picture("svg", draw) for about, draw in panels.items()}
        for title, panels in charts(study).items()
    }
    facts = {
        "What counts as breaking": {
            _label(each): each["broken_by"] for each in study["strategies"]
        },
        "To reproduce": {"Command": command},
    }
    return page(strategy_report(name, study, with_charts=True), figures, facts, METHOD)


def charts(study: Study) -> dict[str, dict[str, Callable[[Any], None]]]:
    """By a table's title, what draws each of its panels, by the panel's description."""
    panels: dict[str, dict[str, Callable[[Any], None]]] = {
        title: {
            f"{title}. {aces}": partial(_draw_hands, study, key, number)
            for number, aces in enumerate(_SIDE_ACES)
        }
        for key, title in _by_hand(study).items()
    }
    return panels | {_WORTH: {_WAYS[key]: partial(_draw_worth, study, key) for key in _WAYS}}


def _by_hand(study: Study) -> dict[str, str]:
    """The tables by hand, without that of loners if the rules have none."""
    has_loners = Rules.of(study["rules"]).going_alone
    return {key: title for key, title in _BY_HAND.items() if has_loners or key != "alone_by_hand"}


def _call_tables(study: Study) -> list[Table]:
    seats = study["calls"].values()

    def table(title: str, corner: str, rows: dict[str, list[str]], note: str) -> Table:
        cells = [list(map(Cell, (label, *texts))) for label, texts in rows.items()]
        return Table(title, [corner, *SEATS], cells, note)

    def by_hand(key: str, holding: str) -> list[str]:
        return [" / ".join(_share(x).rstrip("%") for x in seat[key][holding]) for seat in seats]

    overall = {label: [_share(seat[key]) for seat in seats] for key, label in _BY_SEAT.items()}
    upcards = {r: [_share(seat["orders_by_upcard"][r]) for seat in seats] for r in RANK_NAMES}
    of_seats = (
        "Seats count from the dealer's left, and a seat's rate is of its turns to bid. Next is the "
        f"other suit of the upcard's colour. A dash stands for fewer than {LEAST_TURNS} turns."
    )
    of_hands = f"Percentages, with no side ace / one / more. {_TRUMPS}"
    return [
        table("What it calls", "", overall, of_seats),
        table("Round 1: orders up, by the upcard", "Upcard", upcards, ""),
        *(
            table(title, "Trumps", {each: by_hand(key, each) for each in HOLDINGS}, of_hands)
            for key, title in _by_hand(study).items()
        ),
    ]


def _worth_table(study: Study) -> Table:
    rows = [
        [Cell(_label(each)), Cell(f"{each['times_a_hand']:.2f}"), Cell(_share(each["followed"]))]
        + [_points(each[key]) for key in ("following", "breaking", "difference")]
        for each in study["strategies"]
    ]
    header = ["Strategy", "Times a hand", "It follows", "Follow", "Break", "Follow less break"]
    note = (
        "The strategies of the bot rules. Follow and Break are the points a hand that a team gains "
        "by always doing so, wherever it has the choice. Among the moves left the bot picks, or "
        "the champion if the bot ranks no moves. Touching cards count as one."
    )
    return Table(_WORTH, header, rows, note)


def _signals_table(study: Study) -> Table:
    signals = study["signals"]
    labels = {"beside_itself": "Itself", "beside_stranger": signals["stranger"]}
    labels["difference"] = "Difference"
    rows = [[Cell(label), _points(signals[key])] for key, label in labels.items()]
    note = (
        "One seat's card is swapped at random for a touching one, such as the queen for the king. "
        "That changes no trick, so a loss only beside itself shows that its partner reads the card."
    )
    return Table("Whether partners signal", ["Partner", "Points a hand"], rows, note)


def _conclusions(study: Study) -> list[str]:
    def losing(key: str) -> list[Any]:
        found = (each for each in study["strategies"] if each[key]["points_ci"][1] < 0)
        return sorted(found, key=lambda each: each[key]["points"])

    lines = [
        f'The costliest strategy {way} is "{each["name"]}": '
        f"{-each[key]['points']:.3f} points a hand."
        for key, way in (("breaking", "to break"), ("following", "to follow blindly"))
        for each in losing(key)[:1]
    ]
    if names := "; ".join(f'"{each["name"]}"' for each in losing("difference")):
        lines.append(f"Better always broken than always followed: {names}.")
    low, high = study["signals"]["difference"]["points_ci"]
    if high < 0 and study["signals"]["beside_itself"]["points_ci"][1] < 0:
        return [*lines, f"Partners signal, which is worth {-high:.3f} to {-low:.3f} points a hand."]
    most = max(math.ceil(-1000 * low), 1) / 1000
    return [*lines, f"No signal is established. Any is worth under {most:.3f} points a hand."]


def _draw_hands(study: Study, key: str, aces: int, axes: Any) -> None:
    shares = [[seat[key][each][aces] for seat in study["calls"].values()] for each in HOLDINGS]
    axes.pcolormesh(SEATS, HOLDINGS, np.array(shares, float), cmap="Greens", vmin=0, vmax=1.15)
    axes.invert_yaxis()
    axes.set_title(_SIDE_ACES[aces])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), share in np.ndenumerate(np.array(shares, object)):
        ink = "white" if (share or 0) > 0.65 else "black"
        axes.text(column, row, _share(share), ha="center", va="center", color=ink)


def _draw_worth(study: Study, key: str, axes: Any) -> None:
    from euchre_agents.reporting.figures import Estimate, draw_estimates

    rows = (Estimate(_label(each), *each[key].values()) for each in study["strategies"])
    draw_estimates(axes, list(rows))
    axes.axvline(0, color="silver", linewidth=0.8, zorder=0)
    axes.locator_params(axis="x", nbins=5)
    axes.set(title=_WAYS[key], xlabel="Points a hand, against its own choices")


def _label(strategy: dict[str, Any]) -> str:
    return f"{strategy['strategy']}. {strategy['name']}"


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _points(estimate: dict[str, Any]) -> Cell:
    return signed(estimate["points"], estimate["points_ci"])
