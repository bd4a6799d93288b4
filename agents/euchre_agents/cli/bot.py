"""`euchre bot`: any bot as a program that speaks the protocol of `exec:` bots."""

import json
import os
import sys
from contextlib import closing

from euchre_agents.cli.options import TRUST, argument, option
from euchre_agents.support.outputs import prints_to_stderr
from euchre_env.errors import EuchreError


def bot(
    name: str = argument("BOT", "Any bot, such as champion or a run folder."),
    seed: int = option("S", "Fixes the bot's random choices.", 0),
    trust_code: bool = TRUST,
) -> None:
    """Play BOT for another program: one JSON object a line, on standard input and output."""
    from euchre_agents.bots.base import mover_record
    from euchre_agents.bots.games import Games
    from euchre_agents.loading import load_bot
    from euchre_agents.support.random_streams import RandomStream
    from euchre_env import View, action_name

    with (
        open(os.dup(1), "wb", buffering=0) as answers,
        prints_to_stderr(),
        RandomStream(seed),
        closing(load_bot(name, seed, trust_code)) as loaded,
    ):
        games = Games(loaded)
        for number, line in enumerate(sys.stdin.buffer, 1):
            try:
                message = json.loads(line.strip() or b'{"type": null}')
                kind, answer = message["type"], {"name": name}
                if kind in ("act", "hand_over"):
                    view, game = View.from_dict(message["view"]), int(message.get("game", 0))
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                cause = f"It has no {error}." if isinstance(error, KeyError) else error
                raise EuchreError(
                    f"Line {number} is not a message of the protocol. {cause}"
                ) from None
            if kind == "act":
                answer = {"action": action_name(games.act_batch(mover_record(view), [game])[0])}
            if kind in ("hello", "act"):
                answers.write(f"{json.dumps(answer)}\n".encode())
            elif kind == "hand_over":
                games.hand_over(view, game)
