"""Pictures of cards and suits. Their fonts come with Pillow and matplotlib, not the system."""

from functools import cache
from typing import Any, TypeAlias

import matplotlib
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from euchre_env.engine.cards import JACK, KING, QUEEN
from euchre_env.notation import SUIT_SYMBOLS

Colour: TypeAlias = tuple[int, ...]

WIDTH, HEIGHT = 64, 90
PAPER, GOLD = (253, 251, 245), (240, 196, 84)
_BLACK, _RED, _BLUE = (30, 34, 44), (200, 34, 46), (44, 72, 132)
_INKS = _BLACK, _RED, _RED, _BLACK  # by suit
_SYMBOL_FONT = f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf"
_FINE = 4  # Pillow's shapes have hard edges, so they are drawn this much larger and then reduced
_MARGIN = 5  # room for the shadow and the glow


@cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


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
    ink, name = _INKS[suit], ("9", "10", "J", "Q", "K", "A")[rank]
    letters = font((19 if name == "10" else 22) * _FINE)
    draw.text((14 * _FINE, 15 * _FINE), name, ink, letters, "mm", stroke_width=2)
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
    """Draw a pip about `size` high, centred on (x, y)."""
    symbols = ImageFont.truetype(_SYMBOL_FONT, 1.35 * size)
    draw.text((x, y + size / 2), SUIT_SYMBOLS[suit], _INKS[suit], symbols, "ms")
