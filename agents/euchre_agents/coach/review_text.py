"""A review in words: the sentences that every output shares, and the terminal's tables."""

from rich import box
from rich.console import Console
from rich.table import Table

from euchre_agents.coach import wording
from euchre_agents.coach.review import Mistake, Review
from euchre_env.notation import SUIT_NAMES
from euchre_env.records.reading import Record
from euchre_env.records.replay import Deal

PLAYER_HEADINGS = ("Player", "Decisions", "Flagged", "Points lost")


def team_words(record: Record, team: int) -> str:
    return f"{record.players[team]} and {record.players[team + 2]}"


def score_words(record: Record) -> str:
    teams = (f"{team_words(record, team)} {record.score[team]}" for team in (0, 1))
    return f"{', '.join(teams)}."


def contract_words(record: Record, deal: Deal) -> str:
    hand = deal.position
    if hand is None or hand.maker is None or hand.trump is None:
        return ""
    return f"{record.players[hand.maker]}, {SUIT_NAMES[hand.trump]}{' alone' * hand.alone}"


def result_words(deal: Deal) -> str:
    hand = deal.position
    if deal.points is None or hand is None or hand.maker is None:
        return deal.status.replace("_", " ")
    tricks = hand.tricks_won[hand.maker % 2]
    return "euchred" if tricks < 3 else "march" if tricks == 5 else f"made, {tricks} tricks"


def stop_words(number: int, deal: Deal) -> str:
    """Where and why a deal is illegal or unfinished; "" if it is neither."""
    if not deal.stop:
        return ""
    trick = f", trick {deal.stop.trick}" if deal.stop.trick else ""
    return f"Deal {number}{trick}, {deal.status}: {deal.stop.reason}"


def mistake_words(mistake: Mistake) -> str:
    view = mistake.view
    return (
        f"Better to {wording.move_words(view, mistake.better)} than to "
        f"{wording.move_words(view, mistake.played)}: worth {wording.percent(mistake.cost)} in the "
        f"chance of winning, and {wording.points(mistake.points_cost)} points."
    )


def player_rows(review: Review) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for seat, name in enumerate(review.record.players):
        mistakes = review.by_seat(seat)
        lost = sum(mistake.points_cost.value for mistake in mistakes)
        rows.append((name, str(review.judged[seat]), str(len(mistakes)), f"{lost:.1f}"))
    return rows


def method_words(review: Review) -> str:
    if not any(review.judged):
        return "No decision was judged: that takes a legal deal that shows a player's five cards."
    text = (
        "Cost is the chance of winning the game that a move gave up, and ± is a 95% interval. Each "
        f"decision was judged on what its player knew, in likely deals played out by "
        f"{review.played_out_by}."
    )
    if review.unjudged:
        text += f" Moves not judged, as the record hides the player's cards: {review.unjudged}."
    return text


def print_review(review: Review, top: int) -> None:
    record = review.record
    console = Console(markup=False, highlight=False, emoji=False)

    def say(text: str, style: str = "") -> None:
        console.print(wording.printable(text), style=style)

    def show(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading in headings:
            table.add_column(heading, overflow="fold")
        for row in rows:
            table.add_row(*map(wording.printable, row))
        console.print(table)

    if title := record.document["metadata"].get("title"):
        say(title, "bold")
    say(score_words(record), "bold")
    deals: list[tuple[str, ...]] = [
        (
            str(number),
            "{}-{}".format(*deal.score),
            record.players[deal.position.dealer] if deal.position else "",
            contract_words(record, deal),
            result_words(deal),
            "{}-{}".format(*deal.points) if deal.points else "",
        )
        for number, deal in enumerate(record.deals, 1)
    ]
    show(("Deal", "Score", "Dealer", "Called by", "Result", "Points"), deals)
    for number, deal in enumerate(record.deals, 1):
        if deal.stop:
            say(stop_words(number, deal), "red" if deal.status == "illegal" else "")
    if review.mistakes:
        shown = review.mistakes[:top]
        say(f"Costliest decisions, {len(shown)} of {len(review.mistakes)} flagged:", "bold")
        show(
            ("Deal", "When", "Player", "Move", "Better", "Cost", "Points"),
            [_mistake_row(record, mistake) for mistake in shown],
        )
        show(PLAYER_HEADINGS, player_rows(review))
    elif judged := sum(review.judged):
        say(f"No move was clearly a mistake. Decisions judged: {judged}.", "bold")
    say(method_words(review), "dim")


def _mistake_row(record: Record, mistake: Mistake) -> tuple[str, ...]:
    view = mistake.view
    return (
        str(mistake.deal),
        wording.moment_words(view),
        record.players[view.seat],
        wording.move_words(view, mistake.played),
        wording.move_words(view, mistake.better),
        wording.percent(mistake.cost),
        f"{mistake.points_cost.value:z.2f}",
    )
