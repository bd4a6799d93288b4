"""Tables as text and as pictures."""

import io
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from PIL import Image

from euchre_env import EuchreError, euchre_v0, render_image, render_text
from playing import deal, play, positions

HANDS = ("Jd Ah 9c Ks Qs", "Tc Jc Qc Kc Ac", "9d Td Qd Kd Ad", "9s Ts Js As Th")
MOVES = "call h alone, 9s, 9c, Ac, Th, As"


def example(hands=HANDS, moves=MOVES, **changes):
    return play(
        deal(*hands, **{"upcard": "9h", "score": (3, 7), "going_alone": True} | changes), moves
    )


def test_games_and_views_print_as_text_and_show_in_a_notebook_as_pictures():
    game = example()

    for position in (game, game.view(1)):
        assert str(position) == render_text(position)
        picture = Image.open(io.BytesIO(position._repr_png_()))
        assert picture.format == "PNG" and (np.asarray(picture) == render_image(position)).all()


def test_a_seats_view_as_text():
    assert render_text(example().view(0)).splitlines() == [
        "Hand 1, game to 10. Score 3-7, tricks 0-1.",
        "Upcard 9h, picked up. Trump: hearts, made by player 0, alone.",
        "> player_0  Jd Ah Ks Qs        hearts alone",
        "  player_1  ## ## ## ##",
        "  player_2  ## ## ## ## ##     sits out",
        "  player_3  ## ## ##           dealer",
        "Trick 1: 0:9c 1:Ac 3:Th, won by 3",
        "Trick 2: 3:As",
        "Player 0 to play.",
    ]


def test_every_position_of_a_game_can_be_shown():
    for number, game in enumerate(positions({"going_alone": True, "hands": 3}, seed=1)):
        assert render_text(game).isascii()
        if number % 5 == 0 or game.is_over:
            assert render_image(game).shape == (560, 880, 3)
    assert "Thrown in" in render_text(game.history[0])
    assert "scores" in render_text(game.history[1])
    assert " wins, " in render_text(game)


def test_a_seats_picture_shows_no_hidden_card_and_the_open_one_does():
    swapped = (HANDS[0], HANDS[2], HANDS[1], HANDS[3])
    one, other = example(moves="call h, 9s"), example(swapped, moves="call h, Ts")

    assert (render_image(one.view(0)) == render_image(other.view(0))).all()
    assert (render_image(one) != render_image(other)).any()


def test_the_picture_shows_score_bids_maker_trump_and_trick():
    second_round = "pass, " * 4
    games = [
        example(),
        example(score=(3, 8)),
        example(moves=MOVES.replace("As", "Js")),
        example(moves="pass"),
        example(moves="pass, pass"),
        example(moves=second_round + "call c"),
        example(moves=second_round + "call d"),
        example(moves=second_round + "pass, call d"),
    ]

    assert len({render_image(game.view(2)).tobytes() for game in games}) == len(games)


def test_the_environments_render_open_hands_or_one_seat():
    for seat in (None, 2):
        env = euchre_v0.env(render_mode="ansi", render_seat=seat)
        env.reset(seed=0)
        assert env.render().count("##") == (0 if seat is None else 15)
    vector = gymnasium.make_vec("euchre_env/Euchre-v0", 2, render_mode="ansi")
    single = gymnasium.make("euchre_env/Euchre-v0", render_mode="ansi")
    vector.reset(seed=0)
    single.reset(seed=1)
    assert vector.render()[1] == single.render() and "##" in single.render()


def test_human_mode_prints_each_move_and_the_end_of_each_hand(capsys):
    env = euchre_v0.env(render_mode="human")
    env.reset(seed=0)

    for _ in range(8):
        env.step("pass")

    printed = capsys.readouterr().out
    assert printed.count("to bid.") == 9 and printed.count("Thrown in.") == 1


def test_rendering_the_wrong_thing_says_what_to_do():
    with pytest.warns(UserWarning, match="render_mode"):
        assert euchre_v0.raw_env().render() is None
    with pytest.raises(EuchreError, match="Give a Game"):
        render_image(euchre_v0.raw_env())


def test_gymnasiums_video_recorder(tmp_path, monkeypatch):
    # moviepy pins an old Pillow, so `make test` keeps it in a folder of its own.
    monkeypatch.setattr(sys, "path", [*sys.path, f"{sys.prefix}/pinned"])
    moviepy = pytest.importorskip("moviepy")
    env = gymnasium.make("euchre_env/Euchre-v0", render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))

    env.reset(seed=0)
    first = env.unwrapped.render()
    for _ in range(3):
        env.step(env.unwrapped.action_masks().argmax())
    env.close()

    with moviepy.VideoFileClip(next((tmp_path / "videos").glob("*.mp4"))) as video:
        assert video.n_frames == 4
        assert np.abs(video.get_frame(0).astype(int) - first).mean() < 5


def test_the_animation_script(root, tmp_path):
    script = runpy.run_path(str(root / "scripts" / "animate_hand.py"))

    script["animate"](tmp_path / "hand.gif")

    with Image.open(tmp_path / "hand.gif") as animation:
        assert animation.n_frames > 20
    assert (tmp_path / "hand.gif").stat().st_size < 400_000
