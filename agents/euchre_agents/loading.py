"""Bots by name. The networks and the searches are imported only when they are asked for."""

import math
import os
import re
from collections.abc import Mapping
from numbers import Real

from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.club import ClubBot
from euchre_agents.bots.faults import Fault
from euchre_agents.bots.names import BUILT_IN, PACKAGED_POLICIES, BotName, read_name, split_team
from euchre_agents.bots.options import factory_options, read_options
from euchre_agents.bots.program import Program
from euchre_agents.bots.rules_bot import RulesBot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.bots.user import UserBot, as_bot, is_player
from euchre_agents.support.typed_values import read_number, read_switch, read_whole
from euchre_agents.support.user_code import Code, UserCodeError, blamed
from euchre_agents.support.weights_files import LATEST_POLICY, weights_file
from euchre_env.errors import nearest_hint
from euchre_env.options import checked_seed


def load_bot(
    name: str | os.PathLike[str],
    seed: int | None = 0,
    trust_code: bool = False,
    move_timeout: float | None = None,
) -> Bot:
    """The bot called `name`. `seed` fixes whatever it samples.

    A name is `random`, `rules`, `club`, `search` or `optimal`; a policy (`champion`,
    `champion-lite`, a run folder, `RUN@STEP`, `RUN@best`, `RUN@key` or a weights file), perhaps
    followed by `+search`; or a user's `file.py:factory`, `module:factory` or `exec:COMMAND`.
    Options follow a colon, as in `search:worlds=50,plain=true`.

    Code that `name` itself names is run. `trust_code` also allows the code kept with a policy.
    `move_timeout` is the seconds that an `exec:` bot may take over a move, 60 by default.
    """
    seed = checked_seed(seed)
    check_timeout(move_timeout)
    if isinstance(name, os.PathLike):
        return build_bot(BotName("saved", os.fspath(name)), os.fspath(name), seed, trust_code)
    text, *partners = split_team(name)
    if partners:
        raise BotError(f"{name!r} is a team of two. Name one bot here.")
    return build_bot(read_name(text), text, seed, trust_code, move_timeout)


def build_bot(
    bot: BotName,
    text: str,
    seed: int,
    trust_code: bool,
    move_timeout: float | None = None,
    files: Mapping[str, bytes] | None = None,
) -> Bot:
    """The bot that `text` was read as. `files` are its code or weights, if they have been read."""
    if bot.kind == "saved" or (bot.kind == "built-in" and bot.target in PACKAGED_POLICIES):
        return _policy(bot, seed, trust_code, files)
    if bot.kind == "built-in":
        return _built_in(bot, seed)
    if bot.kind == "python":
        return _from_factory(bot, text, files)
    if bot.kind == "program":
        program = Program(bot.target, move_timeout)
        try:
            program.start()
        except Fault as fault:
            raise BotError(f"The bot {text} {program.explain(str(fault))}") from None
        return UserBot(program, text)
    raise _unknown(text)


def check_timeout(seconds: float | None) -> None:
    if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < math.inf):
        raise BotError(f"The move timeout must be a number of seconds above 0, not {seconds!r}.")


def _built_in(bot: BotName, seed: int) -> Bot:
    word = bot.target
    if bot.search:
        raise BotError(
            f"{word} is not a network. '+search' follows 'champion', a run folder or a "
            "weights file."
        )
    if word == "search":
        chosen = read_options(word, bot.options, {"worlds": read_whole, "plain": read_switch})
        from euchre_agents.search.pimc import SearchBot

        return SearchBot(seed=seed, **chosen)
    read_options(word, bot.options, {})
    if word == "optimal":
        from euchre_agents.exact.optimal import OptimalBot

        return OptimalBot(seed)
    return {"random": RandomBot(seed), "rules": RulesBot(), "club": ClubBot()}[word]


def _policy(bot: BotName, seed: int, trust_code: bool, files: Mapping[str, bytes] | None) -> Bot:
    from euchre_agents.bots.policy import CHAMPION, PolicyBot
    from euchre_agents.network.policy_file import StoredPolicy, load_policy

    if files:
        policy = StoredPolicy.read(files[LATEST_POLICY], bot.target).build(bot.target, trust_code)
    elif bot.kind == "built-in":
        packaged = CHAMPION if bot.target == "champion" else CHAMPION.with_stem(bot.target)
        policy = load_policy(packaged)
    elif bot.target.lower().endswith(".py") and not os.path.isdir(bot.target):
        raise BotError(f"Name the function that makes the bot too, as in {bot.target}:make.")
    else:
        policy = load_policy(weights_file(bot.target, bot.which), trust_code)
    readers = {"budget": read_whole} if bot.search else {"temperature": read_number}
    chosen = read_options(bot.target + "+search" * bot.search, bot.options, readers)
    player = PolicyBot(policy, 0 if bot.search else chosen.get("temperature"), seed)
    player.is_champion = bot.kind == "built-in"
    if not bot.search:
        return player
    from euchre_agents.search.lookahead import LookaheadBot

    return LookaheadBot(player, seed=seed, **chosen)


def _from_factory(bot: BotName, name: str, files: Mapping[str, bytes] | None) -> Bot:
    try:
        code = Code(bot.target, files) if files else Code.read(bot.target, modules_too=False)
        make = code.load(bot.options)
        options = factory_options(bot.target, bot.options, make)
        with blamed(f"Calling {bot.target}"):
            player = make(**options)
    except UserCodeError as error:
        raise BotError(str(error)) from error.__cause__
    if not is_player(player):
        raise BotError(
            f"{bot.target} returned {player!r:.80}. "
            "It must return an object with a method act(view)."
        )
    return as_bot(player, name, one_thread=True)


def _unknown(name: str) -> BotError:
    if re.search(r"[/\\]|\.(safetensors|py)$", name, re.IGNORECASE):
        return BotError(
            f"There is no run folder or weights file at {name}. Check the path. "
            "A bot of your own is named as file.py:factory."
        )
    hint = nearest_hint(name.partition(":")[0], (*BUILT_IN, "champion-lite", "optimal"))
    return BotError(
        f"Unknown bot {name!r}. {hint} "
        "A run folder, a weights file, file.py:factory or exec:COMMAND also names a bot."
    )
