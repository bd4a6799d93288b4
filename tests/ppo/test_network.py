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
from euchre_agents.network.inputs import NUM_DETAILED_INPUTS, NUM_INPUTS, encode_views
from euchre_agents.network.policy import FORMAT_VERSION, Policy
from euchre_agents.network.traits import NUM_TRAITS
from euchre_agents.ppo.critic_inputs import NUM_CRITIC_INPUTS
from euchre_agents.ppo.hands import encode_decisions
from euchre_agents.ppo.model import Network
from euchre_agents.ppo.rounded_policy import RoundedPolicy
from euchre_agents.ppo.sparse_layers import bagged_input, bagged_traits, first_layer, trait_layer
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


either_kind = pytest.mark.parametrize("detailed", [False, True])


def random_network(sizes=(24, 10, 7), **options):
    torch.manual_seed(0)
    network = Network(sizes, **options)
    if network.traits is not None:
        torch.nn.init.normal_(network.traits, std=0.5)
    torch.nn.init.normal_(network.output.weight, std=3)
    return network


def listed(codes, size):
    return np.where(np.arange(MAX_INPUTS) < codes[size][:, None], codes["inputs"], 0)


def test_inputs_stay_in_bounds_and_the_actor_gets_only_those_of_the_view(positions):
    views, codes = positions

    assert codes["size"].max() <= MAX_INPUTS
    past_the_clues = np.arange(MAX_INPUTS) >= codes["clues"][:, None]
    assert listed(codes, "size")[past_the_clues].max() < NUM_CRITIC_INPUTS
    assert listed(codes, "seen_size").max() < NUM_DETAILED_INPUTS
    assert listed(encode_views(views, detailed=False), "size").max() < NUM_INPUTS
    assert codes["traits"].max() < NUM_TRAITS
    assert (listed(codes, "seen_size") == listed(encode_views(views), "size")).all()


def test_the_choices_are_the_legal_moves_each_with_its_own_output(positions):
    views, codes = positions

    for code, legal in zip(codes[::7], legal_masks(views)[::7], strict=True):
        size = code["choices"]
        assert sum(1 << int(action) for action in code["actions"][:size]) == legal
        assert len(set(code["outputs"][:size])) == size


@either_kind
def test_the_kernels_compute_what_torch_does(positions, detailed):
    codes, network = positions[1], random_network(detailed=detailed)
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


def test_a_detailed_policys_layers_for_a_gpu_have_the_same_gradients(positions):
    codes, network = positions[1][::9].copy(), random_network([24], detailed=True)

    def gradients(first, last):
        logits = last(network.traits, codes, first(network.input, codes, False))
        return torch.autograd.grad(logits.square().mean(), [network.input, network.traits])

    ours, theirs = gradients(first_layer, trait_layer), gradients(bagged_input, bagged_traits)

    for our, their in zip(ours, theirs, strict=True):
        assert our.abs().max() > 1e-3
        assert torch.allclose(our, their, atol=1e-5)


def test_a_plain_policy_reads_past_the_clues(positions):
    views, policy = positions[0], Policy(random_network().arrays())

    plain, detailed = (policy.probabilities(encode_views(views, kind)) for kind in (False, True))

    assert (plain == detailed).all()


@either_kind
@pytest.mark.parametrize("sizes", [(24, 10, 7), (5,)])
def test_bfloat16_only_rounds_the_probabilities(positions, detailed, sizes):
    codes, policy = positions[1][:3001], Policy(random_network(sizes, detailed=detailed).arrays())

    rounded = RoundedPolicy(policy).probabilities(codes)

    assert rounded == pytest.approx(policy.probabilities(codes), abs=0.02)


@either_kind
def test_a_move_does_not_depend_on_the_batch(positions, detailed):
    views, bot = positions[0], PolicyBot(Policy(random_network(detailed=detailed).arrays()))

    together = bot.probabilities(views)

    assert (bot.probabilities(views[3001:3002]) == together[3001]).all()
    assert (bot.act_batch(views) == together.argmax(axis=1)).all()
    assert (legal_masks(views) >> bot.act_batch(views) & 1).all()


@pytest.mark.parametrize("suits", [(3, 1, 2, 0), (0, 2, 1, 3), (1, 0, 3, 2)])
@either_kind
def test_renaming_the_suits_only_renames_the_move(suits, detailed):
    bot = PolicyBot(Policy(random_network(detailed=detailed).arrays()))
    game = Game("tournament", seed=5)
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
    write_tensors(path, "policy", FORMAT_VERSION + 1, weights, {})
    assert "Upgrade" in refusal()
    write_tensors(path, "checkpoint", 1, weights, {})
    assert "is a checkpoint file" in refusal()
    write_tensors(path, "policy", 1, weights | {"input": weights["input"][:9]}, {})
    assert "does not hold a policy network" in refusal()
    detailed = random_network(detailed=True).arrays()
    for name in ("input", "traits"):
        write_tensors(path, "policy", 2, detailed | {name: detailed[name][:NUM_INPUTS, :5]}, {})
        assert "does not hold a policy network" in refusal()
    del detailed["traits"]
    write_tensors(path, "policy", 2, detailed, {})
    assert "does not hold a policy network" in refusal()


def test_the_champion_plays_without_torch():
    code = (
        "import sys; from euchre_agents import load_bot; from euchre_env import Game\n"
        "game = Game(seed=1); game.apply(load_bot('champion').act(game.view(game.to_act)))\n"
        "sys.exit('torch' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
