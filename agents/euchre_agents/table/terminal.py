"""A game at the prompt."""

import os
import re
from contextlib import suppress
from pathlib import Path

from euchre_agents.support.outputs import Outputs, printable, write
from euchre_agents.table.console import Screen
from euchre_agents.table.players import BotFailure
from euchre_agents.table.session import Session
from euchre_env.errors import EuchreError, IllegalActionError, UnreadableActionError
from euchre_env.files import as_text
from euchre_env.notation import SUIT_LETTERS, parse_action

HELP = """\
  1, 2, ...      the move with that number
  Jh, 10c        play or discard that card
  pass, p        pass
  order, o       order it up, or pick it up; "order alone" goes alone
  hearts, h      name that suit; "hearts alone" goes alone
  hint, ?        what the coach thinks of each move
  review         the same for each choice in the last finished hand
  last           the last trick
  table          the position again
  save [FILE]    write the finished hands as EGN
  auto           when watching: play on to the end of the hand
  quit           leave"""

_ORDER = re.compile(r"(?:o|order|pick)(?: ?it)?(?: ?up)?( alone)?|(alone)")


def play_in_terminal(session: Session) -> None:
    """Play until the game ends, the input ends or the person leaves."""
    prompt = _Prompt(session)
    try:
        prompt.run()
    except (EOFError, KeyboardInterrupt):
        print("\nGoodbye.")
    except BotFailure as failure:  # the game cannot go on, so its cards are no secret
        if session.hands_finished:
            prompt.screen.say(str(failure))
            with suppress(EOFError, KeyboardInterrupt):
                prompt.offer_to_save()
        raise EuchreError(f"{failure} {failure.details}") from None


class _Prompt:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.screen = Screen(session)
        self._auto_hand = 0  # the watched hand that plays on without stopping
        self._saved: set[Path] = set()

    def run(self) -> None:
        session, screen = self.session, self.screen
        screen.welcome()
        while session.stage != "over":
            screen.news()
            if session.stage == "move":
                screen.position()
                self._take_move()
                continue
            if session.stage == "review":
                screen.review()
                self._ask("Enter deals the next hand, review asks the coach > ")
            elif session.setup.watching and session.stage == "bot":
                self._watch()
            session.advance()
        screen.news()
        screen.review()
        self.offer_to_save()

    def offer_to_save(self) -> None:
        if self._ask("Type save to keep the game, or press Enter to leave > "):
            self._ask("That is no command. Type save, or press Enter to leave > ")

    def _take_move(self) -> None:
        while True:
            text = self._ask("> ")
            try:
                self.session.play(self._read_move(text))
                return
            except IllegalActionError as error:
                self.screen.say(str(error))

    def _watch(self) -> None:
        if self._auto_hand == self.session.hand_number:
            return
        if self.session.south_to_move:
            self.screen.position()
        if self._ask("Enter steps, auto finishes the hand > ") == "auto":
            self._auto_hand = self.session.hand_number

    def _ask(self, prompt: str) -> str:
        """The next line that is not a command, tidied. Commands are carried out on the way."""
        while True:
            try:
                line = as_text(input(prompt)).strip()
                if not self._obey(line):
                    return " ".join(line.lower().replace(",", " ").split())
            except BotFailure as failure:
                self.screen.say(f"{failure} {failure.details}")
            except EuchreError as error:
                self.screen.say(str(error))
            except UnicodeDecodeError:
                self.screen.say("Cannot read that. Type suits as the letters c d h s.")

    def _obey(self, line: str) -> bool:
        word, _, rest = line.partition(" ")
        match word.lower():
            case "quit" | "exit":
                raise EOFError
            case "help":
                self.screen.say(HELP)
            case "hint" | "?":
                self.screen.hint(self.session.view_to_move())
            case "review":
                self.screen.hindsight()
            case "last":
                self.screen.last_trick()
            case "table":
                self.screen.position()
            case "save":
                self._save(rest.strip().strip("\"'") or "euchre-game.egn")
            case _:
                return False
        return True

    def _save(self, name: str) -> None:
        first, texts = Path(os.path.expanduser(name)).absolute(), self.session.records()
        parts = range(2, len(texts) + 1)
        paths = [first, *(first.parent / f"{first.stem}.part{n}{first.suffix}" for n in parts)]
        for path in paths:
            if os.path.lexists(path) and path not in self._saved:
                raise EuchreError(
                    f"{printable(path)} exists already. Give another name: save FILE."
                )
            Outputs().file("save", path, ".egn")
        for path, text in zip(paths, texts, strict=True):
            write(path, text)
            self._saved.add(path)
        self.screen.say(f"Saved {', '.join(map(printable, paths))}. `euchre review` reads it.")

    def _read_move(self, text: str) -> int:
        choices = {str(place): move for place, move in enumerate(self.screen.choices(), 1)}
        if text in choices:
            return choices[text]
        if order := _ORDER.fullmatch(text):
            suit = SUIT_LETTERS[self.session.view.upcard // 6]
            text = f"{suit} alone" if any(order.groups()) else suit
        for spelling in ("pass" if text == "p" else text, f"call {text}"):
            with suppress(UnreadableActionError):
                return parse_action(spelling)
        raise UnreadableActionError(
            f"Type a number from 1 to {len(choices)}, a card such as Jh, a bid, or help."
        )
