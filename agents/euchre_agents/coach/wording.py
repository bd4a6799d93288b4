"""Cards, moves and figures as people read them."""

from collections.abc import Callable, Iterable, Sequence

from euchre_agents.coach.estimate import Endings, Mean, MoveEstimate, Outlook
from euchre_agents.support.outputs import printable
from euchre_env.engine.cards import CALL, CALL_ALONE, PASS, power, suit_of
from euchre_env.notation import ACTION_NAMES, SUIT_NAMES
from euchre_env.position import Position
from euchre_env.view import View

ENDING_HEADINGS = ("Move", "Makers", "Euchred", "Made", "March")


def move_words(position: Position, action: int) -> str:
    """`action` as it would be said at `position`: "order up alone", "lead Jh"."""
    if action == PASS:
        return "pass"
    if action > PASS:
        alone = action >= CALL_ALONE
        suit = SUIT_NAMES[action - (CALL_ALONE if alone else CALL)]
        return ("order up" if position.phase == "round_1" else f"call {suit}") + " alone" * alone
    verb = "discard" if position.phase == "discard" else "play" if position.trick else "lead"
    return f"{verb} {ACTION_NAMES[action]}"


def moment_words(position: Position) -> str:
    """When in the hand `position` is: "round 2", "discard", "trick 3"."""
    if position.phase == "play":
        return f"trick {len(position.tricks) + 1}"
    return position.phase.replace("_", " ")


def hand_order(cards: Iterable[int], position: Position) -> list[int]:
    """Trumps first, or before a call the upcard's suit; then suit by suit, each from the top."""
    trump = position.upcard // 6 if position.trump is None else position.trump
    return sorted(cards, key=lambda card: (suit_of(card, trump) ^ trump, -power(card, trump)))


def position_words(
    view: View, names: Sequence[str], card: Callable[[int], str] = ACTION_NAMES.__getitem__
) -> list[str]:
    """What the mover has to go on, a line each: its hand, trump, and the trick so far.

    `names` are by seat, and `card` spells a card. Of each pair of figures, the mover's comes first.
    """
    ours, theirs = view.seat % 2, 1 - view.seat % 2
    turned = "Upcard" if view.phase == "round_1" or view.ordered_up else "Turned down"
    lines = [
        f"Hand: {' '.join(map(card, hand_order(view.hand, view)))}. {turned}: {card(view.upcard)}. "
        f"Score: {view.score[ours]}-{view.score[theirs]}."
    ]
    if view.trump is not None and view.maker is not None:
        lines.append(
            f"Trump: {SUIT_NAMES[view.trump]}, called{' alone' * view.alone} by "
            f"{names[view.maker]}. Tricks: {view.tricks_won[ours]}-{view.tricks_won[theirs]}."
        )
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


def favourite_words(moves: Sequence[MoveEstimate], bot: str, label: Callable[[int], str]) -> str:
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
    return f"{mean.value:.1%} ± {100 * _reach(mean):.1f}"


def points(mean: Mean, sign: str = "") -> str:
    return f"{mean.value:{sign}z.2f} ± {_reach(mean):.2f}"


def _reach(mean: Mean) -> float:
    return max(mean.value - mean.interval[0], mean.interval[1] - mean.value)


def one_line(text: str) -> str:
    """Someone's text with its line breaks as spaces, and nothing that a terminal would obey."""
    return printable(" ".join(text.split()))
