"""Each of the field's learners learns, resumes exactly, and saves the policy of its paper."""

import ast
import sys

import numpy as np
import pytest

import euchre_agents
import euchre_env
from euchre_agents import Batch, exploitability, load_bot, load_config, read_points, train
from euchre_agents.learners.psro import equilibrium
from tiny_runs import assert_same_run, train_until, trainer_of

SMALL = [
    *("threads=1", "network.actor=[32]", "checkpoints.policies=0"),
    *("evaluation.opponents=rules", "evaluation.games=2", "evaluation.points=1"),
]

# Updates of about 128 hands, so that a short run has many.
SHORT = {
    "dmc": ["algorithm.arguments={hands: 128, minibatches: 1, learning_rate: 5e-3}"],
    "mmd": ["ppo.tables=128", "ppo.minibatch_hands=64", "network.critic=[16]"],
    "nfsp": [
        "algorithm.arguments={hands: 128, steps: 3, minibatch: 256, anticipation: 0.8, "
        "learning_rate: 1e-2, average_learning_rate: 1e-2, target_every: 3, "
        "replay_capacity: 4000, reservoir_capacity: 4000}"
    ],
    "psro": [
        "algorithm.arguments={rounds: 3, hands: 256, minibatches: 2, learning_rate: 5e-3, "
        "match_hands: 256}"
    ],
    "rnad": [
        "algorithm.arguments={hands: 128, learning_rate: 5e-3, iteration_updates: 4, "
        "critic_width: 16}"
    ],
}


def short(name, *settings):
    return load_config(name, [*SMALL, *SHORT[name], *settings])


@pytest.mark.parametrize("name", SHORT)
def test_it_nears_an_equilibrium_unless_the_rewards_sign_is_flipped(name, tmp_path):
    (tmp_path / "pay.py").write_text(
        "def pay(hands, sign=1):\n    return sign * (hands.points[:, 0] - hands.points[:, 1])\n"
    )

    def trained(sign, steps):
        reward = f"reward={tmp_path}/pay.py:pay:sign={sign}"
        train(short(name, "rules=tiny", f"total_steps={steps}", reward), tmp_path / str(sign))
        return exploitability(tmp_path / str(sign), "tiny")

    assert trained(1, 40_000) < 0.7  # uniform play's is 1.24
    assert trained(-1, 20_000) > 1


@pytest.mark.parametrize("name", SHORT)
def test_it_resumes_exactly_and_saves_the_policy_of_its_paper(name, tmp_path):
    config = short(name, "rules=tournament", "total_steps=13000")
    train(config, tmp_path / "unbroken")

    assert train_until(5, config, tmp_path / "run").steps < 11_000
    train(config, tmp_path / "run", resume=True)

    assert_same_run(tmp_path / "run", tmp_path / "unbroken")
    assert load_bot(tmp_path / "run").temperature == (name in ("mmd", "nfsp", "rnad"))
    if name == "nfsp":
        average, response = (load_bot(f"{tmp_path}/run{key}") for key in ("", "@response"))
        assert average.policy.sha256 != response.policy.sha256 and response.temperature == 0
    if name == "psro":
        members = [value for tag, _, value in read_points(tmp_path / "run") if "members" in tag]
        assert members == sorted(members) and (members[0], members[-1]) == (1, 4)


@pytest.mark.parametrize(
    ("name", "argument", "value", "cause"),
    [
        ("dmc", "learning_rate", "-1", "greater than 0"),
        ("dmc", "learning_rate", ".inf", "a finite number"),
        ("nfsp", "anticipation", "1.5", "less than or equal to 1"),
        ("nfsp", "target_every", "0", "greater than 0"),
        ("psro", "rounds", "2.5", "a valid integer"),
        ("rnad", "eta", "null", "a valid number"),
    ],
)
def test_an_argument_out_of_bounds_is_refused_by_name(name, argument, value, cause, tmp_path):
    config = load_config(name, [f"algorithm.arguments.{argument}={value}"])

    with pytest.raises(euchre_env.EuchreError, match=f"arguments.{argument} must be {cause}, not"):
        train(config, tmp_path / "run")

    assert not (tmp_path / "run").exists()


def test_a_copy_of_a_config_with_another_length_trains(tmp_path):
    config = short("dmc").model_copy(update={"total_steps": 1})

    assert train(config, tmp_path).updates == 1


def test_psro_adds_members_when_a_finished_run_is_extended(tmp_path):
    train(short("psro", "total_steps=5000"), tmp_path)

    progress = train(short("psro", "total_steps=10000"), tmp_path, resume=True)

    assert progress.metrics["psro/members"] == 6  # two rounds end in the second half


def test_psro_solves_a_table_of_payoffs():
    # Rock, paper and scissors, where rock's win pays double, and a fourth that loses to all.
    payoffs = np.array([[0, -1, 2, 1], [1, 0, -1, 1], [-2, 1, 0, 1], [-1, -1, -1, 0]])

    assert equilibrium(payoffs) == pytest.approx([0.25, 0.5, 0.25, 0], abs=0.01)


@pytest.mark.parametrize("name", ["dmc", "nfsp", "psro", "rnad"])
def test_it_imports_only_public_names(name, root):
    source = root / f"agents/euchre_agents/learners/{name}.py"
    ours = {"euchre_agents": euchre_agents.__all__, "euchre_env": euchre_env.__all__}
    ours["euchre_agents.learners"] = ["Count", "Positive", "Share"]

    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module in ours:
            assert {each.name for each in node.names} <= set(ours[node.module])
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", node.names[0].name)
            assert module.partition(".")[0] in {"torch", "numpy", *sys.stdlib_module_names}
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")


def test_the_minibatches_of_a_batch_hold_each_row_once():
    with trainer_of(short("dmc")) as trainer:
        batch = trainer.run.play(trainer.algorithm.network, 10)[5:]

        parts = batch.split(3)

    assert max(map(len, parts)) - min(map(len, parts)) <= 1 and len(parts) == 3
    assert Batch.join(parts).observations.equal(batch.observations)
