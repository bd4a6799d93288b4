import pytest

from euchre_agents.ppo.config import Config
from euchre_agents.ppo.config_file import config_text, load_config
from euchre_env import EuchreError, Rules

CLEAN = "seed: 3\nrules: tournament\ntotal_steps: 2000000\nnetwork:\n  critic_sees_hands: true\n"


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
        ("reward: tricks\n", "'win', 'points' or file.py:function"),
        ("network: {module: my_net.py}\n", "file.py:name"),
        ("extends: sprnt\n", r"line 1.*Did you mean 'sprint'"),
        ("extends: [sprint, quick]\n", "one packaged config or file"),
        ("extends: mine.yaml\n", "loop"),
        ("extends: sprint\nppo:\n  clip: 7\n", r"mine.yaml, line 3: ppo.clip must be at most 1"),
        ("extends: sprint\nppo:\n  clp: 7\n", r"mine.yaml, line 3.*Did you mean 'clip'"),
        ("# nothing\n", "is empty"),
        ("version: 2\n", "version must be at most 1"),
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


@pytest.mark.parametrize(
    "name", ["smoke", "sprint", "quick", "strong", "champion-1", "critic", "textbook"]
)
def test_a_printed_config_reads_back_the_same(tmp_path, root, name):
    config = load_config(name)

    assert load(tmp_path, config_text(config)) == config
    assert hash(load(tmp_path, config_text(config))) == hash(config)
    assert config.warnings() == load(tmp_path, config_text(config)).warnings() == []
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
        ("seed: 1", [], "critic"),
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
    assert load(tmp_path, content, *settings).method == method


def test_the_nearest_key_chooses_the_inputs():
    def encoder(*settings):
        return load_config("sprint", settings).network.encoder

    assert encoder() == encoder("network.actor=8") == "brief"
    assert encoder("network.detailed=yes") is None
    assert encoder("network={detailed: no, encoder: mine}") == "mine"


def test_code_is_looked_for_beside_the_config_and_arguments_keep_their_spelling(tmp_path):
    (tmp_path / "net.py").touch()
    mine = "reward: away.py:pay\nnetwork: {module: 'net.py : make', arguments: {Width: 3}}"

    config = load(tmp_path, mine, "network.arguments.numLayers=2")

    assert config.code_names == (f"{tmp_path / 'net.py'}:make", "away.py:pay")
    assert config.network.arguments == {"Width": 3, "numLayers": 2}


def test_a_released_runs_config_gets_no_warning_for_its_defaults(root):
    assert load_config(root / "tests/fixtures/run-v2/config.yaml").warnings() == []


def test_critic_is_the_recipe_of_the_defaults():
    assert load_config("critic", ["threads=2", "advantages=null"]) == Config()
