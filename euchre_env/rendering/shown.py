"""Positions that can be printed, and that a notebook draws."""

from euchre_env.position import Position
from euchre_env.rendering.text import render_text


class ShownPosition(Position):
    def __str__(self) -> str:
        return render_text(self)

    def _repr_png_(self) -> bytes | None:
        from PIL import Image  # slow to load

        from euchre_env.rendering.image import render_image

        return Image.fromarray(render_image(self))._repr_png_()
