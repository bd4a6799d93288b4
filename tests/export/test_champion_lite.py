import numpy as np
import pytest

from bot_tools import HOUSE_RULES, WildBot, new_tables, steps
from euchre_agents import evaluate, load_bot, load_config, play_match, train
from euchre_agents.bots.policy import CHAMPION
from euchre_agents.cli.main import main
from euchre_agents.network.policy_file import StoredPolicy
from euchre_env import EuchreError, Rules

WEIGHTS = CHAMPION.with_stem("champion-lite")


@pytest.fixture(scope="module")
def lite(tmp_path_factory):
    pytest.importorskip("onnxruntime")
    file = tmp_path_factory.mktemp("lite") / "lite.onnx"
    with pytest.raises(SystemExit) as stop:
        main(["export", "champion-lite", "--out", str(file)])
    assert stop.value.code == 0
    return file


def test_champion_lite_is_one_small_file_that_plays_as_it_does(lite, views, run_file):
    views = views[~views["rules"]["two_handed"]]

    found, about = run_file(lite, views)

    assert found == pytest.approx(load_bot("champion-lite").probabilities(views), abs=2e-4)
    assert about["plays"] == "likeliest"
    assert list(lite.parent.iterdir()) == [lite] and lite.stat().st_size < 2_000_000
    assert b"lite.py" not in lite.read_bytes()  # no path of this machine


def test_javascript_is_exactly_even_with_the_python_policy(examples, lite):
    program = f"exec:node '{(examples / 'onnx_bot.mjs').as_posix()}' '{lite.as_posix()}'"

    result = evaluate(program, "champion-lite", games=6, rules="tournament", workers=1)

    match = result.to_dict()["matches"][0]
    assert match["win_rate"] == 0.5 and match["points_per_hand"] == 0


def test_its_play_never_changes():
    bot = load_bot("champion-lite")
    games = steps((load_bot("club"), WildBot()), new_tables(len(HOUSE_RULES)))
    views = np.concatenate([each for _, each, _ in games])[::3].copy()

    shares = bot.probabilities(views)

    # Sums, since rounding may decide between two moves that the champion values alike.
    assert (shares @ np.arange(33)).sum() == pytest.approx(36947.72, abs=0.1)
    assert np.square(shares, dtype=float).sum() == pytest.approx(2267.853, abs=0.02)
    assert bot.policy.sha256[:16] == "b77957b7d02c120d"


def test_it_is_the_end_of_its_config_and_small():
    config, policy = load_config("champion-lite"), load_bot("champion-lite").policy

    assert (policy.design["module"], policy.design["files"]) == (config.network.module, {})
    assert 0 <= policy.info["steps"] - config.total_steps < 20_000  # one update
    assert policy.info["random_rules"] == config.random_rules > 0
    assert WEIGHTS.stat().st_size < 2_000_000


def test_it_beats_club_under_rare_house_rules():
    rules = Rules(True, True, True, True, True, "loner", loner_euchre_points=4, hands=4)

    match = play_match(load_bot("champion-lite"), load_bot("club"), 600, rules, seed=3)

    assert match.win_rate_ci[0] > 0.52


def test_a_run_that_starts_from_it_needs_no_trust(tmp_path):
    settings = ["start_from=champion-lite", "total_steps=1", "ppo.tables=32", "threads=1"]
    settings += ["network={}", "evaluation={games: 2, points: 1}"]
    train(load_config("quick", settings), tmp_path)

    assert load_bot(tmp_path).policy.design == load_bot("champion-lite").policy.design


@pytest.mark.parametrize(
    "change",
    [{"files": {"lite.py": ""}}, {"arguments": {"a": 1}}, {"module": "euchre_agents:train"}],
)
def test_any_other_code_under_its_name_needs_trust(tmp_path, change):
    stored = StoredPolicy.of(load_bot("champion-lite").policy)
    file = tmp_path / "champion-lite.safetensors"
    file.write_bytes(stored._replace(design=stored.design | change).content())

    with pytest.raises(EuchreError, match="trust"):
        load_bot(file)
