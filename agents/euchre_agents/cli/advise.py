"""`euchre advise`: what to do with a hand."""

import json
from contextlib import closing

from euchre_agents.cli import options
from euchre_agents.cli.options import argument, option, read_rules
from euchre_agents.support.outputs import Outputs, prints_to_stderr


def advise(
    hand: list[str] = argument("CARDS...", "Your cards as dealt, or those left: Jh Jd Ah 9c 10s."),
    upcard: str = option("CARD", "The card turned up.", ...),
    seat: str = option("PLACE", "From the dealer's left: first, second, third or dealer.", ...),
    moves: str = option(
        "TEXT",
        "Every move since the deal: 'pass, order, As 9s'. As the dealer, add your own 'discard 9c' "
        "after the call. Without this, the seats before you passed.",
        "",
    ),
    score: str = option("A-B", "Your team's score, then theirs.", "0-0"),
    rules: str | None = options.RULES,
    hands_played: int = option("N", "Hands finished, in a game of a fixed number.", 0, min=0),
    bot: str = options.COACH,
    worlds: int = option("N", "Deals to try each move in.", 4000),
    seed: int = option("S", "Fixes the deals drawn.", 0, min=0),
    as_json: bool = options.JSON,
    trust_code: bool = options.TRUST,
    move_timeout: float | None = options.TIMEOUT,
) -> None:
    """Rank your options in a position, by points and by the chance of winning the game."""
    from euchre_agents.bots.trained_rules import choose_rules
    from euchre_agents.coach.advice import Advice, advice_json, print_advice
    from euchre_agents.coach.estimate import Adviser
    from euchre_agents.coach.question import read_question
    from euchre_agents.loading import load_bot

    with prints_to_stderr(), closing(load_bot(bot, seed, trust_code, move_timeout)) as loaded:
        adviser = Adviser(loaded)
        chosen, notes = choose_rules({bot: adviser.bot}, read_rules(rules), "standard")
        view = read_question(" ".join(hand), upcard, seat, moves, score, chosen, hands_played)
        simulation = adviser.simulate(view, worlds, seed)
        advice = Advice(view, bot, simulation, adviser.estimates(view, simulation), notes)

    def show() -> None:
        if as_json:
            print(json.dumps(advice_json(advice), indent=2))
        else:
            print_advice(advice)

    Outputs().deliver({}, show)
