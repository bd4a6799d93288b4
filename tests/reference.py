"""Euchre written plainly, with words and lists, for the compiled engine to be compared with.

It shares no code with the engine. It is told each deal, since shuffling is not a rule.
"""

SUITS = "cdhs"
SAME_COLOUR = {"c": "s", "s": "c", "d": "h", "h": "d"}


def suit_of(card, trump):
    return trump if card == "J" + SAME_COLOUR[trump] else card[1]


def ranking(suit, trump):
    """The cards of a suit from high to low."""
    if suit == trump:
        return ["J" + trump, "J" + SAME_COLOUR[trump], *(rank + trump for rank in "AKQT9")]
    return [rank + suit for rank in "AKQJT9" if suit_of(rank + suit, trump) == suit]


def winning_card(cards, trump):
    order = ranking(trump, trump) + ranking(suit_of(cards[0], trump), trump)
    return next(card for card in order if card in cards)


class Reference:
    def __init__(self, rules, dealer, score=(0, 0)):
        self.rules = rules
        self.dealer = dealer
        self.score = list(score)
        self.hands_played = self.thrown_in_a_row = 0
        self.phase = "between hands"
        self.truncated = False

    def deal(self, hands, upcard):
        self.hands = [list(hand) for hand in hands]
        cards = [upcard, *(card for hand in self.hands for card in hand)]
        assert [len(hand) for hand in self.hands] == [self.rules.tricks] * self.rules.players
        assert len(set(cards)) == len(cards) and all(card[0] in self.rules.ranks for card in cards)
        self.upcard = upcard
        self.phase = "round_1"
        self.to_act = self._after(self.dealer)
        self.trump = self.maker = self.sitting_out = None
        self.trick = []
        self.tricks_won = [0, 0]

    def legal(self):
        hand = self.hands[self.to_act]
        if self.phase == "discard":
            return {card for card in hand if card != self.upcard or self.rules.may_discard_upcard}
        if self.phase == "play":
            led = suit_of(self.trick[0][1], self.trump) if self.trick else None
            return {card for card in hand if suit_of(card, self.trump) == led} or set(hand)
        return self._legal_bids(hand)

    def _legal_bids(self, hand):
        rules, first_round = self.rules, self.phase == "round_1"
        stuck = rules.stick_the_dealer and not first_round and self.to_act == self.dealer
        suits = [self.upcard[1]] if first_round else [s for s in SUITS if s != self.upcard[1]]
        if rules.must_hold_trump:
            held = [suit for suit in suits if any(card[1] == suit for card in hand)]
            suits = suits if stuck and not held else held
        must_go_alone = (
            rules.canadian_loner and first_round and self.to_act == (self.dealer + 2) % 4
        )
        bids = set() if stuck else {"pass"}
        for suit in suits:
            if not must_go_alone:
                bids.add(f"call {suit}")
            if rules.going_alone:
                bids.add(f"call {suit} alone")
        return bids

    def apply(self, word):
        if self.phase == "play":
            self._play(word)
        elif self.phase == "discard":
            self.hands[self.dealer].remove(word)
            self._start_play()
        elif word != "pass":
            self._call(word)
        elif self.phase == "round_2" and self.to_act == self.dealer:
            self.thrown_in_a_row += 1
            self._end_hand()
        else:
            if self.to_act == self.dealer:
                self.phase = "round_2"
            self.to_act = self._after(self.to_act)

    def _call(self, word):
        self.trump, self.maker = word.split()[1], self.to_act
        if word.endswith("alone"):
            self.sitting_out = (self.maker + 2) % 4
        if self.phase == "round_1":
            self.hands[self.dealer].append(self.upcard)
            self.phase, self.to_act = "discard", self.dealer
        else:
            self._start_play()

    def _after(self, seat):
        return (seat + 1) % self.rules.players

    def _left_of(self, seat):
        left = self._after(seat)
        return self._after(left) if left == self.sitting_out else left

    def _start_play(self):
        after_loner = self.sitting_out is not None and self.rules.loner_lead == "loner"
        self.phase, self.to_act = "play", self._left_of(self.maker if after_loner else self.dealer)

    def _play(self, card):
        self.hands[self.to_act].remove(card)
        self.trick.append((self.to_act, card))
        self.to_act = self._left_of(self.to_act)
        if self.to_act != self.trick[0][0]:
            return
        best = winning_card([card for _, card in self.trick], self.trump)
        self.to_act = next(seat for seat, card in self.trick if card == best)
        self.tricks_won[self.to_act % 2] += 1
        self.trick = []
        if sum(self.tricks_won) == self.rules.tricks:
            self._score()
            self.thrown_in_a_row = 0
            self._end_hand()

    def _score(self):
        makers, alone = self.maker % 2, self.sitting_out is not None
        if self.tricks_won[makers] < self.tricks_won[1 - makers]:
            self.score[1 - makers] += self.rules.loner_euchre_points if alone else 2
        elif self.tricks_won[makers] < self.rules.tricks:
            self.score[makers] += 1
        else:
            self.score[makers] += 4 if alone else 2

    def _end_hand(self):
        self.hands_played += 1
        self.dealer, self.to_act = self._after(self.dealer), None
        if self.rules.hands is None:
            finished = max(self.score) >= self.rules.target_score
        else:
            finished = self.hands_played == self.rules.hands
        self.truncated = not finished and self.thrown_in_a_row == 50
        self.phase = "game_over" if finished or self.truncated else "between hands"

    def winner(self):
        if self.truncated or self.score[0] == self.score[1]:
            return None
        return self.score.index(max(self.score))
