"""The table drawn as lines of text."""

from collections.abc import Iterable

from rich.console import Console
from rich.highlighter import RegexHighlighter
from rich.table import Table
from rich.theme import Theme

from euchre_agents.coach.estimate import Endings
from euchre_agents.coach.wording import share, sorted_hand, written_card
from euchre_agents.table.hints import hint
from euchre_agents.table.seating import SOUTH
from euchre_agents.table.session import Session
from euchre_agents.table.wording import Narrator, bid_label, rules_summary
from euchre_env.engine.cards import PASS
from euchre_env.engine.table import NUM_SEATS
from euchre_env.notation import SUIT_LETTERS, SUIT_NAMES, SUIT_SYMBOLS, parse_action
from euchre_env.position import Move
from euchre_env.view import View


class _RedSuits(RegexHighlighter):
    highlights = (r"(?P<red>\b(?:[9JQKA]|10)(?:[♦♥]|[dh]\b))",)


class Screen:
    """Prints a session. Suits are letters where the console's encoding has no symbols."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.narrator = Narrator(session, self.card)
        self._console = Console(
            markup=False, emoji=False, highlighter=_RedSuits(), theme=Theme({"red": "bright_red"})
        )
        self._suits = SUIT_SYMBOLS if self._console.encoding.startswith("utf") else SUIT_LETTERS
        self._told = (0, 0)  # the hand, and how many of its events have been printed

    def say(self, text: str = "", style: str | None = None) -> None:
        if self._suits == SUIT_LETTERS:
            text = text.replace("±", "+/-")
        self._console.print(text, style=style, soft_wrap=True)

    def card(self, card: int) -> str:
        return written_card(card, self._suits)

    def cards(self, cards: Iterable[int], trump: int | None) -> str:
        return " ".join(map(self.card, sorted_hand(cards, trump)))

    def welcome(self) -> None:
        setup = self.session.setup
        players = [f"{self.narrator.name(seat)}: {bot}" for seat, bot in setup.players.items()]
        role = "You watch from behind South." if setup.watching else "Your partner is North."
        self.say(f"Euchre. {rules_summary(setup.rules)}.", "bold")
        self.say(f"{', '.join(players)}. {role} Type help for the commands.")
        for note in self.session.notes:
            self.say(note, "yellow")

    def news(self) -> None:
        """Whatever has happened since the last call."""
        number, view = self.session.hand_number, self.session.view
        if number != self._told[0]:
            self._told, title = (number, 0), self.narrator.hand_title()
            self.say(f"\n=== {title}. Score: {self.narrator.pair(view.score)} ===", "bold")
        events = self.narrator.events(view)
        for line in events[self._told[1] :]:
            self.say(f"  {line}")
        self._told = (number, len(events))

    def position(self) -> None:
        """All that South needs for a move, with the legal ones numbered."""
        view = self.session.view
        self._situation(view)
        if self.session.stage == "move":
            self.say(self.narrator.prompt())
            numbered = enumerate((self._move(view, move) for move in self.choices()), 1)
            self.say("  " + "  ".join(f"[{place}] {move}" for place, move in numbered))

    def choices(self) -> list[int]:
        """The legal moves, in the order that `position` numbers them."""
        view = self.session.view
        legal = view.legal_actions()
        return legal if legal[0] >= PASS else sorted_hand(legal, view.trump)

    def last_trick(self) -> None:
        view = self.session.view
        if not view.tricks:
            self.say("No trick has been played in this hand.")
            return
        winner = self.narrator.name(view.trick_winners[-1])
        self.say(f"Last trick: {self._plays(view.tricks[-1])}. {winner} took it.")

    def hint(self, view: View) -> None:
        self.say(self._advise(view), "dim")

    def hindsight(self) -> None:
        """A hint for each choice that South had in the last finished hand."""
        number = self.session.hands_finished
        self.session.finished_hand(number)  # refuses if there is none
        if not (decisions := self.session.decisions(number)):
            self.say(f"{self.narrator.name(SOUTH)} had no choice to make in hand {number}.")
            return
        for view, action in decisions:
            self._situation(view)
            self.say(f"{self.narrator.name(SOUTH)} chose: {self._move(view, action)}")
            method = self._advise(view)
        self.say(method, "dim")

    def review(self) -> None:
        number = self.session.hand_number
        hand = self.session.finished_hand(number)
        result, score = self.narrator.hand_result(number), self.narrator.pair(hand.score)
        self.say(f"\n{result} Score: {score}", "bold")
        self.say("The cards as dealt:")
        for turn in range(1, NUM_SEATS + 1):
            seat = (hand.dealer + turn) % NUM_SEATS
            line = f"  {self.narrator.name(seat):6}{self.cards(hand.dealt[seat], hand.trump)}"
            if seat == hand.dealer and hand.discard is not None:
                line += f"  (took {self.card(hand.upcard)}, put away {self.card(hand.discard)})"
            self.say(line)
        if self.session.stage == "over":
            self.say(f"\n{self.narrator.game_result()}", "bold")

    def _situation(self, view: View) -> None:
        name = self.narrator.name
        facts = [f"Dealer: {name(view.dealer)}", f"Upcard: {self.card(view.upcard)}"]
        if view.trump is not None and view.maker is not None:
            maker = name(view.maker) + (", alone" if view.alone else "")
            facts = [f"Trump: {SUIT_NAMES[view.trump]} ({maker})", facts[0]]
            facts.append(f"Tricks: {self.narrator.pair(view.tricks_won)}")
        self.say("\n" + " | ".join([*facts, f"Score: {self.narrator.pair(view.score)}"]), "dim")
        if view.trick:
            self.say(f"On the table: {self._plays(view.trick)}")
        whose = "South's" if self.session.setup.watching else "Your"
        self.say(f"{whose} hand: {self.cards(view.hand, view.trump)}", "bold")

    def _advise(self, view: View) -> str:
        """Print a hint, and return the note on its method."""
        advice = hint(self.session, view, self.card)
        reason = f" (strategy: {advice['strategy']})" if advice["strategy"] else ""
        self.say(f"{advice['coach']} chooses {self._move(view, advice['choice'])}{reason}", "bold")
        for note in filter(None, [advice["doubt"], *advice["notes"]]):
            self.say(note, "yellow" if advice["clearly_worse"] else None)
        table = Table("Move", box=None, highlight=True, pad_edge=False)
        for heading in ("Chooses", "Points", "Wins", "Makers", "Euchred", "Made", "March"):
            table.add_column(heading, justify="right")
        for move in advice["moves"]:
            figures = [
                self._move(view, move["action"]),
                f"{move['probability']:.0%}",
                f"{move['points']:+z.2f} +/-{move['margin']:.2f}",
                f"{move['win_chance']:.0%}",
            ]
            for side in move["endings"]:
                table.add_row(*figures, side["makers"], *(share(side[w]) for w in Endings._fields))
                figures = [""] * len(figures)
            if not move["endings"]:
                table.add_row(*figures)
        self._console.print(table)
        if thrown_in := max(move["thrown_in"] for move in advice["moves"]):
            self.say(f"After a pass, {share(thrown_in)} of hands are thrown in.")
        return str(advice["method"])

    def _move(self, view: View, action: int | str) -> str:
        move = parse_action(action)
        return self.card(move) if move < PASS else bid_label(move, view.seat, view)

    def _plays(self, plays: Iterable[Move]) -> str:
        return ", ".join(f"{self.narrator.name(seat)} {self.card(card)}" for seat, card in plays)
