import zlib

import numpy as np
import pytest
import torch

from euchre_agents import load_bot, train
from euchre_agents.analysis.win_chance import typical_chances
from euchre_agents.bots.policy import CHAMPION_1, PolicyBot
from euchre_agents.bots.sampling import RandomBot
from euchre_agents.network import beliefs, stakes
from euchre_agents.network.code import MAX_QUESTIONS, NO_ROW
from euchre_agents.network.inputs import BELIEVING, questions_of
from euchre_agents.network.policy import Policy, without_beliefs
from euchre_agents.network.trainable.built_in import SparseMLP
from euchre_agents.runs.curves import read_points
from euchre_agents.selfplay.tables import TableRules, random_rules
from euchre_agents.support.tensor_file import filed_under
from euchre_env import BatchEnv, EuchreError, Game, Rules
from euchre_env.engine.cards import cards_above, suit_cards, suit_of
from gradients import assert_kernels_match_torch
from tiny_runs import assert_same_run, tiny, train_until, trainer_of

SMALL = "network.encoder=beliefs", "network.beliefs=[16]", "random_rules=0.5"


@pytest.fixture(scope="module")
def played():
    """Whole tables and their movers' views, from random play under random rules."""
    records = random_rules(np.arange(96) % 4 > 0, np.random.default_rng(0))
    env, tables, views = BatchEnv(96, [Rules.unpacked(each) for each in records], seed=0), [], []
    env.reset()
    for _ in range(70):
        tables.append(env.tables.copy())
        views.append(env.views())
        env.step(RandomBot().act_batch(views[-1]))
    return tuple(np.concatenate(each, dtype=each[0].dtype) for each in (tables, views))


@pytest.fixture(scope="module")
def believer():
    torch.manual_seed(0)
    actor = SparseMLP((24, 10), encoder=BELIEVING)
    network = SparseMLP((20, 9), encoder=questions_of(BELIEVING))
    for weight in (actor.traits, actor.output.weight, network.output.weight):
        torch.nn.init.normal_(weight, std=1)
    return actor, network, Policy(actor.arrays() | filed_under("beliefs", network.arrays()))


def late(played):
    tables, views = (each.take(beliefs.late_rows(played[1])) for each in played)
    codes = BELIEVING.encode(views)
    return tables, views, codes, beliefs.ask(views, codes, np.arange(len(views)))


def fingerprint(numbers, amounts, listed):
    """Changes with any input or amount, but not with how a processor rounds."""
    return (np.sin(numbers[listed], dtype=float) * amounts[listed]).sum()


def test_the_encoder_never_changes_and_drops_no_input(played, believer):
    # A belief network whose answers depend on the fact alone.
    weights = {name: np.zeros_like(each) for name, each in believer[2].weights.items()}
    weights["beliefs/output.bias"] = np.cos(np.arange(beliefs.NUM_FACTS), dtype="f4")
    codes, questions = Policy(weights).encode(played[1]), late(played)[3]
    listed = np.arange(144) < codes["size"][:, None]
    legal = (np.arange(7) < codes["choices"][:, None])[..., None] & (codes["traits"] != NO_ROW)

    inputs = fingerprint(codes["inputs"], codes["amounts"], listed)
    traits = fingerprint(codes["traits"], codes["trait_amounts"], legal)

    assert (inputs, traits) == pytest.approx((29171.92, -3479.23), abs=0.05)
    assert zlib.crc32(questions["outputs"].tobytes()) == 2035459854
    assert codes["size"].max() < 144
    assert codes["inputs"][listed].max() < BELIEVING.num_inputs
    assert codes["traits"][legal].max() < BELIEVING.num_traits


def test_the_position_with_most_questions_has_room_for_them():
    hands = ["Ah 9c 9d 9s Th", "Kh Ac Ad As Kc", "Qh Kd Ks Qc Qd", "Jc Js Qs Tc Td"]
    game = Game.from_deal(hands, upcard="9h", dealer=3)
    for move in ("call h", "Td", "Ah", "Kh", "Qh", "9h"):  # all follow, and the upcard goes
        game.apply(move)
    views = game.view(0).record.copy()

    questions = beliefs.ask(views, BELIEVING.encode(views), np.arange(1))

    assert questions["choices"][0] == MAX_QUESTIONS


def test_a_move_does_not_depend_on_the_batch(played, believer):
    views, policy = played[1], believer[2]

    forwards, backwards = (
        policy.probabilities(policy.encode(v.copy())) for v in (views, views[::-1])
    )

    assert (forwards == backwards[::-1]).all()


def test_every_true_fact_is_asked_about_and_answered_truly(played):
    tables, views, codes, questions = late(played)

    truth = beliefs.answers(tables, views, codes, questions)

    for row in range(0, len(tables), 5):
        table, code, trump = tables[row], codes[row], int(tables[row]["trump"])
        found = set(questions[row]["outputs"][truth[row] == 1].tolist())
        for other in range(3):
            seat = (table["to_act"] + 1 + other) % 4
            hand = 0 if seat == table["sitting_out"] else int(table["hands"][seat])
            suits = {suit_of(card, trump) for card in range(24) if hand >> card & 1}
            ruffs = set(range(4)) - suits if hand & suit_cards(trump, trump) else set()
            ours = zip(code["actions"][: code["choices"]], code["outputs"], strict=False)
            beaten = [place for card, place in ours if hand & cards_above(int(card), trump)]
            assert len(found & {*beliefs._HOLDS[other]}) == hand.bit_count()
            for block, true in (
                (beliefs._HAS_SUIT, code["slots"][list(suits)]),
                (beliefs._CAN_RUFF, code["slots"][list(ruffs)]),
                (beliefs._OVERTAKES, beaten),
            ):
                assert found & {*block[other]} == {*block[other][true]}


@pytest.mark.parametrize("which", ["policy", "beliefs"])
def test_the_kernels_give_torchs_outputs_and_gradients(played, believer, which):
    network = believer[which == "beliefs"]
    codes = (late(played)[3] if which == "beliefs" else believer[2].encode(played[1]))[::3].copy()

    assert_kernels_match_torch(network, codes, least_gradient=1e-4)


def test_the_policy_needs_its_belief_network_and_listens_to_it(played, believer):
    views, policy = played[1], believer[2]
    is_late = views["tricks"].sum(1) > 0
    other = Policy(policy.weights | {"beliefs/output.bias": np.full(beliefs.NUM_FACTS, 3, "f4")})

    before, after = (each.probabilities(each.encode(views)) for each in (policy, other))

    assert (before[~is_late] == after[~is_late]).all()
    assert np.abs(before - after)[is_late].max() > 0.01
    with pytest.raises(EuchreError, match="not the weights"):
        Policy(without_beliefs(policy.weights), encoder="beliefs")


@pytest.mark.parametrize(
    ("rules", "score", "steps"),
    [
        (Rules(going_alone=True, hands=1), (0, 0), [0, 0, 2, 2, 0, 0]),
        (Rules(going_alone=True, hands=1), (3, 3), [0, 0, 2, 2, 0, 0]),
        (Rules(going_alone=True), (8, 0), [None] * 5 + [0]),  # a march wins, alone or not
        (Rules(), (0, 0), [0, *[None] * 4, 0]),
    ],
)
def test_the_stakes_are_what_each_ending_adds(rules, score, steps):
    env = BatchEnv(1, rules, seed=0)
    env.reset()
    record = env.views()[0]
    record["score"] = score if record["viewer"] % 2 == 0 else score[::-1]

    found = stakes._steps(record, typical_chances())

    for step, wanted in zip(found, steps, strict=False):
        assert step > 0.1 if wanted is None else step == pytest.approx(wanted)


def test_a_detailed_policy_grows_into_beliefs_and_plays_as_before(played):
    config = tiny("start_from=champion-1", *SMALL)
    with trainer_of(config) as trainer:
        grown = trainer.policy()

    assert grown.design == {"encoder": "beliefs"}
    old, new = (PolicyBot(each).probabilities(played[1]) for each in (CHAMPION_1, grown))
    assert new == pytest.approx(old, abs=1e-4)


@pytest.mark.parametrize("method", ["critic", "gae", "replays"])
def test_every_method_goes_on_from_the_champion_and_its_beliefs(tmp_path, method):
    config = tiny(
        "start_from=champion",
        f"advantages={method}",
        *["ppo.critic_warmup=0"] * (method != "replays"),
    )
    train_until(2, config, tmp_path)

    before, after = (load_bot(name).policy.weights for name in ("champion", tmp_path))

    for name in ("input", "beliefs/input"):
        assert 0 < np.abs(after[name] - before[name]).mean() < np.abs(before[name]).mean() / 2


def test_a_run_learns_its_beliefs_and_resumes_exactly_on_other_threads(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    settings = *SMALL, "ppo.belief_learning_rate=0.03", "checkpoints.half_precision=true"
    train(tiny(*settings, "threads=1"), whole)
    train_until(3, tiny(*settings, "threads=1"), broken)

    train(tiny(*settings, "threads=3"), broken, resume=True)

    assert_same_run(broken, whole)
    losses = [value for tag, _, value in read_points(whole) if tag == "loss/beliefs"]
    assert losses[-1] < losses[0] - 0.03
    weights = load_bot(whole).policy.weights
    assert (whole / "policy.safetensors").stat().st_size < 2.1 * sum(map(np.size, weights.values()))


def test_random_rules_are_valid_cover_every_choice_and_leave_other_tables_alone():
    tables = TableRules([Rules(), Rules.preset("tournament")], 0.25)
    random = np.random.default_rng(0)

    (first, groups), (second, _) = (tables.draw(4000, random) for _ in range(2))

    drawn = groups >= 2
    assert drawn.reshape(8, -1).mean(1) == pytest.approx(0.25, abs=0.01)
    assert {Rules.unpacked(each).name for each in second[~drawn]} == {"basic", "tournament"}
    assert (first != second)[drawn].mean() > 0.95
    rules = [Rules.unpacked(each) for each in second[drawn]]
    assert {name for each in rules for name in each.changes()} == set(Rules().to_dict())
    assert (second["going_alone"] == (groups == 3))[drawn].all()
