"""Cards, moves and figures as people read them."""

from collections.abc import Callable, Iterable, Sequence

from euchre_agents.coach.estimate import Endings, Mean, MoveEstimate, Outlook
from euchre_agents.support.outputs import printable
from euchre_env.engine.cards import CALL, CALL_ALONE, PASS, power, suit_of
from euchre_env.notation import RANK_LETTERS, SUIT_LETTERS, SUIT_NAMES, SUIT_SYMBOLS, action_name
from euchre_env.position import Position
from euchre_env.rules import Rules
from euchre_env.view import View

ENDING_HEADINGS = ("Move", "Makers", "Euchred", "Made", "March")

Spelling = Callable[[int], str]  # writes a card or a move


def move_words(position: Position, action: int, card: Spelling = action_name) -> str:
    """`action` as it would be said at `position`: "order up alone", "lead Jh"."""
    if action < PASS:
        return f"{card_verb(position)} {card(action)}"
    if action == PASS:
        return "pass"
    call = "order up" if position.phase == "round_1" else f"call {SUIT_NAMES[called_suit(action)]}"
    return call + " alone" * (action >= CALL_ALONE)


def card_verb(position: Position) -> str:
    return "discard" if position.phase == "discard" else "play" if position.trick else "lead"


def called_suit(bid: int) -> int:
    return (bid - CALL) % len(SUIT_NAMES)


def moment_words(position: Position) -> str:
    """When in the hand `position` is: "round 2", "discard", "trick 3"."""
    if position.phase == "play":
        return f"trick {len(position.tricks) + 1}"
    return position.phase.replace("_", " ")


def written_card(card: int, suits: str = SUIT_SYMBOLS) -> str:
    return RANK_LETTERS[card % 6].replace("T", "10") + suits[card // 6]


def sorted_hand(cards: Iterable[int], trump: int | None) -> list[int]:
    """Trumps first, the left bower among them; then suits in alternating colours, high to low."""
    place = [SUIT_LETTERS.index(suit) for suit in "shcd"].index
    if trump is None:
        return sorted(cards, key=lambda card: (place(card // 6), -card))
    return sorted(
        cards,
        key=lambda card: ((place(suit_of(card, trump)) - place(trump)) % 4, -power(card, trump)),
    )


def pair_words(teams: Sequence[str], numbers: Sequence[int], first: int = 0) -> str:
    """A number for each team, with its name: "we 6, they 4"."""
    return ", ".join(f"{teams[team]} {numbers[team]}" for team in (first, 1 - first))


def position_words(
    view: View, names: Sequence[str], teams: Sequence[str], card: Spelling = action_name
) -> list[str]:
    """What the mover has to go on, a line each: its hand, the score, trump, and the trick so far.

    `names` are by seat, and `teams` are by team.
    """
    turned = "Upcard" if view.phase == "round_1" or view.ordered_up else "Turned down"
    trump = view.upcard // 6 if view.phase == "round_1" else view.trump
    hand = " ".join(map(card, sorted_hand(view.hand, trump)))
    lines = [
        f"Hand: {hand}. {turned}: {card(view.upcard)}.",
        f"Score: {pair_words(teams, view.score, view.seat % 2)}.",
    ]
    if view.trump is not None and view.maker is not None:
        lines[1] += f" Tricks: {pair_words(teams, view.tricks_won, view.seat % 2)}."
        call = f"called{' alone' * view.alone} by {names[view.maker]}"
        lines.append(f"Trump: {SUIT_NAMES[view.trump]}, {call}.")
    if view.trick:
        played = (f"{card(action)} ({names[seat]})" for seat, action in view.trick)
        lines.append(f"On the table: {', '.join(played)}.")
    return lines


def share(part: float) -> str:
    """A whole percentage, which says 0% or 100% only of what never or always came up."""
    if 0 < part < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= part < 1 else f"{part:.0%}"


def callers(outlook: Outlook) -> list[tuple[str, Endings]]:
    """Each team that may name trump, as "we" or "they". Only a pass leaves more than one."""
    sides = ("we", outlook.we_call), ("they", outlook.they_call)
    return [(side, endings) for side, endings in sides if any(endings)]


def outlook_words(outlook: Outlook) -> str:
    """How the hand ends: "we call: euchred 9%, made 60%, march 31%"."""
    parts = [
        f"{side} call: "
        + ", ".join(f"{way} {share(part)}" for way, part in endings._asdict().items())
        for side, endings in callers(outlook)
    ]
    if outlook.thrown_in:
        parts.append(f"thrown in {share(outlook.thrown_in)}")
    return "; ".join(parts)


def ending_rows(label: str, outlook: Outlook) -> list[tuple[str, ...]]:
    """A move's rows under `ENDING_HEADINGS`, with `label` at the start of the first."""
    rows = [(side, *map(share, endings)) for side, endings in callers(outlook)]
    if outlook.thrown_in:
        rows.append((f"nobody, {share(outlook.thrown_in)}", "", "", ""))
    return [("" if index else label, *row) for index, row in enumerate(rows)]


def favourite_words(moves: Sequence[MoveEstimate], bot: str, label: Spelling) -> str:
    """A warning that the bot's own move is not the first of `moves`, or "" if it is.

    `label` puts an action in words that can follow "to", as `move_words` does.
    """
    best, favourite = moves[0], max(moves, key=lambda move: move.probability)
    if favourite is best:
        return ""
    start = f"{bot} would {label(favourite.action)}, but in the simulation it is"
    if favourite.behind_ci[0] > 0:
        lead = percent(Mean(favourite.behind, favourite.behind_ci))
        return f"{start} better to {label(best.action)}, by {lead} in the chance of winning."
    return f"{start} as good or a little better to {label(best.action)}: too close to tell."


def percent(mean: Mean) -> str:
    return f"{mean.value:.1%} ± {100 * mean.margin:.1f}"


def points(mean: Mean, sign: str = "") -> str:
    return f"{mean.value:{sign}z.2f} ± {mean.margin:.2f}"


def draw_words(rules: Rules) -> str:
    """A sentence to add to a note on the chance of winning, if the game can be drawn."""
    return " A drawn game counts as half a win." if rules.hands else ""


def one_line(text: str) -> str:
    """Someone's text with its line breaks as spaces, and nothing that a terminal would obey."""
    return printable(" ".join(text.split()))
