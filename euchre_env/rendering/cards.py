"""Pictures of cards and suits. They are drawn from shapes, so no system font is needed."""

import math
from functools import cache
from typing import Any, TypeAlias

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from euchre_env.engine.cards import CLUBS, DIAMONDS, HEARTS, JACK, KING, QUEEN

Colour: TypeAlias = tuple[int, ...]

WIDTH, HEIGHT = 64, 90
PAPER, GOLD = (253, 251, 245), (240, 196, 84)
_BLACK, _RED, _BLUE = (30, 34, 44), (200, 34, 46), (44, 72, 132)
_FINE = 4  # Pillow's shapes have hard edges, so they are drawn this much larger and then reduced
_MARGIN = 5  # room for the shadow and the glow


@cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


def suit_colour(suit: int) -> Colour:
    return _RED if suit in (DIAMONDS, HEARTS) else _BLACK


@cache
def suit_picture(suit: int, size: int) -> Image.Image:
    picture = Image.new("RGBA", (size * _FINE, size * _FINE))
    _draw_suit(ImageDraw.Draw(picture), suit, size * _FINE / 2, size * _FINE / 2, size * _FINE)
    return picture.reduce(_FINE)


@cache
def plate(width: int, height: int, radius: int, fill: Colour) -> Image.Image:
    """A rounded rectangle with smooth corners."""
    picture = Image.new("RGBA", (width * _FINE, height * _FINE))
    box = (0, 0, width * _FINE - 1, height * _FINE - 1)
    ImageDraw.Draw(picture).rounded_rectangle(box, radius * _FINE, fill)
    return picture.reduce(_FINE)


@cache
def card_picture(
    card: int | None, scale: float = 1, glow: bool = False, dim: bool = False
) -> Image.Image:
    """The face of `card`, or a card's back for None, with a shadow or a glow around it."""
    face = _back() if card is None else _face(card)
    if dim:
        shade = Image.new("RGBA", face.size, (20, 60, 44, 0))
        shade.putalpha(face.getchannel("A").point(lambda alpha: alpha * 0.35))
        face = Image.alpha_composite(face, shade)
    width, height = round(WIDTH * scale), round(HEIGHT * scale)
    picture = Image.new("RGBA", (width + 2 * _MARGIN, height + 2 * _MARGIN))
    if glow:
        picture.alpha_composite(plate(width + 8, height + 8, 9, GOLD), (_MARGIN - 4, _MARGIN - 4))
    else:
        picture.alpha_composite(plate(width, height, 6, (0, 0, 0, 110)), (_MARGIN, _MARGIN + 1))
        picture = picture.filter(ImageFilter.GaussianBlur(1.5))
    reduced = face.resize((width, height), Image.Resampling.LANCZOS)
    picture.alpha_composite(reduced, (_MARGIN, _MARGIN))
    return picture


def _blank() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGBA", (WIDTH * _FINE, HEIGHT * _FINE))
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle(_inset(0), 6 * _FINE, PAPER, (170, 170, 165), _FINE // 2)
    return picture, draw


def _inset(by: int) -> tuple[int, int, int, int]:
    return by * _FINE, by * _FINE, (WIDTH - by) * _FINE - 1, (HEIGHT - by) * _FINE - 1


def _back() -> Image.Image:
    picture, draw = _blank()
    draw.rounded_rectangle(_inset(4), 3 * _FINE, _BLUE)
    for row in range(9):
        for column in range(row % 2, 7, 2):
            x, y = (WIDTH / 2 + 7 * (column - 3)) * _FINE, (HEIGHT / 2 + 8 * (row - 4)) * _FINE
            draw.regular_polygon((x, y, 4 * _FINE), 4, 45, (104, 134, 194))
    return picture


def _face(card: int) -> Image.Image:
    picture, draw = _blank()
    suit, rank = divmod(card, 6)
    ink, name = suit_colour(suit), ("9", "10", "J", "Q", "K", "A")[rank]
    draw.text(
        (14 * _FINE, 15 * _FINE),
        name,
        ink,
        font((19 if name == "10" else 22) * _FINE),
        "mm",
        stroke_width=2,
    )
    _draw_suit(draw, suit, 14 * _FINE, 35 * _FINE, 15 * _FINE)
    _draw_suit(draw, suit, 40 * _FINE, 65 * _FINE, 34 * _FINE)
    if rank in (JACK, QUEEN, KING):
        _draw_crown(draw, points=rank + 1)
    return picture


def _draw_crown(draw: ImageDraw.ImageDraw, points: int) -> None:
    top = [
        (30 + 10 * step / (points - 1), 39 if step % 2 else 32) for step in range(2 * points - 1)
    ]
    draw.polygon([(x * _FINE, y * _FINE) for x, y in [*top, (48, 44), (32, 44)]], (222, 170, 50))


def _draw_suit(draw: ImageDraw.ImageDraw, suit: int, x: float, y: float, size: float) -> None:
    """Draw a pip that fills the square of side `size` around (x, y)."""
    for outline in _outlines(suit):
        points = [(x + across * size / 2, y + down * size / 2) for across, down in outline]
        draw.polygon(points, suit_colour(suit))


def _outlines(suit: int) -> list[list[tuple[float, float]]]:
    """The polygons of a pip, within -1 to 1 each way."""
    turn = [(math.sin(step * math.tau / 96), math.cos(step * math.tau / 96)) for step in range(96)]
    if suit == DIAMONDS:
        return [[(0.8 * _pinched(sin), _pinched(cos)) for sin, cos in turn]]
    if suit == HEARTS:
        return _heart(turn)
    stem = [(0, -0.1), (0.09, 0.5), (0.2, 0.8), (0.38, 0.98)]
    stem += [(-across, down) for across, down in reversed(stem)]
    if suit == CLUBS:
        leaves = ((0, -0.54, 0.44), (-0.52, 0.2, 0.44), (0.52, 0.2, 0.44), (0, 0, 0.24))
        return [stem, *([(x + r * sin, y + r * cos) for sin, cos in turn] for x, y, r in leaves)]
    return [stem, *([(0.92 * x, -0.86 * y - 0.15) for x, y in part] for part in _heart(turn))]


def _pinched(value: float) -> float:
    return math.copysign(abs(value) ** 2.25, value)


def _heart(turn: list[tuple[float, float]]) -> list[list[tuple[float, float]]]:
    lobes = [[(x + 0.49 * sin, -0.43 + 0.49 * cos) for sin, cos in turn] for x in (-0.47, 0.47)]
    return [*lobes, [(-0.855, -0.125), (0, -0.45), (0.855, -0.125), (0, 0.96)]]
