"""What a detailed policy is told, in positions where the plain inputs cannot tell."""

from euchre_agents.network.inputs import BRIEF, DETAILED, NUM_INPUTS
from euchre_env import parse_action
from playing import deal, play

CALLED = "pass,pass,pass,pass,call h"


def code_of(game, encoder=DETAILED):
    return encoder.encode(game.view(game.to_act).record.copy())[0]


def manners(game):
    """The inputs that say how the cards were played, which `brief` leaves out."""
    full, brief = (
        {number for number in code["inputs"][: code["size"]].tolist() if number >= NUM_INPUTS}
        for code in (code_of(game), code_of(game, BRIEF))
    )
    return full - brief


def traits(game, card):
    code = code_of(game)
    return code["traits"][list(code["actions"]).index(parse_action(card))]


def test_a_card_thrown_under_the_partner_differs_from_one_thrown_under_an_opponent():
    def of_the_throw(second):
        hands = "Ks Qs Ah Kh Qh", "As 9s Ac Kc Qc", "9d Td Qd Kd 9h"
        thrown, trumped = (
            manners(play(deal(*hands, upcard="9c"), f"{CALLED},Ks,{second},{third}"))
            for third in ("9d", "9h")
        )
        return thrown - trumped

    under_partner, under_opponent = of_the_throw("9s"), of_the_throw("As")

    assert under_partner and under_opponent and not under_partner & under_opponent


def test_like_cards_of_different_side_suits_share_their_traits():
    game = play(deal("Ac As 9s Jh Jd", upcard="9d"), CALLED)
    twin = play(deal("As Ac 9c Jh Jd", upcard="9d"), CALLED)
    singletons = play(deal("Ac As Ah Jh Jd", upcard="9d"), CALLED)

    assert (traits(game, "Ac") == traits(twin, "As")).all()
    assert (traits(singletons, "Ac") == traits(singletons, "As")).all()
    assert (traits(game, "Ac") != traits(game, "As")).any()


def test_losing_winning_and_winning_cheapest_are_told_apart():
    game = play(deal("Ts Jh Jd Ah Kh", "9s Qs As Ac Kc", upcard="9d"), f"{CALLED},Ts")

    effects = {traits(game, card)[2] for card in ("9s", "As", "Qs")}

    assert len(effects) == 3


def test_a_lone_call_has_the_traits_of_the_call_and_more():
    game = deal("Jh Jd Ah Ac 9s", upcard="9h", going_alone=True)

    call, alone = set(traits(game, "call h")), set(traits(game, "call h alone"))

    assert set(traits(game, "pass")) < call < alone
