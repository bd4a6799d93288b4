"""What `run.play` gives a learner, against the game itself."""

import numpy as np
import pytest
import torch

from euchre_agents import Batch, Buffer, Mixture, Player, load_config, train
from euchre_agents.network.inputs import BRIEF
from euchre_agents.network.trainable.inputs import compact_observations, expanded
from euchre_env import CALL, CALL_ALONE, OBSERVATION_LAYOUT, PASS, STATE_LAYOUT, EuchreError, View
from euchre_env.engine.suits import RENAMED_ACTIONS, main_suit
from tiny_runs import trainer_of


def running(*settings):
    return trainer_of(load_config("smoke", ["threads=1", "reward=points", *settings]))


@pytest.fixture(scope="module")
def run():
    with running("rules=tournament") as trainer:
        yield trainer.run


@pytest.fixture(scope="module")
def network(run):
    network = run.make_network()
    torch.nn.init.normal_(network.actor.output.weight, std=1)
    return network


@pytest.fixture(scope="module")
def batch(run, network):
    return run.play(network, 200)


def uniform(inputs, masks):
    return torch.zeros(masks.shape)


def passes(inputs, masks):
    return 50 * torch.eye(33)[PASS].expand(masks.shape)


def test_the_network_gives_the_probabilities_that_played(batch, network):
    logits = network(batch.inputs).masked_fill(~batch.masks, -torch.inf)

    chosen = logits.log_softmax(1).gather(1, batch.actions[:, None])[:, 0]

    assert batch.log_probs.std() > 0.2
    assert torch.allclose(chosen, batch.log_probs, atol=1e-4)
    assert torch.allclose(logits.softmax(1), batch.probabilities, atol=1e-5)
    assert (batch.masks.sum(1) > 1).all()


def test_the_masks_observations_and_states_are_in_one_set_of_suits(batch):
    hand, trump = (batch.observations[:, OBSERVATION_LAYOUT[name]] for name in ("hand", "trump"))
    others = batch.states[:, STATE_LAYOUT["other_hands"]].unflatten(1, (3, 24)).sum(1)

    assert (batch.masks[:, :24] <= hand).all()
    assert trump[:, 0].any() and not trump[:, 1:].any()
    assert (batch.states[:, :288] == batch.observations).all()
    assert others.sum(1).max() >= 15 and not (others * hand).any()


def test_rows_follow_their_hands_and_each_seat_is_paid_for_its_team(batch):
    rows, has_next = torch.arange(len(batch)), batch.next_rows >= 0
    later = batch[batch.next_rows[has_next]]

    assert (batch.hands.diff() >= 0).all() and len(batch.results) == 200
    assert (batch.rewards == batch.results[batch.hands] * (1 - 2 * (batch.seats % 2))).all()
    assert (batch.next_rows > rows)[has_next].all() and (batch.is_last == ~has_next).all()
    assert (later.seats == batch.seats[has_next]).all()
    assert (later.hands == batch.hands[has_next]).all()
    assert batch.is_last.sum() == len((4 * batch.hands + batch.seats).unique())


def test_parts_and_joins_keep_each_rows_next_decision(batch):
    odd_seats, few = batch[batch.seats % 2 == 1], batch[[40, 3, 7]]
    joined = odd_seats + batch

    assert (few.next.observations == batch.next.observations[[40, 3, 7]]).all()
    assert (odd_seats.is_last == (odd_seats.next_rows < 0)).all()
    assert (joined.next.actions == torch.cat([odd_seats.next.actions, batch.next.actions])).all()
    assert (joined.results[joined.hands].abs() == joined.rewards.abs()).all()
    assert (len(joined), len(joined.results)) == (len(odd_seats) + len(batch), 400)
    with pytest.raises(EuchreError, match="next decisions were not kept"):
        _ = Batch.join([few]).next


@pytest.mark.parametrize("rules", ["tournament", "mini"])
def test_the_history_is_the_hands_moves_as_the_seat_knows_them(rules):
    with running(f"rules={rules}") as trainer:
        inputs, seats = trainer.run.play(uniform, 30).inputs, trainer.run.seats

    for record, history in zip(inputs.views, inputs.history.tolist(), strict=True):
        view, renamed = View(np.array([record])), RENAMED_ACTIONS[main_suit(record)]
        discard = [(view.seat, view.discard)] * (view.discard is not None)
        moves = [
            *view.bids,
            *discard,
            *(move for trick in (*view.tricks, view.trick) for move in trick),
        ]
        expected = [[(seat - view.seat) % seats, renamed[action]] for seat, action in moves]
        assert history == expected + [[-1, -1]] * (29 - len(expected))
    assert (inputs.history[..., 1] >= (CALL_ALONE if seats == 4 else CALL)).any()


def test_features_are_the_encoders_inputs_and_the_legal_moves(batch):
    features, codes = batch.inputs.features(BRIEF), BRIEF.encode(batch.inputs.views)
    masks = torch.zeros_like(batch.masks).index_put(
        (features.rows, features.actions), torch.tensor(True)
    )
    last = codes[-1]

    assert (masks == batch.masks).all() and len(features.rows) == masks.sum()
    assert features.inputs[features.offsets[-1] :].tolist() == list(last["inputs"][: last["size"]])
    assert features.traits[-1].tolist() == list(last["traits"][last["choices"] - 1])
    assert features.roles[-1] == last["outputs"][last["choices"] - 1]


def test_bots_and_frozen_players_give_no_rows_and_cost_no_steps(run, network):
    before = run.steps

    batch = run.play([network, "club", uniform, Player(network, frozen=True)], 50)

    assert set(batch.seats.tolist()) == {0, 2}
    assert run.steps - before == len(batch)
    assert torch.allclose(
        batch[batch.seats == 2].probabilities.amax(1), 1 / batch.masks[batch.seats == 2].sum(1)
    )
    assert len(run.play("rules", 5)) == 0


@pytest.mark.parametrize(("by", "partners_agree"), [("team", 1.0), ("seat", 0.68)])
def test_a_mixture_is_drawn_once_a_hand(run, by, partners_agree):
    batch = run.play(Mixture([passes, Player(passes)], [4, 1], by), 2000)

    drawn = torch.zeros(2000, 4).index_put((batch.hands, batch.seats), batch.players.float())

    assert (drawn[batch.hands, batch.seats] == batch.players).all()
    assert drawn.mean() == pytest.approx(0.2, abs=0.02)
    assert (drawn[:, 0] == drawn[:, 2]).float().mean() == pytest.approx(partners_agree, abs=0.03)
    assert (drawn[:, 0] == drawn[:, 1]).float().mean() == pytest.approx(0.68, abs=0.03)


def test_an_epsilon_greedy_player_explores_as_often_as_it_says(run, network):
    batch = run.play(Player(network, temperature=0, epsilon=0.3), 500)

    best = network(batch.inputs).masked_fill(~batch.masks, -torch.inf).argmax(1)
    expected = 0.3 / batch.masks.sum(1) + 0.7 * (batch.actions == best)

    assert torch.allclose(batch.log_probs.exp(), expected)
    assert (batch.actions == best).float().mean() == pytest.approx(
        (0.7 + 0.3 / batch.masks.sum(1)).mean().item(), abs=0.02
    )


def test_a_match_is_duplicate_and_free(run, network):
    before = run.steps

    assert run.match(network, network, 100) == 0
    assert run.match("club", uniform, 400) > 0.8
    assert run.match(uniform, "club", 400) < -0.8
    assert run.steps == before


def test_a_bot_is_asked_in_the_networks_suits(run, batch):
    teacher = run.play(lambda inputs, masks: 50 * run.ask("club", inputs), 40)

    assert (run.ask("club", teacher.inputs).argmax(1) == teacher.actions).all()
    assert ((run.ask("champion", batch.inputs) > 0) <= batch.masks).all()
    assert torch.allclose(run.ask("champion", batch.inputs).sum(1), torch.ones(len(batch)))


@pytest.mark.parametrize("sees_hands", [False, True])
def test_a_critic_reads_the_hidden_cards_only_if_it_is_made_to(run, batch, sees_hands):
    critic, blind = run.make_critic([8], sees_hands), Batch.join([batch])
    positions = blind.decisions.positions
    positions["hands"] *= np.arange(4) == positions["to_act"][:, None]

    values, by_action = critic(batch)

    assert (values.shape, by_action.shape) == ((len(batch),), (len(batch), 33))
    assert torch.equal(values, critic(blind)[0]) != sees_hands


def test_a_ring_buffer_holds_the_latest_decisions_and_their_next(batch):
    def facts(rows):
        columns = (
            rows.observations,
            rows.next.observations,
            rows.actions,
            rows.rewards,
            rows.is_last,
        )
        return {each.tobytes() for each in torch.column_stack(columns).numpy()}

    buffer = Buffer(100, keep_next=True)
    for start in range(0, 350, 70):
        buffer.add(batch[start : start + 70])

    assert len(buffer) == 100
    assert facts(buffer.sample(2000)) == facts(batch[250:350])


def test_a_reservoir_keeps_an_even_sample_of_all_that_it_has_seen(run):
    buffer = Buffer(2000, reservoir=True)

    for number in range(4):
        buffer.add(run.play(Mixture([uniform] * 4, torch.eye(4)[number]), 400)[:3000])

    shares = buffer.sample(20_000).players.bincount() / 20_000
    assert shares.tolist() == pytest.approx([0.25] * 4, abs=0.04)


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ([uniform] * 3, "4 seats"),
        (7, "cannot play"),
        (lambda inputs, masks: masks[:, :24], r"logits of shape \[\d+, 33\]"),
        (lambda inputs, masks: masks / 0, "NaN or infinite"),
        ("clubb", "Did you mean 'club'"),
    ],
)
def test_a_player_that_cannot_play_is_refused(run, players, message):
    with pytest.raises(EuchreError, match=message):
        run.play(players, 4)


def test_the_compact_observations_that_a_gpu_is_sent_expand_to_the_same_numbers():
    with running("rules={preset: tournament, target_score: 1000}") as trainer:
        inputs = trainer.run.play(uniform, 50).inputs

    compact = compact_observations(inputs.context.in_suits(inputs.views))

    assert torch.equal(expanded(torch.from_numpy(compact)), inputs.observations)
    assert 3 * compact.nbytes < inputs.observations.nbytes


def test_a_built_in_bot_in_a_small_game_does_not_repeat_its_draws_with_the_view():
    """If it did, a learner would face one fixed strategy, and could learn to read its cards."""
    with running("rules=tiny") as trainer:
        bot, seen = trainer.run.bot("random"), {}
        choose = bot.act_unchecked

        def watched(views):
            moves = choose(views)
            for row, move in enumerate(moves):
                seen.setdefault(str(View(views[row : row + 1]).to_dict()), set()).add(move)
            return moves

        bot.act_unchecked = watched
        trainer.run.play([trainer.run.make_network(), "random"], 4000)

    assert max(map(len, seen.values())) > 1


@pytest.mark.parametrize(
    "settings", [["evaluation.opponents=club"], ["pool={bots: club, opponent_share: 0.001}"]]
)
def test_a_bot_that_cannot_play_the_game_is_refused_before_the_run_starts(settings, tmp_path):
    with pytest.raises(EuchreError, match="club"):
        train(load_config("smoke", ["rules=tiny", *settings]), tmp_path / "run")

    assert not (tmp_path / "run").exists()
