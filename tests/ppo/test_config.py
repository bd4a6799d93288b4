from pathlib import Path

import pytest

from euchre_agents.settings.config import Config
from euchre_agents.settings.files import config_text, load_config
from euchre_agents.settings.unused_keys import check_all_used
from euchre_env import EuchreError, Rules

PACKAGED = Path(__file__).parents[2] / "configs"
CLEAN = "seed: 3\nrules: tournament\ntotal_steps: 2000000\nnetwork:\n  tie_loners: true\n"


def load(tmp_path, content, *settings):
    path = tmp_path / "mine.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(path, settings)


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        ("# café – mine\n" + CLEAN).encode("cp1252"),
        *(CLEAN.replace("2000000", number) for number in ("2e6", "2_000_000", "'2000000'")),
        *(CLEAN.replace("true", word) for word in ("yes", "On")),
        CLEAN.replace("tournament", "'Tournament '"),
        CLEAN + "reward: Win\nevaluation:\n  opponents: [Rules, ' CLUB']\n",
    ],
)
def test_a_config_as_people_type_it_reads_as_the_clean_one(tmp_path, typed):
    assert load(tmp_path, typed) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "totl_steps: 5\n", r"line 6.*totl_steps.*Did you mean 'total_steps'"),
        (CLEAN + "seed: 4\n", r"line 6.*seed.*line 1"),
        ("ppo:\n\tclip: 0.1\n", r"line 2.*tab"),
        ("ppo:\n  clip: 7\n", r"line 2: ppo.clip must be at most 1"),
        ("rules:\n  canadian_loner: true\n", "going_alone is off"),
        ("rules: [basic, turnament]\n", "Did you mean 'tournament'"),
        ("rules: turnament\n", "Did you mean 'tournament'"),
        ("rules: []\n", "rules"),
        ("pool: {opponent_share: 0.7, partner_share: 0.7}\n", "add up to more than 1"),
        ("threads: many\n", "threads"),
        ("threads: 0\n", "auto or from 1 to 256"),
        ("reward: tricks\n", "'win', 'points', file.py:name"),
        ("network: {module: my_net.py}\n", "file.py:name"),
        ("extends: sprnt\n", r"line 1.*Did you mean 'sprint'"),
        ("extends: [sprint, quick]\n", "one packaged config or file"),
        ("extends: mine.yaml\n", "loop"),
        ("extends: sprint\nppo:\n  clip: 7\n", r"mine.yaml, line 3: ppo.clip must be at most 1"),
        ("extends: sprint\nppo:\n  clp: 7\n", r"mine.yaml, line 3.*Did you mean 'clip'"),
        ("network: {module: 'net.py:make:width=3'}\n", "takes no options"),
        ("replays: {enabled: perhaps}\n", "line 1: replays.enabled must be true or false"),
        ("rules: [mini, basic]\n", "same number of players"),
        ("rules: mini\nrandom_rules: 0.5\n", "suits no small one"),
        ("# nothing\n", "is empty"),
        ("version: 3\n", "version must be at most 2"),
        ("#" * 1_100_000, "1 MB"),
        ("seed: " + "[" * 5000, "nest"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_config_names_the_cause(tmp_path, content, message):
    with pytest.raises(EuchreError, match=message):
        load(tmp_path, content)


def test_settings_change_keys_at_any_depth(tmp_path):
    config = load(tmp_path, CLEAN, "Seed = 5", "ppo.clip=1e-1", "rules.hands=8")

    assert (config.seed, config.ppo.clip) == (5, 0.1)
    assert config.rules == Rules(going_alone=True, stick_the_dealer=True, hands=8)


@pytest.mark.parametrize("setting", ["seed", "seed.x=1", "=3", "seed=[1", "ppo.clip=high"])
def test_a_bad_setting_is_named(tmp_path, setting):
    with pytest.raises(EuchreError, match="--set"):
        load(tmp_path, CLEAN, setting)


@pytest.mark.parametrize("name", [path.stem for path in PACKAGED.glob("*.yaml")])
def test_a_printed_config_reads_back_the_same(tmp_path, root, name):
    config = load_config(name)

    assert load(tmp_path, config_text(config)) == config
    assert hash(load(tmp_path, config_text(config))) == hash(config)
    check_all_used(config)
    assert load_config(root / "configs" / f"{name}.yaml") == config


def test_a_missing_config_names_the_nearest_packaged_one():
    with pytest.raises(EuchreError, match=r"no config file configs/quik.yaml.*'quick'"):
        load_config("configs/quik.yaml")


def test_a_config_builds_on_those_that_it_extends(tmp_path):
    (tmp_path / "base.yaml").write_text("Extends: ' Sprint'\nrules: {hands: 8}\nPPO: {clip: 0.1}\n")
    mine = "extends: base.yaml\nrules: {going_alone: yes}\nppo: {Epochs: 2}\nreplays:\n"

    config = load(tmp_path, mine, "seed=4")

    assert config == load_config(
        "sprint", ["rules=standard", "ppo.clip=0.1", "ppo.epochs=2", "seed=4"]
    )


def test_a_loop_of_extends_is_refused_and_so_is_a_long_chain(tmp_path):
    (tmp_path / "other.yaml").write_text("extends: ./mine.yaml\n")
    for number in range(20):
        (tmp_path / f"{number}.yaml").write_text(f"extends: {number + 1}.yaml\n")

    with pytest.raises(EuchreError, match=r"loop: \S*mine.yaml -> \S*other.yaml -> \S*mine.yaml"):
        load(tmp_path, "extends: other.yaml\n")
    with pytest.raises(EuchreError, match="over 16 files"):
        load(tmp_path, "extends: 0.yaml\n")


@pytest.mark.parametrize(
    ("content", "settings", "method"),
    [
        ("seed: 1", [], "replays"),
        ("version: 1", [], "critic"),
        ("replays: {enabled: yes}", [], "replays"),
        ("advantages: GAE\nreplays: {enabled: yes}", [], "gae"),
        ("extends: quick", [], "replays"),
        ("extends: quick", ["replays.enabled=no"], "critic"),
        ("extends: critic\nreplays: {enabled: yes}", [], "replays"),
        ("extends: quick\nadvantages: gae\nreplays: {enabled: no}", [], "gae"),
        ("extends: quick", ["advantages=gae", "replays.enabled=no"], "gae"),
    ],
)
def test_the_nearest_key_chooses_the_method(tmp_path, content, settings, method):
    assert load(tmp_path, content, *settings).advantages == method


def test_the_nearest_key_chooses_the_inputs():
    def encoder(*settings):
        return load_config("sprint", settings).network.encoder

    assert encoder() == encoder("network.actor=8") == "lean"
    assert encoder("network.detailed=yes") == "detailed"
    assert encoder("network={detailed: no, encoder: mine}") == "mine"


def test_code_is_looked_for_beside_the_config_and_arguments_keep_their_spelling(tmp_path):
    (tmp_path / "net.py").touch()
    mine = "reward: away.py:pay\nloss: net.py:guess:a=1\n"
    mine += "network: {module: 'net.py : make', arguments: {Width: 3}}"

    config = load(tmp_path, mine, "network.arguments.numLayers=2")

    assert {*config.code_names} == {
        "away.py:pay",
        *(f"{tmp_path / 'net.py'}:{x}" for x in ("make", "guess:a=1")),
    }
    assert config.network.arguments == {"Width": 3, "numLayers": 2}


def test_the_least_config_is_the_recipe_of_quick(tmp_path):
    assert load(tmp_path, "seed: 0") == load_config("quick") == Config()
    assert (Config().threads, Config().ppo.tables, Config().ppo.minibatches) == ("auto", 4096, 4)
    short = load(tmp_path, "total_steps: 5e5")
    assert short == load_config("quick", ["total_steps=5e5"])
    assert (short.ppo.tables, short.ppo.minibatches) == (256, 4)


def test_a_file_of_format_1_keeps_its_meaning(tmp_path):
    assert load(tmp_path, "version: 1") == load_config("critic", ["threads=2"])
    assert load(tmp_path, "version: 1\nextends: sprint") == load_config("sprint")
    old = load(tmp_path, "version: 1\nppo: {minibatch_hands: 768}\npool: {bots: club}")
    assert (old.ppo.minibatches, old.pool) == (2, Config().pool)
    tuned = load(tmp_path, "version: 1\nstart_from: champion\nnetwork: {actor: [5]}")
    assert (tuned.ppo.learning_rate, tuned.network.actor) == (6e-3, None)


@pytest.mark.parametrize(
    ("content", "settings", "message"),
    [
        ("seed: 1\nppo: {gae_lambda: 0.5}", [], "line 2: ppo.gae_lambda .* advantages is replays"),
        ("seed: 1", ["replays.sharpness=2", "advantages=gae"], "--set replays.sharpness=2: "),
        ("pool: {bots: [club]}", [], "pool.bots .* give it no seat"),
        ("pool: {opponents: club}", [], "pool.opponent_share is 0"),
        ("pool: {bots: club, opponent_share: 1, temperature: 1}", [], "no snapshot is seated"),
        ("network: {module: 'a.py:b', actor: [8]}", [], "network.actor has no effect"),
        ("network: {module: 'a.py:b', encoder: brief}", [], "lacks features"),
        ("network: {inputs: history}", [], "network.module is not set"),
        ("ppo: {loner_cost: 0.1}", [], "no lone call"),
        ("algorithm: 'a.py:B'\nppo: {clip: 0.1}", [], "ppo.clip .* algorithm.name is a.py:B"),
        ("algorithm: 'a.py:B'\nloss: 'a.py:c'", [], "loss has no effect"),
        ("extends: sprint", ["ppo.minibatch_hands=768"], "2048 of ppo.tables. The nearest is 683"),
    ],
)
def test_a_key_that_was_written_and_has_no_effect_is_refused(tmp_path, content, settings, message):
    with pytest.raises(EuchreError, match=message):
        load(tmp_path, content, *settings)


def test_an_inherited_key_that_has_no_effect_is_dropped(tmp_path):
    mine = "algorithm: {name: 'a.py:B', arguments: {x: 1}}\nextends: sprint"

    assert load_config("sprint", ["advantages=gae"]).replays == Config().replays
    assert load(tmp_path, "replays: {sharpness: 9}", "advantages=gae").replays == Config().replays
    assert load(tmp_path, mine).ppo.learning_rate == Config().ppo.learning_rate
    assert load(tmp_path, mine, "algorithm.name=ppo") == load_config("sprint")
    assert load_config("sprint", ["ppo.tables=100"]).ppo.minibatch_hands == 100
    assert load_config("sprint", ["rules=mini"]).evaluation.opponents == ("rules",)


def test_a_config_made_in_python_is_held_to_the_same():
    with pytest.raises(EuchreError, match=r"ppo\.discount has no effect"):
        check_all_used(Config(ppo={"discount": 0.5}))


def test_a_start_from_a_policy_takes_gentle_rates_unless_the_user_sets_them(tmp_path):
    def rate(*settings, content="extends: sprint"):
        return load(tmp_path, content, *settings).ppo.learning_rate

    assert (
        rate("start_from=champion") == Config(start_from="champion").ppo.learning_rate < rate() / 5
    )
    assert rate("start_from=champion", "ppo.learning_rate=6e-3") == 6e-3
    assert rate("start_from=champion", content="ppo: {learning_rate: 3e-3}") == 3e-3
    assert rate("start_from=champion", content="extends: strong") == 7e-4
