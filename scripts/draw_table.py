"""Draw docs/images/table.png: the browser table with a hint open, from the packaged champion.

It needs the `dev` extra, and chromium on the PATH.
"""

import argparse
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from euchre_agents.table.hints import hint
from euchre_agents.table.lobby import Lobby
from euchre_agents.table.seating import Bench, Setup
from euchre_agents.table.server import address, create_server, listen
from euchre_agents.table.session import Session
from euchre_env import Rules

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "table.png"
SETUP = Setup(Rules.preset("standard"), ("champion",) * 4, "champion")


def is_worth_showing(session: Session) -> bool:
    """An early trick of the third hand, where the choice among three cards matters."""
    view = session.view
    cards = len(view.legal_actions())
    if session.hand_number != 3 or len(view.tricks) > 1 or len(view.trick) < 2 or cards != 3:
        return False
    advice = hint(session, view)
    best, *_, worst = advice["moves"]
    return not advice["doubt"] and best["points"] - worst["points"] > 0.4


def find_position(lobby: Lobby) -> Session:
    """Let the champion play South too, in one game after another."""
    while True:
        session = lobby.deal(SETUP)
        while session.hand_number <= 3 and session.stage != "over":
            if session.stage != "move":
                session.advance()
            elif is_worth_showing(session):
                return session
            else:
                session.play(lobby.bench["champion"].act(session.view))


@contextmanager
def serving(lobby: Lobby) -> Iterator[str]:
    with listen(0) as listener:
        server, url = create_server(lobby), address(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def main(out: Path, seed: int) -> None:
    lobby = Lobby(Bench(["champion"]), SETUP, seed)
    game = lobby.add(find_position(lobby))
    with serving(lobby) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 840}, reduced_motion="reduce")
        page.goto(f"{url}#{game}")
        page.get_by_role("button", name="Hint").click()
        page.wait_for_selector("#hint table")
        page.screenshot(path=out)
    print(f"Wrote {out}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PICTURE)
    parser.add_argument("--seed", type=int, default=0, help="the first game to look in")
    main(**vars(parser.parse_args()))
