"""The game in words, for the screen, the terminal and screen readers. It reads public facts."""

from dataclasses import dataclass

from euchre_agents.coach.wording import Spelling, called_suit, card_verb, pair_words
from euchre_agents.table.seating import SEAT_NAMES, SOUTH
from euchre_agents.table.session import Session
from euchre_env.engine.cards import CALL, CALL_ALONE, PASS
from euchre_env.engine.table import NUM_SEATS, NUM_TRICKS
from euchre_env.notation import RANK_NAMES, SUIT_NAMES
from euchre_env.position import Position
from euchre_env.rules import Rules
from euchre_env.view import View


def spoken_card(card: int) -> str:
    return f"the {RANK_NAMES[card % 6]} of {SUIT_NAMES[card // 6]}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def bid_label(bid: int, seat: int, position: Position) -> str:
    """What a player says on making `bid`."""
    if bid == PASS:
        return "Pass"
    words = SUIT_NAMES[called_suit(bid)].capitalize()
    if called_suit(bid) == position.upcard // 6:
        words = "Pick it up" if seat == position.dealer else "Order it up"
    return f"{words}, alone" if bid >= CALL_ALONE else words


def move_label(view: View, action: int) -> str:
    """The words for a bid, or the verb that goes before a card."""
    return bid_label(action, view.seat, view) if action >= PASS else card_verb(view).capitalize()


def rules_summary(rules: Rules) -> str:
    length = counted(rules.hands, "hand") if rules.hands else f"game to {rules.target_score}"
    in_force = {
        "going alone": rules.going_alone,
        "no going alone": not rules.going_alone,
        "stick the dealer": rules.stick_the_dealer,
        "Canadian loner": rules.canadian_loner,
        "the caller must hold trump": rules.must_hold_trump,
        "the upcard may be discarded": rules.may_discard_upcard,
        "the lead is left of a loner": rules.going_alone and rules.loner_lead == "loner",
        "a euchred loner gives 4": rules.going_alone and rules.loner_euchre_points == 4,
    }
    return ", ".join([length.capitalize(), *(words for words, on in in_force.items() if on)])


@dataclass(frozen=True)
class Narrator:
    """Tells a session's game, calling South "you" unless a bot sits there."""

    session: Session
    card: Spelling = spoken_card

    def name(self, seat: int) -> str:
        return SEAT_NAMES[seat] if seat in self.session.setup.players else "You"

    def team(self, team: int) -> str:
        names = ("North-South", "East-West") if self.session.setup.watching else ("We", "They")
        return names[team]

    def pair(self, numbers: tuple[int, int]) -> str:
        return pair_words((self.team(0), self.team(1)), numbers)

    def short_team(self, team: int) -> str:
        return ("N-S", "E-W")[team] if self.session.setup.watching else self.team(team)

    def hand_title(self) -> str:
        """Which hand is on the table, and out of how many if the game has a set number."""
        hands = self.session.setup.rules.hands
        return f"Hand {self.session.hand_number}" + (f" of {hands}" if hands else "")

    def events(self, hand: Position) -> list[str]:
        """A sentence for everything that has happened in `hand`, in order."""
        lines = [f"{self._does(hand.dealer, 'deal')}. The upcard is {self.card(hand.upcard)}."]
        for turn, (seat, bid) in enumerate(hand.bids):
            lines.append(self._bid(seat, bid, hand))
            if bid >= CALL_ALONE:
                lines.append(f"{self._does(seat ^ 2, 'sit')} out.")
            if turn == NUM_SEATS - 1 and bid == PASS:
                lines.append("The upcard is turned down.")
        if hand.ordered_up and hand.phase != "discard":
            lines.append(f"{self._does(hand.dealer, 'put')} a card away.")
        for number, trick in enumerate((*hand.tricks, hand.trick)):
            for place, (seat, card) in enumerate(trick):
                lines.append(f"{self._does(seat, 'play' if place else 'lead')} {self.card(card)}.")
            if number < len(hand.trick_winners):
                lines.append(f"{self._does(hand.trick_winners[number], 'take')} the trick.")
        return lines

    def prompt(self) -> str:
        """What the table is waiting for."""
        view = self.session.view
        match self.session.stage:
            case "trick":
                return f"{self._does(view.trick_winners[-1], 'take')} the trick."
            case "review":
                return self.hand_result(self.session.hand_number)
            case "over":
                return self.game_result()
            case "bot":
                verb = {"discard": "discard", "play": "play"}.get(view.phase, "bid")
                return f"{self._sitting_out(view)}{SEAT_NAMES[view.to_act or 0]} to {verb}."
        return self._sitting_out(view) + self._question(view)

    def hand_result(self, number: int) -> str:
        hand = self.session.finished_hand(number)
        if hand.maker is None:
            return "Everyone passed: the hand is thrown in."
        makers = hand.maker % 2
        tricks = hand.tricks_won[makers]
        if not hand.points[makers]:
            return (
                f"Euchred! {self.team(makers)} took {counted(tricks, 'trick')}. "
                f"{self.team(1 - makers)} score {hand.points[1 - makers]}."
            )
        who = f"{self.name(hand.maker)}, alone," if hand.alone else self.team(makers)
        taken = "all five tricks" if tricks == NUM_TRICKS else f"{tricks} tricks"
        return f"{who} took {taken} for {counted(hand.points[makers], 'point')}."

    def game_result(self) -> str:
        hand = self.session.finished_hand(self.session.hands_finished)
        score = hand.score
        if hand.record["truncated"][0]:
            return "Too many hands in a row were thrown in: the game ends with no winner."
        if score[0] == score[1]:
            return f"The game is drawn, {score[0]} to {score[1]}."
        return f"{self.team(score.index(max(score)))} win, {max(score)} to {min(score)}."

    def _does(self, seat: int, verb: str) -> str:
        ending = "" if self.name(seat) == "You" else "es" if verb.endswith("s") else "s"
        return f"{self.name(seat)} {verb}{ending}"

    def _bid(self, seat: int, bid: int, hand: Position) -> str:
        if bid == PASS:
            return f"{self._does(seat, 'pass')}."
        suit, alone = SUIT_NAMES[called_suit(bid)], ", alone" if bid >= CALL_ALONE else ""
        if not hand.ordered_up:
            return f"{self._does(seat, 'call')} {suit}{alone}."
        verb = "pick" if seat == hand.dealer else "order"
        return f"{self._does(seat, verb)} it up{alone}: {suit} are trump."

    def _sitting_out(self, view: Position) -> str:
        if view.sitting_out != SOUTH:
            return ""
        return f"North is alone, so {self._does(SOUTH, 'sit').replace('You', 'you')} out. "

    def _question(self, view: Position) -> str:
        legal = view.legal_actions()
        if view.phase == "discard":
            return f"You took {self.card(view.upcard)}. Choose a card to put away."
        if view.phase == "play":
            if not view.trick:
                return "Your lead."
            return f"Your turn: {SUIT_NAMES[view.record['led_suit'][0]]} were led."
        if legal == [PASS]:
            return "You hold no suit that you may call, so you must pass."
        if PASS not in legal:
            return "You are stuck: the dealer must name trump."
        if view.phase == "round_2":
            return f"Name any suit but {SUIT_NAMES[view.upcard // 6]}, or pass."
        if view.dealer == SOUTH:
            return f"Pick up {self.card(view.upcard)}?"
        whose = "your partner" if view.dealer == SOUTH ^ 2 else SEAT_NAMES[view.dealer]
        question = f"Order {self.card(view.upcard)} up to {whose}?"
        if CALL + view.upcard // 6 not in legal:
            return f"{question} Canadian loner: only if you go alone."
        return question
