"""Draw the animation in the README: one hand between four `club` bots, with the cards open."""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image

from euchre_agents import load_bot
from euchre_env import Game, render_image

DEFAULT_PATH = Path(__file__).resolve().parent.parent / "docs" / "images" / "hand.gif"


def animate(path: Path, seed: int = 4) -> None:
    game, bot = Game.from_deal(score=(6, 7), rules="tournament", seed=seed), load_bot("club")
    frames, milliseconds = [], []
    while not game.history:
        frames.append(render_image(game))
        milliseconds.append(700 if game.trick else 1300)
        game.apply(bot.act(game.view(game.to_act)))
    frames.append(render_image(game.history[0]))
    milliseconds.append(3000)

    # With one palette and no dithering, each frame stores only what has changed.
    sample = Image.fromarray(np.vstack([*frames[::6], frames[-1]]))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, default=DEFAULT_PATH)
    parser.add_argument("--seed", type=int, default=4)
    arguments = parser.parse_args()
    animate(arguments.path, arguments.seed)
    print(f"Wrote {arguments.path}")
