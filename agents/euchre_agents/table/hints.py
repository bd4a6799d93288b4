"""The coach's opinion of each legal move, judged only on what the mover knows."""

from dataclasses import dataclass

from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.coach.estimate import estimate_moves
from euchre_agents.table.session import BotFailure, Session
from euchre_agents.table.wording import move_label
from euchre_env.notation import ACTION_NAMES
from euchre_env.view import View

WORLDS = 400


@dataclass(frozen=True)
class MoveHint:
    action: str
    label: str
    probability: float  # that the coach makes this move
    points: float  # net, in this hand
    margin: float  # half the width of their 95% interval
    win_chance: float  # of the game


@dataclass(frozen=True)
class Hint:
    coach: str
    choice: str  # the coach's own move, which need not be the one that fared best
    strategy: str | None
    moves: list[MoveHint]  # best first
    method: str


def hint(session: Session, view: View) -> Hint:
    name = session.setup.coach
    try:
        coach = session.bench[name]
        estimates = estimate_moves(view, coach, WORLDS)
    except Exception as error:
        raise BotFailure(f"The coach, {name}, failed to give a hint.") from error
    moves = [
        MoveHint(
            ACTION_NAMES[move.action],
            move_label(view, move.action),
            move.probability,
            move.points,
            (move.points_ci[1] - move.points_ci[0]) / 2,
            move.win_chance,
        )
        for move in estimates
    ]
    return Hint(
        coach=name,
        choice=max(moves, key=lambda move: move.probability).action,
        strategy=coach.explain(view)[1] if isinstance(coach, RulesBot) else None,
        moves=moves,
        method=f"Net points in this hand and chance of winning the game, from about {WORLDS} "
        f"likely deals played out by {estimates[0].stand_in or name}.",
    )
