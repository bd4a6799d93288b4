"""The coach's opinion of each legal move, judged only on what the mover knows."""

from functools import partial
from types import SimpleNamespace

from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.user import as_bot, is_built_in
from euchre_agents.coach import wording
from euchre_agents.coach.estimate import Mean, estimate_moves
from euchre_agents.table.players import BotFailure
from euchre_agents.table.session import Session
from euchre_agents.table.snapshot import Json
from euchre_agents.table.wording import Narrator, move_label
from euchre_env.notation import ACTION_NAMES
from euchre_env.view import View

WORLDS = 400


def hint(session: Session, view: View, card: wording.Spelling = wording.written_card) -> Json:
    """The coach's own choice, and every move's figures, best first."""
    name, team = session.setup.coach, Narrator(session).short_team
    try:
        coach = session.bench[name]
        if not is_built_in(coach):  # ask a user's bot first, under the time limit of a move
            choice = session.bench.call(name, coach.act, view)
            coach = as_bot(SimpleNamespace(act=lambda view: choice))
        estimates = estimate_moves(view, coach, WORLDS)
    except Exception as error:
        raise BotFailure(f"The coach, {name}, failed to give a hint.") from error
    words = partial(wording.move_words, view, card=card)
    favourite = max(estimates, key=lambda move: move.probability)
    return {
        "coach": name,
        "choice": ACTION_NAMES[favourite.action],
        "strategy": coach.explain(view)[1] if isinstance(coach, RulesBot) else None,
        "doubt": wording.favourite_words(estimates, name, words) or None,
        "clearly_worse": favourite.behind_ci[0] > 0,
        "notes": session.bench.choose_rules([name], view.rules)[1],
        "moves": [
            {
                "action": ACTION_NAMES[move.action],
                "label": move_label(view, move.action),
                "probability": move.probability,
                "points": move.points,
                "margin": Mean(move.points, move.points_ci).margin,
                "win_chance": move.win_chance,
                "endings": [
                    {"makers": team(side != "we"), "ours": side == "we", **endings._asdict()}
                    for side, endings in wording.callers(move.outlook)
                ],
                "thrown_in": move.outlook.thrown_in,
            }
            for move in estimates
        ],
        "method": "Net points in this hand, chance of winning the game, and how the makers fare, "
        f"from about {WORLDS} likely deals played out by {estimates[0].stand_in or name}."
        + wording.draw_words(view.rules),
    }
