import subprocess
import sys
from contextlib import suppress
from dataclasses import fields, replace
from math import inf
from pathlib import Path
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from euchre_agents.rules_file import RulesField, load_rules
from euchre_agents.support.yaml_file import (
    Number,
    Switch,
    Whole,
    Word,
    YamlError,
    parse_yaml,
    read_yaml,
    validate,
)
from euchre_env import EuchreError, Rules


class Learning(BaseModel):
    rate: Annotated[Number, Field(gt=0)] = 1.0
    anneal: Switch = False
    device: Annotated[Literal["cpu", "cuda"], Word] = "cuda"


class Config(BaseModel):
    total_steps: Annotated[Whole, Field(ge=1)] = 1
    rules: RulesField | list[RulesField] = Rules()
    learning: Learning = Learning()


CLEAN = """\
# Zoë’s run
total_steps: 2000000
rules: tournament
learning:
  rate: 0.0003
  anneal: true
  device: cpu
"""
EXPECTED = Config(
    total_steps=2_000_000,
    rules=Rules.preset("tournament"),
    learning=Learning(rate=0.0003, anneal=True, device="cpu"),
)
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)
)


def config_of(content):
    Path("my.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return validate(Config, read_yaml("my.yaml"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \t\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends_read_as_the_clean_file(encoding, line_end):
    assert config_of(CLEAN.replace("\n", line_end).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("2000000", "!!float 2e6"),
        ("2000000", "!!int '2000000'"),
        ("0.0003", "!!float 3e-4"),
        ("true", "!!bool yes"),
        ("cpu", "!!str cpu"),
        ("learning:", "learning: !!map"),
        *(
            ("2000000", typed)
            for typed in ("2e6", "2E+6", "2_000_000", "'2e6'", '" 2000000 "', "02000000")
        ),
        *(("0.0003", typed) for typed in ("3e-4", "'3e-4'", ".0003")),
        *(("true", typed) for typed in ("yes", "On", "TRUE", "'Yes '", "1")),
        *(("tournament", typed) for typed in ("'Tournament '", "“tournament”")),
        ("tournament", "{Preset: Standard, stick-the-dealer: on}"),
        ("cpu", "CPU  # no GPU here"),
        ("total_steps: ", "Total Steps :\t"),
        ("  ", "\xa0\xa0"),
        ("# Zoë’s run", "---"),
        ("cpu\n", "cpu\n---\n"),
        ("  anneal: true", "  <<: {anneal: true, rate: 5}"),
    ],
)
def test_values_and_keys_read_as_people_type_them(clean, typed):
    assert config_of(CLEAN.replace(clean, typed)) == EXPECTED


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[-1e30, 1e-100, .inf, -.inf, .5e3, -.5]", [-1e30, 1e-100, inf, -inf, 500.0, -0.5]),
        ("[0x10, 0o10, 010, 1_000, !!float 1]", [16, 8, 10, 1000, 1.0]),
        (
            "[no, On, 2020-01-01, 1:30, =, <<, _, 0x]",
            ["no", "On", "2020-01-01", "1:30", "=", "<<", "_", "0x"],
        ),
        ("[tRUE, Null, ~, !!str 5, '5']", [True, None, None, "5", "5"]),
        ("['a\u3000b', \"a:\xa0\tb\", a\u3000b\xa0]", ["a\u3000b", "a:\xa0\tb", "a\u3000b"]),
        ("|\n  a\tb\u3000c \n", "a\tb\u3000c \n"),
        ("{1: a, true: b, null: c}", {"1": "a", "true": "b", "null": "c"}),
        ("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 0}", {"b": 1, "c": 2, "a": 0}),
        ("!!python/tuple [1, 2]", [1, 2]),
    ],
)
@pytest.mark.parametrize("directive", ["", "%YAML 1.1\n---\n"])
def test_free_values_mean_what_yaml_1_2_says(directive, typed, meant):
    value = parse_yaml(f"{directive}value: {typed}", "my.yaml").data["value"]

    assert repr(value) == repr(meant)


@pytest.mark.filterwarnings("error")
def test_an_alias_is_a_copy_of_its_latest_anchor():
    data = parse_yaml("a: &x 1\nb: &x {widths: [8]}\nc: *x\nd: {<<: *x}", "my.yaml").data

    data["b"]["widths"].append(4)

    assert data["c"] == data["d"] == {"widths": [8]}


def test_an_empty_file_or_section_means_the_defaults():
    assert config_of("") == config_of("learning:\n  # rate: 5\n") == Config()


def test_large_whole_numbers_keep_every_digit():
    assert config_of("total_steps: 9007199254740993.0").total_steps == 2**53 + 1


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        (
            "total_steps",
            "total_step",
            "line 2: unknown key 'total_step'. Did you mean 'total_steps'?",
        ),
        ("anneal", "Aneal", "line 6: unknown key 'learning.Aneal'. Did you mean 'anneal'?"),
        ("  device", "device", "line 7: unknown key 'device'. It belongs under 'learning:'"),
        ("tournament", "\n  going_alon: yes", "line 4: unknown key 'rules.going_alon'. Did you"),
        ("tournament", "\n  - basic\n  - Hands: 0", "line 5: rules[1].hands must be at least 1"),
        ("tournament", "turnament", "line 3: rules: Unknown rules preset 'turnament'. Did you"),
        ("tournament", "{canadian_loner: yes}", "line 3: rules: canadian_loner makes"),
        ("anneal: true", "rate: 1", "line 6: the key 'rate' is repeated (it is also on line 5)"),
        ("anneal: true", "Rate: 1", "line 6: the key 'Rate' is repeated (it is also on line 5)"),
        ("  rate", "\trate", "line 5: this line is indented with a tab"),
        ("rate: 0.0003", "Rate: 0", "line 5: learning.rate must be more than 0, not 0."),
        ("0.0003", ".nan", "line 5: learning.rate must be a number"),
        ("0.0003", "1e999", "line 5: learning.rate is too large"),
        ("0.0003", "0,003", "no commas"),
        ("2000000", "2.5", "line 2: total_steps must be a whole number, not 2.5."),
        ("2000000", "true", "line 2: total_steps must be a whole number"),
        ("2000000", "", "not empty"),
        ("true", "maybe", "line 6: learning.anneal must be true or false, not 'maybe'."),
        ("cpu", "gpu", "line 7: learning.device must be 'cpu' or 'cuda', not 'gpu'."),
        ("steps: ", "steps:", "line 2: not valid YAML"),
        ("rules: ", "rules = ", "line 3: not valid YAML"),
        ("tournament", "'tournament", "line 3: not valid YAML"),
        ("cpu", '"C:\\Users"', "single quotes"),
        ("# Zoë’s run", "```yaml", "Markdown"),
        ("cpu", "\x07", "line 7: control character"),
        ("0.0003", "!!float fast", "must be a number"),
        ("0.0003", "!!float [1]", "line 5: YAML tags such as !!float"),
        ("cpu", "!!python/object/apply:os.getcwd []", "line 7: YAML tags"),
        ("cpu", "&loop [*loop]", "line 7: the alias *loop"),
        ("cpu", "*.py", "line 7: not valid YAML (found undefined alias '.py'). Write the value"),
        ("  anneal: true", "  <<: {}\n  <<: {}", "line 7: the key '<<' is repeated"),
        ("  anneal: true", "  [a]: true", "line 6: a key must be a plain word"),
        ("learning:", "---\nlearning:", "line 5: a second document"),
    ],
)
def test_a_mistake_gets_its_line_and_its_cause(clean, typed, message):
    with pytest.raises(YamlError) as refused:
        config_of(CLEAN.replace(clean, typed))

    assert str(refused.value).startswith("my.yaml") and message in str(refused.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#" * 1_000_001, "1 MB"),
        ("a: " + "[" * 100_000, "nesting is too deep"),
        ("- " * 100_000 + "x", "nesting is too deep"),
        (ALIAS_BOMB, "aliases expand"),
        ("total_steps: 0x" + "f" * 50_000, "must be a whole number"),
        ("- 1\n" * 100_000, "5,000 values"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
    ],
    ids=range(7),
)
def test_files_past_the_limits_are_refused(content, message):
    with pytest.raises(YamlError, match=message):
        config_of(content)


def test_an_overridden_value_is_blamed_on_its_own_source():
    document = parse_yaml(CLEAN.replace("0.0003", "0").replace("2000000", "0"), "my.yaml")

    with pytest.raises(YamlError) as refused:
        validate(Config, replace(document, overrides={("learning", "rate"): "--set"}))

    assert [line.split(":")[0] for line in str(refused.value).splitlines()] == [
        "my.yaml, line 2",
        "--set",
    ]


PIECES = [
    *"\n\n  \t:-[]{},&*!|>'\"#%?\\1e.a\x00é",
    ": ",
    "- ",
    "---",
    "<<",
    "rules",
    "learning",
    "hands",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_nothing_but_our_own_error_comes_out(text):
    with suppress(YamlError):
        assert isinstance(validate(Config, parse_yaml(text, "fuzz")), Config)


def test_every_house_rule_can_be_written_and_read_back():
    rules = Rules(True, True, True, True, True, "loner", 4, 7, 8)
    small = Rules(players=2, ranks="9JQKA", tricks=3)
    assert len(rules.changes() | small.changes()) == len(fields(Rules))

    dumped = Config(rules=[rules, small, "standard"]).model_dump(mode="json")

    assert dumped["rules"] == [rules.changes(), small.changes(), "standard"]
    assert Config.model_validate(dumped).rules == [rules, small, Rules.preset("standard")]


@pytest.mark.parametrize(
    "text",
    [
        "going_alone: yes\nstick_the_dealer: On\nhands: none\n",
        "preset: standard\nstick_the_dealer: true\nloner_lead: Dealer\n",
        "rules:\n  preset: tournament\n",
        "Tournament",
        CLEAN,
    ],
)
def test_a_rules_file_holds_house_rules_alone_or_under_a_key(text):
    Path("house.yaml").write_text(text, "utf-8")

    assert load_rules("house.yaml") == load_rules(Path("house.yaml")) == load_rules(" Tournament")
    assert load_rules("house.yaml") == Rules.preset("tournament")


def test_a_house_rule_beside_the_rules_key_is_not_ignored():
    Path("house.yaml").write_text("rules: standard\nhands: 8\n")

    with pytest.raises(EuchreError, match=r"line 2: unknown key 'hands'\. It belongs under"):
        load_rules("house.yaml")


def test_an_empty_rules_file_is_not_taken_for_basic():
    Path("house.yaml").write_text("# going_alone: true\n")

    with pytest.raises(EuchreError, match="is empty"):
        load_rules("house.yaml")


def test_reading_rules_imports_neither_numba_nor_torch():
    check = (
        "import sys, euchre_agents.rules_file; sys.exit(bool({'numba', 'torch'} & {*sys.modules}))"
    )

    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
