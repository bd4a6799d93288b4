"""The coach's opinion of each legal move, judged only on what the mover knows."""

from collections.abc import Callable
from dataclasses import dataclass

from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.user import as_bot, is_built_in
from euchre_agents.coach.estimate import MoveEstimate, estimate_moves
from euchre_agents.coach.wording import callers, favourite_words, move_words
from euchre_agents.table.players import BotFailure
from euchre_agents.table.session import Session
from euchre_agents.table.wording import Narrator, move_label, written_card
from euchre_env.engine.cards import PASS
from euchre_env.notation import ACTION_NAMES
from euchre_env.view import View

WORLDS = 400


@dataclass(frozen=True)
class Ending:
    """The shares of all hands in which one team names trump, and then fares each way."""

    makers: str
    ours: bool
    euchred: float
    made: float
    march: float


@dataclass(frozen=True)
class MoveHint:
    action: str
    label: str
    probability: float  # that the coach makes this move
    points: float  # net, in this hand
    margin: float  # half the width of their 95% interval
    win_chance: float  # of the game
    endings: list[Ending]  # only after a pass can either team be the makers
    thrown_in: float


@dataclass(frozen=True)
class Hint:
    coach: str
    choice: str  # the coach's own move, which need not be the one that fared best
    strategy: str | None
    doubt: str | None  # in words, if another move fared better
    clearly_worse: bool  # whether that is more than chance
    moves: list[MoveHint]  # best first
    method: str


@dataclass(frozen=True)
class _Decided:
    """A coach that has named its move already."""

    action: int

    def act(self, view: View) -> int:
        return self.action


def hint(session: Session, view: View, card: Callable[[int], str] = written_card) -> Hint:
    def words(action: int) -> str:
        if action >= PASS:
            return move_words(view, action)
        return f"{move_label(view, action).lower()} {card(action)}"

    name = session.setup.coach
    try:
        coach = session.bench[name]
        if not is_built_in(coach):  # only its own move is timed, not the simulation
            coach = as_bot(_Decided(session.bench.call(name, coach.act, view)))
        estimates = estimate_moves(view, coach, WORLDS)
    except Exception as error:
        raise BotFailure(f"The coach, {name}, failed to give a hint.") from error
    favourite = max(estimates, key=lambda move: move.probability)
    return Hint(
        coach=name,
        choice=ACTION_NAMES[favourite.action],
        strategy=coach.explain(view)[1] if isinstance(coach, RulesBot) else None,
        doubt=favourite_words(estimates, name, words) or None,
        clearly_worse=favourite.behind_ci[0] > 0,
        moves=[_move_hint(move, view, Narrator(session)) for move in estimates],
        method=f"Net points in this hand, chance of winning the game, and how the makers fare, "
        f"from about {WORLDS} likely deals played out by {estimates[0].stand_in or name}.",
    )


def _move_hint(move: MoveEstimate, view: View, narrator: Narrator) -> MoveHint:
    return MoveHint(
        action=ACTION_NAMES[move.action],
        label=move_label(view, move.action),
        probability=move.probability,
        points=move.points,
        margin=(move.points_ci[1] - move.points_ci[0]) / 2,
        win_chance=move.win_chance,
        endings=[
            Ending(narrator.short_team(side != "we"), side == "we", *endings)
            for side, endings in callers(move.outlook)
        ],
        thrown_in=move.outlook.thrown_in,
    )
