"""A review in words: the sentences that every output shares, and the terminal's tables."""

from collections.abc import Callable, Sequence
from itertools import chain

from euchre_agents.coach import wording
from euchre_agents.coach.estimate import Mean, lowest_equal
from euchre_agents.coach.people import people_figures
from euchre_agents.coach.printing import Printer
from euchre_agents.coach.question import SEAT_NAMES
from euchre_agents.coach.review import GameReview, Mistake, Review
from euchre_agents.coach.wording import Spelling, move_words
from euchre_env.engine.table import NUM_SEATS
from euchre_env.notation import SUIT_NAMES, action_name
from euchre_env.records.reading import Record
from euchre_env.records.replay import Deal

GRADE_NAMES = {"??": "blunder", "?": "mistake", "?!": "doubtful"}
GAME_HEADINGS = ("Game", "Score", "Flagged")

Rows = list[tuple[str, ...]]


def team_names(record: Record) -> list[str]:
    return [f"{record.players[team]} and {record.players[team + 2]}" for team in range(2)]


def score_words(record: Record, score: Sequence[int] = ()) -> str:
    """Each team's name and its score, by default the final one."""
    return wording.pair_words(team_names(record), score or record.score)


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


def deal_words(review: Review, game: int, deal: int) -> str:
    return f"Game {game}, deal {deal}" if review.is_match else f"Deal {deal}"


def stop_words(review: Review, game: GameReview, number: int) -> str:
    """Where and why a deal is illegal or unfinished; "" if it is neither."""
    deal = game.record.deals[number - 1]
    if not deal.stop:
        return ""
    trick = f", trick {deal.stop.trick}" if deal.stop.trick else ""
    return f"{deal_words(review, game.number, number)}{trick}, {deal.status}: {deal.stop.reason}"


def place_words(review: Review, mistake: Mistake) -> str:
    """Where a flagged move was made, and by whom: "Deal 3, trick 2: Ann, first seat"."""
    view, names = mistake.view, review.record_of(mistake).players
    deal = deal_words(review, mistake.game, mistake.deal)
    seat = SEAT_NAMES[(view.seat - view.dealer) % NUM_SEATS]
    return f"{deal}, {wording.moment_words(view)}: {names[view.seat]}, {seat}"


def mistake_words(mistake: Mistake, card: Spelling = action_name) -> str:
    """What was better, and by how much."""
    played, better = (move_words(mistake.view, m, card) for m in (mistake.played, mistake.better))
    points, (low, high) = mistake.points_cost
    if points >= 0:
        trade = f"and {wording.points(mistake.points_cost)} points"
    else:
        trade = f"though it gives up {wording.points(Mean(-points, (-high, -low)))} points"
    return (
        f"Better to {better} than to {played}: worth "
        f"{wording.percent(mistake.cost)} in the chance of winning, {trade}."
    )


def mistake_lines(
    review: Review, mistake: Mistake, card: Spelling = action_name, text: Callable[[str], str] = str
) -> list[str]:
    """The position, the better move, and the bot's if it is another. `text` escapes a name."""
    view, own, record = mistake.view, mistake.bot_move, review.record_of(mistake)
    names, teams = [*map(text, record.players)], [*map(text, team_names(record))]
    lines = [*wording.position_words(view, names, teams, card), mistake_words(mistake, card)]
    if own != mistake.better:
        too = " too" * (lowest_equal(view, own) == lowest_equal(view, mistake.played))
        would = f"{text(review.bot)} would {move_words(view, own, card)}{too}"
        lines.append(f"{would}, which is not the best by simulation.")
    return lines


def ending_rows(mistake: Mistake, card: Spelling = action_name) -> Rows:
    """How the hand ends after the move played, and after the better one."""
    played, better = (move_words(mistake.view, m, card) for m in (mistake.played, mistake.better))
    labels = f"Played: {played}", f"Better: {better}"
    return [*chain(*map(wording.ending_rows, labels, mistake.outlooks))]


def game_rows(review: Review) -> Rows:
    return [
        (str(game.number), score_words(game.record), str(len(game.mistakes)))
        for game in review.games
    ]


def people_table(review: Review) -> tuple[tuple[str, ...], Rows]:
    """The headings and the rows. In a single game, the score already says who won."""
    headings = ("Player", "Won", "Calls", "Euchred", "Judged", "As bot", "Flagged", "Points lost")
    rows: Rows = [
        (
            person.name,
            f"{person.won} of {person.games}",
            *map(str, (person.calls, person.euchred, person.judged)),
            f"{person.agreed / person.judged:.0%}" if person.judged else "",
            str(person.flagged),
            f"{person.points_lost:.1f}",
        )
        for person in people_figures(review)
    ]
    first, *rest = (row if review.is_match else row[:1] + row[2:] for row in [headings, *rows])
    return first, rest


def flagged_words(review: Review, top: int) -> str:
    flagged, judged = len(review.mistakes), sum(sum(game.judged) for game in review.games)
    if not judged:
        return "No decision was judged: that takes a legal deal that shows a player's five cards."
    if not flagged:
        return f"No move was clearly a mistake. Decisions judged: {judged}."
    return f"Costliest decisions, {min(top, flagged)} of {flagged} flagged:"


def method_words(review: Review) -> str:
    text = (
        "Each decision with a real choice was judged on what its player knew, in likely deals "
        f"played out by {review.played_out_by}. ± is a 95% interval. 'We' is the player's team. "
        f"'As bot' is how often {review.bot} would do the same."
    )
    text += "".join({wording.draw_words(game.record.rules) for game in review.games})
    if unjudged := sum(game.unjudged for game in review.games):
        text += f" Moves not judged, as the record hides the player's cards: {unjudged}."
    return text


def print_review(review: Review, top: int) -> None:
    out = Printer()
    if title := review.source.document["metadata"].get("title"):
        out.say(title, "bold")
    if isinstance(record := review.source, Record):
        out.say(score_words(record), "bold")
        out.say(f"Scores and points below give {team_names(record)[0]} first.", "dim")
        headings = ("Deal", "Score", "Dealer", "Called by", "Result", "Points")
        out.table(headings, _deal_rows(record), figures_from=5)
    else:
        out.table(GAME_HEADINGS, game_rows(review), figures_from=2)
    for game in review.games:
        for number, deal in enumerate(game.record.deals, 1):
            if deal.stop:
                out.say(stop_words(review, game, number), "red" * (deal.status == "illegal"))
    for note in review.notes:
        out.say(note)
    out.say(flagged_words(review, top), "bold")
    for mistake in review.mistakes[:top]:
        out.say("")
        out.say(f"{place_words(review, mistake)} ({GRADE_NAMES[mistake.grade]})", "bold")
        for line in mistake_lines(review, mistake):
            out.say(line, indent=2)
        out.table(wording.ENDING_HEADINGS, ending_rows(mistake), figures_from=2, indent=2)
    out.table(*people_table(review), figures_from=1)
    out.say(method_words(review), "dim")


def _deal_rows(record: Record) -> Rows:
    return [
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
