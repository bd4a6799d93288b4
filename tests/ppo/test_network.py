import itertools
import pickle
import subprocess
import sys
import zlib

import numpy as np
import pytest
import torch

from euchre_agents import load_bot
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.network.clues import _GAPS, _PLAY
from euchre_agents.network.code import CODE, MAX_INPUTS
from euchre_agents.network.critic_inputs import WITH_HIDDEN_CARDS, encode_positions
from euchre_agents.network.inputs import BRIEF, DETAILED, NUM_DETAILED_INPUTS, NUM_INPUTS, PLAIN
from euchre_agents.network.plain_inputs import _PLAYED
from euchre_agents.network.policy import Policy
from euchre_agents.network.policy_file import FORMAT_VERSION, load_policy
from euchre_agents.network.trainable.built_in import SparseMLP
from euchre_agents.network.trainable.inputs import Context
from euchre_agents.network.traits import NUM_TRAITS
from euchre_env import BatchEnv, EuchreError, Game, Rules
from euchre_env.engine.batch import legal_masks
from gradients import assert_kernels_match_torch
from weights_files import save, write_tensors

CHECKSUMS = [1510966167, 861492264, 733597091, 631073407, 2211361263]
EVERY_MIX = [
    Rules(alone, stick, alone and canadian, must, may, lead, points, hands=hands)
    for alone, stick, canadian, must, may in itertools.product([False, True], repeat=5)
    for lead, points, hands in (("dealer", 2, None), ("loner", 4, 8))
]


@pytest.fixture(scope="module")
def positions():
    """Views from random play under every mix of house rules, their codes, and a critic's."""
    env, views, hidden = BatchEnv(4 * len(EVERY_MIX), 4 * EVERY_MIX, seed=0), [], []
    rows, seating = np.arange(env.num_tables), np.zeros((env.num_tables, 4), np.int64)
    env.reset()
    for _ in range(60):
        views.append(env.views())
        hidden.append(encode_positions(env.tables, seating))
        passing = (legal_masks(views[-1]) >> 24 & 1) & (views[-1]["passes"] < rows % 9)
        env.step(np.where(passing, 24, RandomBot().act_batch(views[-1])))
    views = np.concatenate(views, dtype=views[0].dtype)
    return views, DETAILED.encode(views), np.concatenate(hidden, dtype=CODE)


either_kind = pytest.mark.parametrize("detailed", [False, True])


def random_network(sizes=(24, 10, 7), detailed=False, critic=False, **options):
    torch.manual_seed(0)
    encoder = WITH_HIDDEN_CARDS if critic else DETAILED if detailed else PLAIN
    network = SparseMLP(sizes, encoder, critic, **options)
    if network.traits is not None:
        torch.nn.init.normal_(network.traits, std=0.5)
    torch.nn.init.normal_(network.output.weight, std=3)
    return network


def listed(codes):
    return np.where(np.arange(MAX_INPUTS) < codes["size"][:, None], codes["inputs"], 0)


def test_inputs_stay_in_bounds(positions):
    views, codes, hidden = positions

    assert max(codes["size"].max(), hidden["size"].max()) < MAX_INPUTS
    assert NUM_INPUTS <= listed(hidden).max() < WITH_HIDDEN_CARDS.num_inputs
    assert listed(codes).max() < NUM_DETAILED_INPUTS
    assert listed(PLAIN.encode(views)).max() < NUM_INPUTS
    assert codes["traits"][np.arange(7) < codes["choices"][:, None]].max() < NUM_TRAITS


def test_the_encoders_that_stored_weights_name_never_change(positions):
    views, codes, hidden = positions
    traits = codes["traits"][np.arange(7) < codes["choices"][:, None]]

    parts = listed(PLAIN.encode(views)), listed(codes), traits, codes["outputs"]
    critics = np.sort(listed(hidden))

    assert [zlib.crc32(part.tobytes()) for part in (*parts, critics)] == CHECKSUMS


def test_the_brief_inputs_are_the_detailed_ones_less_the_history(positions):
    views, detailed, _ = positions
    history = np.concatenate([block.ravel() for block in (_PLAYED, _PLAY, _GAPS)])
    kept = (np.arange(MAX_INPUTS) < detailed["size"][:, None]) & ~np.isin(
        detailed["inputs"], history
    )

    brief = BRIEF.encode(views)

    assert (brief["size"] == kept.sum(1)).all()
    assert brief["size"].sum() < 0.8 * detailed["size"].sum()
    assert (
        brief["inputs"][np.arange(MAX_INPUTS) < brief["size"][:, None]] == detailed["inputs"][kept]
    ).all()


def test_the_choices_are_the_legal_moves_each_with_its_own_output(positions):
    views, codes, _ = positions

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


@pytest.mark.parametrize("sizes", [(24, 10, 7), (83,), (130, 64)])
@pytest.mark.parametrize("kind", ["plain", "detailed", "critic", "untied"])
def test_the_kernels_give_torchs_gradients_on_any_number_of_threads(positions, sizes, kind):
    critic = kind == "critic"
    network = random_network(
        sizes, detailed=kind == "detailed", critic=critic, tie_loners=kind != "untied"
    )
    codes = positions[1 + critic][::5].copy()

    assert network.columns == 7 + critic
    assert_kernels_match_torch(network, codes, least_gradient=1e-3)


def test_a_change_to_the_torch_module_is_never_silently_ignored(positions):
    network = random_network()
    network.hidden[0].register_forward_hook(lambda layer, _, sums: torch.nn.functional.gelu(sums))

    with pytest.raises(EuchreError, match=r"network\.module"):
        network.by_choice(positions[1], Context())


def test_what_is_not_a_code_is_refused_and_a_damaged_one_stays_in_bounds(positions):
    policy = Policy(random_network(detailed=True).arrays())
    noise = np.random.default_rng(0).integers(256, size=500 * CODE.itemsize, dtype=np.uint8)

    with pytest.raises(EuchreError, match="PolicyBot"):
        policy.probabilities(positions[0])
    with pytest.raises(EuchreError, match="not the weights"):
        Policy(policy.weights | {"output.bias": np.zeros(3, np.float32)})
    assert np.isfinite(policy.probabilities(noise.view(CODE))).all()


def test_probabilities_take_a_view_or_a_list_and_nothing_else():
    bot, game = PolicyBot(), Game(seed=3)
    view = game.view(game.to_act)

    one, two = bot.probabilities(view), bot.probabilities([view, view])

    assert np.flatnonzero(one).tolist() == list(view.legal_actions())
    assert (two == one).all()
    assert (two.shape, bot.probabilities([]).shape) == ((2, 33), (0, 33))
    for wrong in (game, [game], "Jh", None, np.zeros(288), game.view((game.to_act + 1) % 4)):
        with pytest.raises(EuchreError):
            bot.probabilities(wrong)


def test_a_temperature_draws_repeatably_by_the_probabilities(positions):
    views = positions[0]
    hot = load_bot("champion:temperature=3", seed=1)
    shares, plain = hot.probabilities(views), PolicyBot().probabilities(views) ** (1 / 3)

    moves = hot.act_batch(views)

    assert shares == pytest.approx(plain / plain.sum(1, keepdims=True), abs=1e-5)
    assert np.mean(moves == shares.argmax(1)) == pytest.approx(shares.max(1).mean(), abs=0.02)
    assert (load_bot("champion:temperature=3", seed=1).act_batch(views[::-1]) == moves[::-1]).all()
    assert (load_bot("champion:temperature=3", seed=2).act_batch(views) != moves).any()
    assert (PolicyBot(temperature=1e-9).act_batch(views) == PolicyBot().act_batch(views)).all()
    with pytest.raises(EuchreError, match="temperature"):
        load_bot("champion:temperature=-1")


def test_a_plain_policy_reads_past_the_clues(positions):
    views, policy = positions[0], Policy(random_network().arrays())

    plain, detailed = (policy.probabilities(each.encode(views)) for each in (PLAIN, DETAILED))

    assert (plain == detailed).all()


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
            load_policy(path)
        return str(error.value)

    assert "no file" in refusal()
    path.write_bytes(pickle.dumps(weights))
    assert "is not a policy file from this trainer" in refusal()
    path.write_text("weights")
    assert "is not a policy file" in refusal()
    save(Policy(weights), path)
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
    write_tensors(path, "policy", 3, weights, {"design": {"encoder": "plane"}})
    with pytest.raises(EuchreError, match="Did you mean 'plain'"):
        load_policy(path)
    torch.save(random_network().state_dict(), path)
    assert "save_policy" in refusal()


def test_the_champion_plays_without_torch():
    code = (
        "import sys; from euchre_agents import load_bot; from euchre_env import Game\n"
        "game = Game(seed=1); game.apply(load_bot('champion').act(game.view(game.to_act)))\n"
        "sys.exit('torch' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
