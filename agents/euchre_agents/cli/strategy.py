"""`euchre strategy`: what a bot has learned."""

import json
import math
from contextlib import closing

from euchre_agents.cli.options import JSON, RULES, TRUST, argument, option, read_rules
from euchre_agents.cli.quoting import euchre_command
from euchre_agents.support.outputs import Outputs, prints_to_stderr, say

_HANDS, _SECONDS = 30_000, 40


def strategy(
    name: str = argument("BOT", "Any bot, such as champion or a run folder."),
    hands: int | None = option(
        "N",
        "Hands to play out.",
        min=2,
        max=1_000_000,
        show_default=f"{_HANDS:,}, or as many as fit in {_SECONDS} seconds",
    ),
    rules: str | None = RULES,
    seed: int = option("S", "Fixes the deals and the bot's draws.", 0),
    report: str | None = option("FILE.html", "Also write a page, with charts."),
    as_json: bool = JSON,
    trust_code: bool = TRUST,
) -> None:
    """Show what a bot calls, where it departs from the seven strategies, and whether it signals."""
    outputs, named = Outputs(inputs=[name, rules]), read_rules(rules)
    outputs.file("--report", report, ".html", ".htm")

    from euchre_agents.bots.trained_rules import choose_rules
    from euchre_agents.coach.strategy.report import strategy_page, strategy_report
    from euchre_agents.coach.strategy.study import study
    from euchre_agents.loading import load_bot
    from euchre_agents.reporting.progress import progress_bar
    from euchre_agents.reporting.terminal import print_report

    with prints_to_stderr(), closing(load_bot(name, seed, trust_code)) as bot:
        chosen, notes = choose_rules({name: bot}, named, "tournament")
        for note in notes:
            say(note)
        with progress_bar("hands") as progress:
            seconds = math.inf if hands else _SECONDS
            found = study(bot, chosen, seed, hands or _HANDS, seconds, progress)
    if found["hands"] < (hands or _HANDS):
        say(f"There was time for {found['hands']:,} hands. For narrower intervals, give --hands.")

    def show() -> None:
        if as_json:
            print(json.dumps({"bot": name, **found}, indent=2))
        else:
            print_report(strategy_report(name, found))

    options = {"hands": found["hands"], "rules": rules, "seed": seed, "trust_code": trust_code}
    command = euchre_command("strategy", [name], options)
    outputs.deliver({"--report": lambda: strategy_page(name, found, command)}, show)
