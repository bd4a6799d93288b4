import json
import random
import re

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egn_samples import HANDS, record
from euchre_env.records import RecordError, egn_text, from_egn, read_egn
from euchre_env.records.decoding import MAX_BYTES

CLEAN = egn_text(record(hands=HANDS, discard="9c"))


def test_all_real_deals_agree_with_an_independent_replay(shared):
    expected = json.loads((shared / "egn" / "expected.json").read_text("utf-8"))
    schema = json.loads((shared / "egn" / "egn-schema-v1.json").read_text("utf-8"))
    for name, deals in expected.items():
        game = read_egn(shared / "egn" / "games" / name)

        found = [(deal.status, deal.points and list(deal.points)) for deal in game.deals]

        assert found == [(deal["status"], deal["points"]) for deal in deals], name
        jsonschema.Draft7Validator(schema).validate(game.document)
    assert sum(map(len, expected.values())) == 208


def recased(change):
    return re.sub(r'"([9TJQKA][cdhs]|Pass|Order)"', lambda word: f'"{change(word[1])}"', CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r") + "\x1a",
        recased(str.upper),
        recased(str.lower),
        recased(lambda word: f" {word.replace('T', '10').replace('9', 'N')} "),
    ],
    ids=range(10),
)
def test_a_file_saved_another_way_reads_the_same(content):
    assert from_egn(content).document == json.loads(CLEAN)


def test_version_1_0_is_upgraded_at_every_depth():
    new = record(hands=HANDS, callAnnotations={"1": ["[!] kitty"]})
    line = {"phaseNumber": 1, "type": "TRICK_PLAY", "tricks": [], "playAnnotations": {"0": ["a"]}}
    new["deals"][0]["alternativeLines"] = [{"branchIndex": 2, "phases": [line]}]
    old = json.dumps(new | {"version": "1.0.0", "timings": [1]})
    for key, old_key in {
        '"playerCards"': '"kitty": ["", "", ""], "player_cards"',
        '"callAnnotations"': '"calls_annotations"',
        '"playAnnotations"': '"initialLead": 1, "tricks_annotations"',
    }.items():
        old = old.replace(key, old_key)

    assert from_egn(old).document == new


@pytest.mark.parametrize(
    ("document", "name"),
    [
        *(
            (record(ruleset={option: True}), option)
            for option in [
                "joker",
                "defend_alone",
                "farmers",
                "go_under",
                "partners_best",
                "fast_break",
            ]
        ),
        (record(ruleset={"allow_no_trump": True}), "no-trump"),
        (record(ruleset={"four_trick_tokens": True}), "tokens"),
        (record(ruleset={"min_rank": 7}), "min_rank"),
        (record(ruleset={"num_players": 6}), "num_players"),
        (record(ruleset={"loner_march_score": 5}), "loner_march_score"),
        (record(ruleset={"loner_euchred_score": 3}), "loner_euchred_score"),
        (record(ruleset={"winning_score": 10, "num_deals": 8}), "both"),
        (record(ruleset={"winning_score": 0}), "no end"),
        (record("Pass Pass Pass Pass n"), "no-trump"),
        (record(aloneDefender=1), "defending alone"),
        (record(cardExchanges=[{"receiver": 2, "cards": ["9c"]}]), "exchanging"),
        (record(discard="B"), "joker"),
        (record(discard="7c"), "sevens"),
        (record(discard="At"), "abstract"),
        (record(hands=[*HANDS, "9d"]), "more than four"),
        (record() | {"deals": ["AAEC-w=="]}, "base64"),
        (record() | {"deals": record()["deals"] * 101}, "at most 100"),
        (record() | {"version": "2.0"}, "version '2.0'"),
        ({"games": []}, r"\.emn"),
        (b"\x08\x01\x12\x05North\x1a\x00\x9c", r"\.egnb"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_variants_and_packed_forms_are_refused_by_name(document, name):
    with pytest.raises(RecordError, match=name):
        from_egn(document)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"9s", "Ts"', '"9s", "Zs"', r"deals\[0\].phases\[1\].tricks\[0\]\[2\]: Cannot read 'zs'"),
        ('"upCard"', '"upcard"', r"initialState: unknown key 'upcard'. Did you mean 'upCard'"),
        ('"dealer": 0,', "", r"initialState.dealer is missing"),
        ('"dealer": 0,', '"dealer": 0', r"line 14, column 9: expecting ','"),
        ('"dealer": 0,', '"dealer": 0, "dealer": 1,', "'dealer' is twice"),
        ('"dealer": 0', '"dealer": ' + "9" * 5000, r"initialState.dealer"),
        ('"Order"', '"Maybe"', r"calls\[1\]: cannot read 'Maybe' as a call"),
        ("TRICK_PLAY", "EUCHRE_BIDDING", "needs 'calls'"),
    ],
    ids=range(8),
)
def test_a_malformed_file_gets_its_position_and_cause(tmp_path, old, new, message):
    path = tmp_path / "club-night.egn"
    path.write_text(CLEAN.replace(old, new), "utf-8")

    with pytest.raises(RecordError, match=f"club-night.egn: .*{message}"):
        read_egn(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_cut_anywhere_says_where_it_ends(encoding):
    content = CLEAN.rstrip().encode(encoding)
    for size in range(4, len(content)):
        splits_a_character = encoding == "utf-16" and size % 2
        message = "cut short" if splits_a_character else r"line \d+, column \d+: the file ends"
        with pytest.raises(RecordError, match=message):
            from_egn(content[:size])


def test_size_and_nesting_are_limited(tmp_path):
    with pytest.raises(RecordError, match="larger than 4 MB"):
        from_egn(b" " * (MAX_BYTES + 1))
    with pytest.raises(RecordError, match="brackets nest too deep"):
        from_egn("[" * 1_000_000)
    for version, message in (("1.0", "nest more than 32"), ("1.4", "title: input should be")):
        deep = record() | {"version": version}
        deep["metadata"]["title"] = json.loads("[" * 500 + "]" * 500)
        with pytest.raises(RecordError, match=message):
            from_egn(json.dumps(deep))
    brackets = record(callAnnotations={"0": ['\\"' + "[" * 500]})
    assert from_egn(json.dumps(brackets)).deals[0].status == "ok"
    for path in (tmp_path, tmp_path / "absent.egn"):
        with pytest.raises(RecordError, match="cannot read it"):
            read_egn(path)


def read_or_refuse(content):
    try:
        return from_egn(content).deals
    except RecordError:
        return None


@settings(max_examples=150)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=6))
def test_damaged_bytes_raise_only_our_error(start, length, junk):
    content = CLEAN.encode()
    read_or_refuse(content[:start] + junk + content[start + length :])
    read_or_refuse(junk)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_damaged_values_raise_only_our_error():
    words = [
        "Jh",
        "Jd",
        "9h",
        "As",
        "9c",
        "Td",
        "Xx",
        "Pass",
        "Order",
        "h",
        "s",
        "x",
        "1.0",
        "TRICK_PLAY",
        "�",
    ]
    junk = [*words * 3, None, True, -1, 0, 3, 7, 10**17, 1e400, "", [], [[]], {}, {"0": ["a"]}]
    lots, outcomes = random.Random(0), set()
    for _ in range(2500):
        document = record(hands=lots.choice([HANDS, None]), isAlone=False, discard="9c")
        for _ in range(lots.randint(1, 2)):
            parent, key = lots.choice(list(places(document)))
            if lots.random() < 0.3:
                del parent[key]
            else:
                parent[key] = json.loads(json.dumps(lots.choice(junk)))
        deals = read_or_refuse(json.dumps(document))
        outcomes.add(deals[0].status if deals else None)
    assert outcomes == {None, "ok", "illegal", "unfinished"}
