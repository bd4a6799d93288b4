"""`euchre advise`: what to do with a hand."""

import json
from typing import Annotated

import typer

from euchre_agents.cli import coaching
from euchre_agents.cli.options import AsJson, HouseRules, TrustCode, read_rules
from euchre_agents.support.outputs import Outputs


def advise(
    hand: Annotated[
        list[str],
        typer.Argument(
            metavar="CARDS...", help="Your cards as dealt, or those left: Jh Jd Ah 9c 10s."
        ),
    ],
    upcard: Annotated[str, typer.Option(metavar="CARD", help="The card turned up.")],
    seat: Annotated[
        str, typer.Option(help="From the dealer's left: first, second, third or dealer.")
    ],
    moves: Annotated[
        str,
        typer.Option(
            help="Every move since the deal: 'pass, order, As 9s'. As the dealer, add your own "
            "'discard 9c' after the call. Without this, the seats before you passed.",
            show_default=False,
        ),
    ] = "",
    score: Annotated[str, typer.Option(help="Your team's score, then theirs.")] = "0-0",
    rules: HouseRules = None,
    hands_played: Annotated[
        int, typer.Option(min=0, help="Hands finished, in a game of a fixed number.")
    ] = 0,
    bot: coaching.Bot = "champion",
    worlds: Annotated[int, typer.Option(help="Deals to try each move in.")] = 4000,
    seed: coaching.Seed = 0,
    as_json: AsJson = False,
    trust_code: TrustCode = False,
    move_timeout: coaching.MoveTimeout = None,
) -> None:
    """Rank your options in a position, by points and by the chance of winning the game."""
    from euchre_agents.arena.trained_rules import choose_rules
    from euchre_agents.coach.advice import Advice, advice_json, print_advice
    from euchre_agents.coach.question import read_question

    with coaching.coach(bot, seed, trust_code, move_timeout) as adviser:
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
