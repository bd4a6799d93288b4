"""A review as one HTML page that loads nothing and runs nothing."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Any

from euchre_agents.coach import review_text, wording
from euchre_agents.coach.annotating import others_notes
from euchre_agents.coach.review import Mistake, Review
from euchre_env.engine.cards import PASS
from euchre_env.game import OpenPosition
from euchre_env.notation import RANK_LETTERS, RANK_NAMES, SUIT_NAMES, SUIT_SYMBOLS
from euchre_env.position import Position
from euchre_env.records.replay import Deal
from euchre_env.records.writing import BIDDING

_GRADES = {"??": "blunder", "?": "mistake", "?!": "doubtful"}
_UNKNOWN_CARD = '<span class="card unknown" role="img" aria-label="unknown card">?</span>'


def review_page(review: Review, top: int) -> str:
    record, metadata = review.record, review.record.document["metadata"]
    title = _text(metadata.get("title") or "Game review")
    about = (metadata.get("date"), metadata.get("description"))
    parts = [f"<h1>{title}</h1>", f'<p class="score">{_text(review_text.score_words(record))}</p>']
    parts += [f'<p class="aside">{_text(text)}</p>' for text in about if text]
    for number, deal in enumerate(record.deals, 1):
        if deal.status == "illegal":
            words = _text(review_text.stop_words(number, deal))
            parts.append(f'<p class="illegal"><a href="#deal-{number}">{words}</a></p>')
    parts.append("<h2>Costliest decisions</h2>")
    if review.mistakes:
        headings = ("Deal", "Player", "Holding", "Upcard", "Move", "Better", "Cost", "Points")
        parts.append(_table(headings, [_mistake_row(review, m) for m in review.mistakes[:top]]))
    elif any(review.judged):
        parts.append("<p>No move was clearly a mistake.</p>")
    parts.append(f'<p class="aside">{_text(review_text.method_words(review))}</p>')
    players = [[_text(cell) for cell in row] for row in review_text.player_rows(review)]
    parts += ["<h2>Players</h2>", _table(review_text.PLAYER_HEADINGS, players), "<h2>Deals</h2>"]
    parts.append(
        '<p class="aside">In each trick the lead is underlined and the winner is shaded. '
        "A flagged move has a coloured frame.</p>"
    )
    parts += [_deal(review, number, deal) for number, deal in enumerate(record.deals, 1)]
    style = files("euchre_agents.coach").joinpath("review_page.css").read_text("utf-8")
    body = "\n".join(parts)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<main>
{body}
</main>
</html>
"""


def _text(text: str) -> str:
    return escape(wording.printable(text))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`rows` are HTML already."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _card(card: int, classes: str = "") -> str:
    suit, rank = divmod(card, 6)
    face = RANK_LETTERS[rank].replace("T", "10") + SUIT_SYMBOLS[suit]
    label = f"{RANK_NAMES[rank]} of {SUIT_NAMES[suit]}"
    classes = f"card {SUIT_NAMES[suit]} {classes}".strip()
    return f'<span class="{classes}" role="img" aria-label="{label}">{face}</span>'


def _cards(cards: Iterable[int], position: Position) -> str:
    trump = position.upcard // 6 if position.trump is None else position.trump
    return "".join(map(_card, wording.sorted_cards(cards, trump)))


def _move(position: Position, action: int) -> str:
    words = wording.move_words(position, action)
    return words if action >= PASS else f"{words.split()[0]} {_card(action)}"


def _badge(mistake: Mistake) -> str:
    return f'<span class="badge {_GRADES[mistake.grade]}">{_GRADES[mistake.grade]}</span>'


def _mistake_row(review: Review, mistake: Mistake) -> list[str]:
    view = mistake.view
    return [
        f'<a href="#deal-{mistake.deal}">{mistake.deal}, {wording.moment_words(view)}</a>',
        _text(review.record.players[view.seat]),
        _cards(view.hand, view),
        _card(view.upcard),
        _move(view, mistake.played),
        _move(view, mistake.better),
        f"{wording.percent(mistake.cost)} {_badge(mistake)}",
        wording.points(mistake.points_cost),
    ]


def _deal(review: Review, number: int, deal: Deal) -> str:
    record, mistakes = review.record, review.in_deal(number)
    facts = [review_text.contract_words(record, deal), review_text.result_words(deal)]
    parts = [f"<h3>Deal {number} <small>{_text(': '.join(filter(None, facts)))}</small></h3>"]
    if hand := deal.position:
        before = "{}-{}".format(*deal.score)
        gained = ", points {}-{}".format(*deal.points) if deal.points else ""
        parts.append(
            f'<p class="aside">Score {before}{gained}. '
            f"{_text(record.players[hand.dealer])} deals and turns up {_card(hand.upcard)}</p>"
        )
        parts.append(_grid(review, deal, hand, mistakes))
    if deal.stop:
        parts.append(f'<p class="{deal.status}">{_text(review_text.stop_words(number, deal))}</p>')
    notes = [
        f"{_badge(m)} {_text(record.players[m.view.seat])}, {wording.moment_words(m.view)}: "
        f"{_move(m.view, m.played)}. Better: {_move(m.view, m.better)}, by "
        f"{wording.percent(m.cost)} ({m.points_cost.value:z.2f} points)."
        for m in mistakes
    ]
    notes += _comments(record.document["deals"][number - 1])
    if notes:
        parts.append(f"<ul>{''.join(f'<li>{note}</li>' for note in notes)}</ul>")
    return f'<section id="deal-{number}">{"".join(parts)}</section>'


def _grid(review: Review, deal: Deal, hand: OpenPosition, mistakes: list[Mistake]) -> str:
    """A row for each seat: its cards, its bids, and its card in each trick."""
    flags = {
        (m.view.seat, m.played if m.played < PASS else PASS + len(m.view.bids)): _GRADES[m.grade]
        for m in mistakes
    }
    tricks = [trick for trick in (*hand.tricks, hand.trick) if trick]
    rows = []
    for seat in ((hand.dealer + turn) % 4 for turn in range(1, 5)):
        shown = [card for card in hand.dealt[seat] if card not in deal.made_up]
        bids = []
        for turn, bid in enumerate(hand.bids):
            if bid.seat == seat:
                call = "order up" if turn < 4 else SUIT_NAMES[hand.trump or 0]
                words = "pass" if bid.action == PASS else call + " alone" * hand.alone
                flag = flags.get((seat, PASS + turn), "")
                bids.append(f'<span class="bid {flag}">{words}</span>')
        if seat == hand.dealer and hand.discard is not None and deal.discard_known:
            bids.append(f"discard {_card(hand.discard, flags.get((seat, hand.discard), ''))}")
        cells = [""] * 5
        for number, trick in enumerate(tricks):
            for card in (move.action for move in trick if move.seat == seat):
                won = hand.trick_winners[number : number + 1] == (seat,)
                marks = "led " * (trick[0].seat == seat) + "won " * won
                cells[number] = _card(card, marks + flags.get((seat, card), ""))
        dealt = _cards(shown, hand) + _UNKNOWN_CARD * (5 - len(shown))
        rows.append([_text(review.record.players[seat]), dealt, " ".join(bids), *cells])
    return _table(("Player", "Dealt", "Bidding", *"12345"), rows)


def _comments(entry: dict[str, Any]) -> list[str]:
    """The record's own comments. Their keys count from 0, and may point past the last move."""
    return [
        f'<span class="badge">{"call" if phase["type"] == BIDDING else "card"} '
        f"{int(key[:6]) + 1}</span> <q>{_text(text)}</q>"
        for phase in entry["phases"]
        for key, texts in others_notes(phase).items()
        for text in texts
    ]
