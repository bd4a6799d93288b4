import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.random_bot import RandomBot
from euchre_agents.network.code import CODE, MAX_INPUTS
from euchre_agents.network.inputs import NUM_INPUTS, encode_views
from euchre_agents.network.policy import Policy
from euchre_agents.ppo.critic_inputs import NUM_CRITIC_INPUTS
from euchre_agents.ppo.hands import encode_decisions
from euchre_agents.ppo.model import Network, bagged_input
from euchre_agents.tensor_file import write_tensors
from euchre_env import BatchEnv, EuchreError, Game, Rules
from euchre_env.engine.batch import legal_masks

EVERY_MIX = [
    Rules(alone, stick, alone and canadian, must, may, lead, points, hands=hands)
    for alone, stick, canadian, must, may in itertools.product([False, True], repeat=5)
    for lead, points, hands in (("dealer", 2, None), ("loner", 4, 8))
]


@pytest.fixture(scope="module")
def positions():
    """Views from random play under every mix of house rules, and the trainer's codes for them."""
    env, views, codes = BatchEnv(4 * len(EVERY_MIX), 4 * EVERY_MIX, seed=0), [], []
    rows, seating = np.arange(env.num_tables), np.zeros((env.num_tables, 4), np.int64)
    env.reset()
    for _ in range(60):
        views.append(env.views())
        codes.append(np.zeros(env.num_tables, CODE))
        encode_decisions(env.tables, rows, seating, codes[-1])
        passing = (legal_masks(views[-1]) >> 24 & 1) & (views[-1]["passes"] < rows % 9)
        env.step(np.where(passing, 24, RandomBot().act_batch(views[-1])))
    return np.concatenate(views), np.concatenate(codes, dtype=CODE)


def random_network(**options):
    torch.manual_seed(0)
    network = Network([24, 10, 7], **options)
    torch.nn.init.normal_(network.output.weight, std=3)
    return network


def listed(codes, size):
    return np.where(np.arange(MAX_INPUTS) < codes[size][:, None], codes["inputs"], 0)


def test_inputs_stay_in_bounds_and_the_actor_gets_only_those_of_the_view(positions):
    views, codes = positions

    assert codes["size"].max() <= MAX_INPUTS
    assert listed(codes, "size").max() < NUM_CRITIC_INPUTS
    assert listed(codes, "seen_size").max() < NUM_INPUTS
    assert (listed(codes, "seen_size") == listed(encode_views(views), "size")).all()


def test_the_choices_are_the_legal_moves_each_with_its_own_output(positions):
    views, codes = positions

    for code, legal in zip(codes[::7], legal_masks(views)[::7], strict=True):
        size = code["choices"]
        assert sum(1 << int(action) for action in code["actions"][:size]) == legal
        assert len(set(code["outputs"][:size])) == size


def test_the_kernels_compute_what_torch_does(positions):
    codes, network = positions[1], random_network()
    logits = network(codes).gather(1, torch.tensor(codes["outputs"].astype(np.int64)))
    unused = torch.tensor(np.arange(7) >= codes["choices"][:, None])

    expected = logits.masked_fill(unused, -torch.inf).softmax(1).detach().numpy()

    assert expected[codes["choices"] == 2, 0].std() > 0.05
    assert Policy(network.arrays()).probabilities(codes) == pytest.approx(expected, abs=1e-5)


def test_the_first_layer_for_a_gpu_has_the_same_gradient(positions):
    codes, network = positions[1][:2000], random_network(critic=True, hidden_hands=True)
    units = bagged_input(network.input, codes, True)
    for layer in network.hidden:
        units = layer(units).relu()
    bagged = network.output(units) @ network.tie.T

    ours, theirs = (
        torch.autograd.grad(outputs.square().mean(), network.input)[0]
        for outputs in (network(codes), bagged)
    )

    assert ours.abs().max() > 1e-3
    assert torch.allclose(ours, theirs, atol=1e-5)


def test_a_move_does_not_depend_on_the_batch(positions):
    views, bot = positions[0], PolicyBot(Policy(random_network().arrays()))

    together = bot.probabilities(views)

    assert (bot.probabilities(views[3001:3002]) == together[3001]).all()
    assert (bot.act_batch(views) == together.argmax(axis=1)).all()
    assert (legal_masks(views) >> bot.act_batch(views) & 1).all()


@pytest.mark.parametrize("suits", [(3, 1, 2, 0), (0, 2, 1, 3), (1, 0, 3, 2)])
def test_renaming_the_suits_only_renames_the_move(suits):
    bot, game = PolicyBot(Policy(random_network().arrays())), Game("tournament", seed=5)
    rename = [6 * suits[card // 6] + card % 6 for card in range(24)]
    rename += [24, *(25 + suit for suit in suits), *(29 + suit for suit in suits)]
    hands = [[rename[card] for card in hand] for hand in game.hands]
    twin = Game.from_deal(hands, rename[game.upcard], game.dealer, rules="tournament")

    for _ in range(8):
        ours, theirs = (bot.probabilities(g.view(g.to_act).record.copy())[0] for g in (game, twin))
        assert theirs[rename] == pytest.approx(ours, abs=1e-5)
        twin.apply(rename[game.legal_actions()[-1]])
        game.apply(game.legal_actions()[-1])


def test_weights_that_are_not_ours_are_refused_by_name(tmp_path):
    weights, path = random_network().arrays(), tmp_path / "weights.safetensors"

    def refusal():
        with pytest.raises(EuchreError, match=path.name) as error:
            Policy.load(path)
        return str(error.value)

    assert "no file" in refusal()
    path.write_bytes(pickle.dumps(weights))
    assert "is not a policy file" in refusal()
    Policy(weights).save(path)
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")
    assert "checksum" in refusal()
    write_tensors(path, "policy", 2, weights, {})
    assert "Upgrade" in refusal()
    write_tensors(path, "checkpoint", 1, weights, {})
    assert "is a checkpoint file" in refusal()
    write_tensors(path, "policy", 1, weights | {"input": weights["input"][:9]}, {})
    assert "does not hold a policy network" in refusal()


def test_the_champion_plays_without_torch():
    code = (
        "import sys; from euchre_agents import load_bot; from euchre_env import Game\n"
        "game = Game(seed=1); game.apply(load_bot('champion').act(game.view(game.to_act)))\n"
        "sys.exit('torch' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
