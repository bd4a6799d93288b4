"""A table as a picture: the felt on the left, and the facts of the game on the right."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from euchre_env.notation import SUIT_NAMES
from euchre_env.position import Position
from euchre_env.rendering.cards import GOLD, PAPER, Colour, card_picture, font, plate, suit_picture
from euchre_env.rendering.text import (
    bids_of,
    checked_position,
    game_length,
    held_cards,
    side_name,
    status,
    upcard_fate,
)

_WIDTH, _HEIGHT = 880, 560
_FELT_WIDTH = 688
_MIDDLE = _FELT_WIDTH // 2, 270
_PANEL = (_FELT_WIDTH + _WIDTH) // 2 - 4
_ROOM, _SLATE, _GREY = (22, 27, 34), (35, 42, 52), (158, 170, 184)
_TEAM_COLOURS = (110, 184, 255), (255, 156, 102)
# By place at the table: bottom, left, top, right.
_HANDS = (_MIDDLE[0], 448), (124, 256), (_MIDDLE[0], 104), (_FELT_WIDTH - 124, 256)
_NAMES = (_MIDDLE[0], 516), (124, 324), (_MIDDLE[0], 38), (_FELT_WIDTH - 124, 324)
_BIDS = (_MIDDLE[0] + 138, 516), (124, 354), (_MIDDLE[0] + 138, 38), (_FELT_WIDTH - 124, 354)
_PLAYED = (0, 54), (-72, 4), (0, -46), (72, 4)


def render_image(position: Position) -> NDArray[np.uint8]:
    """An RGB array of a `Game` with open hands, or of a `View` with its seat at the bottom."""
    position = checked_position(position)
    bottom, players = max(position.record["viewer"].item(), 0), position.rules.players
    # Two players face each other.
    places = {(bottom + step) % players: step * 4 // players for step in range(players)}
    canvas = _Canvas()
    for seat, place in places.items():
        _draw_seat(canvas, position, seat, place)
    _draw_middle(canvas, position, places)
    _draw_score(canvas, position)
    _draw_contract(canvas, position)
    _draw_last_trick(canvas, position)
    return np.array(canvas.picture)


class _Canvas:
    """A picture of the empty table, on which everything is placed by its centre."""

    def __init__(self) -> None:
        self.picture = _background().copy()
        self._draw = ImageDraw.Draw(self.picture)

    def put(self, sprite: Image.Image, x: float, y: float) -> None:
        self.picture.paste(sprite, (int(x - sprite.width / 2), int(y - sprite.height / 2)), sprite)

    def write(self, text: str, x: float, y: float, size: int, colour: Colour = PAPER) -> None:
        self._draw.text((x, y), text, colour, font(size), "mm")

    def label(self, text: str, x: float, y: float, ink: Colour, fill: Colour) -> None:
        self.put(plate(int(font(14).getlength(text)) + 22, 24, 12, fill), x, y)
        self.write(text, x, y, 14, ink)


@cache
def _background() -> Image.Image:
    picture = Image.new("RGB", (_WIDTH, _HEIGHT), _ROOM)
    rim = plate(_FELT_WIDTH - 12, _HEIGHT - 12, 46, (92, 62, 40))
    picture.paste(rim, (6, 6), rim)
    # Flat colours, because a gradient turns into bands in an animation.
    felt = plate(_FELT_WIDTH - 28, _HEIGHT - 28, 38, (24, 100, 69))
    picture.paste(felt, (14, 14), felt)
    mat = plate(236, 220, 40, (29, 113, 78))
    picture.paste(mat, (_MIDDLE[0] - 118, _MIDDLE[1] - 106), mat)
    for top, height in ((8, 168), (184, 118), (310, 122), (440, 112)):
        box = plate(180, height, 12, _SLATE)
        picture.paste(box, (_PANEL - 90, top), box)
    return picture


def _draw_seat(canvas: _Canvas, position: Position, seat: int, place: int) -> None:
    cards = held_cards(position, seat)
    gap = 28 if place % 2 else 46
    for index, card in enumerate(cards):
        x = _HANDS[place][0] + gap * (index - (len(cards) - 1) / 2)
        canvas.put(card_picture(card, dim=seat == position.sitting_out), x, _HANDS[place][1])
    x, y = _NAMES[place]
    if seat == position.to_act:
        canvas.put(plate(102, 32, 16, GOLD), x, y)
    canvas.put(plate(96, 26, 13, _ROOM), x, y)
    canvas.write(f"Player {seat}", x, y, 16, _TEAM_COLOURS[seat % 2])
    if seat == position.dealer:
        canvas.put(plate(24, 24, 12, PAPER), x - 68, y)
        canvas.write("D", x - 68, y, 15, _ROOM)
    words = bids_of(position, seat) + ["sits out"] * (seat == position.sitting_out)
    if words:
        text = ", ".join(words)
        x, y = _BIDS[place]
        if place % 2 == 0:  # beside the name, so aligned by its left end
            x += int(font(14).getlength(text)) // 2 - 68
        made = seat == position.maker
        canvas.label(text, x, y, _ROOM if made else PAPER, GOLD if made else (0, 0, 0, 80))


def _draw_middle(canvas: _Canvas, position: Position, places: dict[int, int]) -> None:
    x, y = _MIDDLE
    if position.phase in ("round_1", "round_2"):
        for depth in (2, 1):
            canvas.put(card_picture(None), x - 4 * depth, y - 3 * depth)
        canvas.put(card_picture(position.upcard if position.phase == "round_1" else None), x, y)
    # A finished trick stays on the table until the next lead.
    trick = position.trick or (position.tricks[-1] if position.tricks else ())
    winner = position.trick_winners[-1] if trick and not position.trick else None
    for seat, card in trick:
        across, down = _PLAYED[places[seat]]
        lost = winner is not None and seat != winner
        canvas.put(card_picture(card, glow=seat == winner, dim=lost), x + across, y + down)
    if position.to_act is None:
        canvas.label(status(position), x, 440, _ROOM, GOLD)
    else:
        canvas.write(status(position), 104, 516, 15)


def _draw_score(canvas: _Canvas, position: Position) -> None:
    canvas.write(game_length(position), _PANEL, 28, 13, _GREY)
    for team, colour in enumerate(_TEAM_COLOURS):
        x = _PANEL + 86 * team - 43
        canvas.write(side_name(position, team), x, 56, 15, colour)
        canvas.write(str(position.score[team]), x, 92, 38 if max(position.score) < 100 else 28)
        for trick in range(position.rules.tricks):
            fill = colour if trick < position.tricks_won[team] else (62, 72, 86)
            canvas.put(plate(10, 15, 2, fill), x + 13 * (trick - position.rules.tricks // 2), 134)
    canvas.write("tricks", _PANEL, 159, 13, _GREY)


def _draw_contract(canvas: _Canvas, position: Position) -> None:
    canvas.write("Trump", _PANEL, 202, 13, _GREY)
    if position.trump is None or position.maker is None:
        canvas.write("not called", _PANEL, 246, 18, _GREY)
    else:
        canvas.put(plate(44, 44, 22, PAPER), _PANEL - 50, 240)
        canvas.put(suit_picture(position.trump, 28), _PANEL - 50, 240)
        canvas.write(SUIT_NAMES[position.trump].capitalize(), _PANEL + 28, 240, 20)
        maker = f"by Player {position.maker}" + ", alone" * position.alone
        canvas.write(maker, _PANEL, 281, 15, _TEAM_COLOURS[position.maker % 2])
    canvas.write(f"Upcard, {upcard_fate(position)}", _PANEL, 328, 13, _GREY)
    canvas.put(card_picture(position.upcard, 0.8), _PANEL, 382)


def _draw_last_trick(canvas: _Canvas, position: Position) -> None:
    canvas.write("Last trick", _PANEL, 458, 13, _GREY)
    if not position.tricks:
        return
    trick, winner = position.tricks[-1], position.trick_winners[-1]
    for index, (seat, card) in enumerate(trick):
        x = _PANEL + 42 * (index - (len(trick) - 1) / 2)
        canvas.put(card_picture(card, 0.55, glow=seat == winner), x, 500)
        canvas.write(str(seat), x, 539, 13, _TEAM_COLOURS[seat % 2])
