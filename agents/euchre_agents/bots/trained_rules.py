"""Choosing the rules to play, so that a policy plays those that it learned."""

import os
from collections.abc import Mapping
from dataclasses import replace

from euchre_agents.bots.base import Bot
from euchre_agents.bots.user import UserBot
from euchre_agents.network.policy import AnyPolicy
from euchre_env.errors import RulesError
from euchre_env.rules import PRESETS, SWITCHES, Rules, RulesLike

# What the config's `random_rules` varies. A policy trained with it knows any mix of these.
_HOUSE_RULES = (*SWITCHES, "loner_lead", "loner_euchre_points", "target_score", "hands")
# champion-1 and champion-2 met every house rule too, but their files do not say so.
_CHAMPIONS = (
    "79679ce0f72e0134dbd3d1d4d72e61a81840a87709ce889cecb94bde4279ac90",
    "761435556fb6a27a5fc8ff55164b01fc46978b41d4edf502abf3b6aa03b291d4",
)


def named_rules(rules: RulesLike | os.PathLike[str]) -> Rules | None:
    """What a function's `rules` argument names: a preset, a file or a mapping. None names none."""
    if isinstance(rules, os.PathLike) or (isinstance(rules, str) and rules not in PRESETS):
        from euchre_agents.rules_file import load_rules  # a preset need not wait for pydantic

        return load_rules(rules)
    return None if rules is None else Rules.of(rules)


def choose_rules(
    bots: Mapping[str, Bot], named: Rules | None, default: RulesLike = "basic"
) -> tuple[Rules, list[str]]:
    """The rules for `bots`, which are keyed by name, and the sentences to show beside the result.

    Rules that the user `named` always stand, with a sentence for each policy that never met them.
    Otherwise they are `default` if every policy knows it, or else the first that they all know.
    """
    policies = {name: policy for name, bot in bots.items() if (policy := policy_of(bot))}
    trained = {name: sets for name, policy in policies.items() if (sets := _trained_under(policy))}

    def strangers(rules: Rules) -> list[str]:
        return [name for name in trained if not _knows(policies[name], rules)]

    def history(name: str) -> str:
        return f"{name} was trained under {' and '.join(repr(r.name) for r in trained[name])}"

    if named:
        return named, [
            f"{history(name)}, not {named.name!r}, and may play these rules badly."
            for name in strangers(named)
        ]
    for rules in (Rules.of(default), *(each for sets in trained.values() for each in sets)):
        if not strangers(rules):
            return rules, []
    raise RulesError(
        f"These policies have no rules in common: {'; '.join(map(history, trained))}. "
        "Choose the rules with --rules."
    )


def policy_of(bot: Bot) -> AnyPolicy | None:
    """The trained policy that `bot` plays, with or without search."""
    inner: object = bot.player if isinstance(bot, UserBot) else bot
    while isinstance(inner, Bot):  # a searcher's `policy` is a bot, which has one too
        inner = getattr(inner, "policy", None)
    return inner if isinstance(inner, AnyPolicy) else None


def _trained_under(policy: AnyPolicy) -> list[Rules]:
    written = policy.info.get("rules") or []
    sets = written if isinstance(written, list | tuple) else [written]
    return list(dict.fromkeys(map(Rules.of, sets)))


def _knows(policy: AnyPolicy, rules: Rules) -> bool:
    trained = _trained_under(policy)
    if policy.info.get("random_rules") or policy.sha256 in _CHAMPIONS:
        house_rules = {key: getattr(rules, key) for key in _HOUSE_RULES}
        trained = [replace(each, **house_rules) for each in trained]
    return rules in trained
