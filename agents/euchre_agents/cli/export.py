"""`euchre export`: a policy as one ONNX file, for any app."""

import json
import re
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from euchre_agents.cli.options import TRUST, argument, option, trust_flag
from euchre_agents.cli.quoting import quoted
from euchre_agents.support.outputs import Outputs, printable, prints_to_stderr, say
from euchre_env.errors import EuchreError


def export(
    name: str = argument("BOT", "champion-lite, or a module's run folder or weights."),
    out: str = option("FILE.onnx", "The file to write.", ...),
    trust_code: bool = TRUST,
) -> None:
    """Write a policy as an ONNX file, which plays in JavaScript, on phones and elsewhere."""
    outputs = Outputs(inputs=[name])
    outputs.file("--out", out, ".onnx")

    from euchre_agents.bots.policy import PolicyBot
    from euchre_agents.bots.trained_rules import choose_rules
    from euchre_agents.loading import load_bot

    with prints_to_stderr(), closing(load_bot(name, 0, trust_code)) as bot:
        if not isinstance(bot, PolicyBot):
            raise _refusal(name, "is not a network alone", {}, trust_code)
        if obstacle := _obstacle(bot.policy.design):
            info = bot.policy.info | {"temperature": bot.temperature}
            raise _refusal(name, obstacle, info, trust_code)
        if not all(map(find_spec, ("onnx", "onnxscript", "onnxruntime"))):
            raise EuchreError("Exporting needs an extra: pip install 'euchre-env[export]'")
        from euchre_agents.network.trainable.export import check_file, onnx_file, views_to_check

        say("Tracing the network, which may take half a minute.")
        network = bot.policy.network  # type: ignore[attr-defined]
        views = views_to_check(choose_rules({name: bot}, None)[0])
        about = {"plays": "sample" if bot.temperature else "likeliest", "sha256": bot.policy.sha256}
        content = onnx_file(network, bot.temperature, about)
        error = check_file(content, network, bot.temperature, views, bot.probabilities(views))
    way = "draw each move by its probability" if bot.temperature else "make the likeliest move"
    summary = (
        f"{len(content) / 1e6:.2f} MB. In {len(views):,} positions, onnxruntime's probabilities "
        f"were within {error:.0e} of the policy's.\nTo play as {printable(name)} does, {way}."
    )
    outputs.deliver({"--out": lambda: content}, show=lambda: print(summary))


def _obstacle(design: dict[str, Any]) -> str | None:
    if "members" in design:
        return "is a mixture, whose draw for each hand is not in the observation"
    if "module" not in design:
        return "is the built-in network, whose inputs only this package can work out"
    others = [each for each in design.get("inputs", ()) if each != "observations"]
    return f"reads {' and '.join(others)}, which the observation lacks" if others else None


def _refusal(name: str, obstacle: str, info: dict[str, Any], trust_code: bool) -> EuchreError:
    """With the command that copies the bot, under the rules and in the way that it plays."""
    teacher = name if re.fullmatch(r"[^\W\d][\w./-]*", name) else json.dumps(name)
    settings = [f"algorithm.arguments.teacher={teacher}"]
    if "random_rules" in info:
        settings += [f"{key}={json.dumps(info[key])}" for key in ("rules", "random_rules")]
        settings += [f"evaluation.opponents={teacher}"]
    settings += ["evaluation.temperature=1"] * bool(info.get("temperature"))
    train = "euchre", "train", "--config", "champion-lite", "--run-dir", "runs/copy"
    return EuchreError(
        f"{name} {obstacle}. Only a module on the observation can be exported, such as "
        "champion-lite, which is a copy of the champion. To make such a copy with imitate:\n"
        f"  {quoted(*train, *trust_flag(trust_code), '--set', *settings)}\n"
        "  euchre export runs/copy --trust-code --out copy.onnx"
    )
