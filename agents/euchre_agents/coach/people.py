"""Each person's figures, over one game or over all the games of a match."""

from dataclasses import dataclass

from euchre_agents.coach.review import GameReview, Review
from euchre_env.records import MatchRecord, Record


@dataclass
class Figures:
    name: str
    id: str | None = None  # in a match
    games: int = 0
    won: int = 0
    calls: int = 0  # in deals that were played to the end
    euchred: int = 0
    judged: int = 0  # decisions with a real choice
    agreed: int = 0  # with the bot
    flagged: int = 0
    cost: float = 0.0  # of the flagged moves, in chances of winning a game
    points_lost: float = 0.0  # by the flagged moves; one that gained points counts as none

    def add(self, game: GameReview, seat: int) -> None:
        self.games += 1
        self.won += winner(game.record) == seat % 2
        for deal in game.record.deals:
            if deal.points and deal.position and deal.position.maker == seat:
                self.calls += 1
                self.euchred += not deal.points[seat % 2]
        self.judged += game.judged[seat]
        self.agreed += game.agreed[seat]
        for mistake in game.mistakes:
            if mistake.view.seat == seat:
                self.flagged += 1
                self.cost += mistake.cost.value
                self.points_lost += max(mistake.points_cost.value, 0.0)


def people_figures(review: Review) -> list[Figures]:
    """In the order of a match's people, or of a game's seats."""
    if isinstance(source := review.source, MatchRecord):
        people = [Figures(person.name, person.id) for person in source.people]
        seating = source.seating
    else:
        people, seating = [Figures(name) for name in source.players], ((0, 1, 2, 3),)
    for game, seats in zip(review.games, seating, strict=True):
        for seat, person in enumerate(seats):
            people[person].add(game, seat)
    return people


def winner(record: Record) -> int | None:
    """The team that won, or None for a draw or an unfinished game.

    The record's own final score counts if it gives one, since a misrecorded deal scores nothing.
    """
    score, rules = record.document["metadata"].get("finalScore", record.score), record.rules
    if rules.hands:
        numbers = [entry["dealNumber"] + 1 for entry in record.document["deals"]]
        finished = max([len(numbers), *numbers]) >= rules.hands
        finished = finished and record.deals[-1].status != "unfinished"
    else:
        finished = max(score) >= rules.target_score
    return int(score[1] > score[0]) if finished and score[0] != score[1] else None
