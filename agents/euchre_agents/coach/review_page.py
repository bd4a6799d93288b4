"""A review as one HTML page that loads nothing and runs nothing."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from euchre_agents.coach import review_text, wording
from euchre_agents.coach.annotating import others_notes
from euchre_agents.coach.review import GameReview, Mistake, Review
from euchre_agents.coach.review_text import GRADE_NAMES
from euchre_agents.reporting.pages import document
from euchre_env.engine.cards import PASS
from euchre_env.engine.table import NUM_SEATS
from euchre_env.game import OpenPosition
from euchre_env.notation import RANK_NAMES, SUIT_NAMES
from euchre_env.records.reading import Record
from euchre_env.records.replay import Deal
from euchre_env.records.writing import BIDDING

_UNKNOWN_CARD = '<span class="card unknown" role="img" aria-label="unknown card">?</span>'


def review_page(review: Review, top: int) -> str:
    source, metadata = review.source, review.source.document["metadata"]
    untitled = "Match review" if review.is_match else "Game review"
    title = wording.one_line(metadata.get("title") or untitled)
    parts = [f"<h1>{escape(title)}</h1>", *_about(metadata)]
    if isinstance(source, Record):
        parts.append(f'<p class="score">{_text(review_text.score_words(source))}</p>')
    else:
        rows = [
            [f'<a href="#game-{number}">{number}</a>', *map(_text, cells)]
            for number, *cells in review_text.game_rows(review)
        ]
        parts.append(_table(review_text.GAME_HEADINGS, rows, "games"))
    for game in review.games:
        for number, deal in enumerate(game.record.deals, 1):
            if deal.status == "illegal":
                words = review_text.stop_words(review, game, number)
                link = _link(review, game.number, number, words)
                parts.append(f'<p class="illegal">{link}</p>')
    headings, people = review_text.people_table(review)
    parts.append("<h2>Players</h2>")
    parts.append(_table(headings, [[*map(_text, row)] for row in people], "people"))
    parts.append(f'<p class="aside">{_text(review_text.method_words(review))}</p>')
    parts.append(f"<h2>{review_text.flagged_words(review, top).removesuffix(':')}</h2>")
    parts += [f"<p>{_text(note)}</p>" for note in review.notes]
    flagged = [_mistake(review, mistake) for mistake in review.mistakes]
    parts += flagged[:top]
    if rest := flagged[top:]:
        parts += [f"<details><summary>Show the other {len(rest)}</summary>", *rest, "</details>"]
    for game in review.games:
        parts += _game(review, game)
    return document(title, "coach/review_page.css", ["<main>", *parts, "</main>"])


def _text(text: str) -> str:
    return escape(wording.one_line(text))


def _about(metadata: dict[str, Any]) -> list[str]:
    texts = (metadata.get(key) for key in ("date", "description"))
    return [f'<p class="aside">{_text(text)}</p>' for text in texts if text]


def _anchor(review: Review, game: int, deal: int) -> str:
    return f"game-{game}-deal-{deal}" if review.is_match else f"deal-{deal}"


def _link(review: Review, game: int, deal: int, text: str) -> str:
    return f'<a href="#{_anchor(review, game, deal)}">{_text(text)}</a>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], kind: str) -> str:
    """`rows` are HTML already."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide {kind}"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def _card(card: int, classes: str = "") -> str:
    (suit, rank), face = divmod(card, 6), wording.written_card(card)
    label = f"{RANK_NAMES[rank]} of {SUIT_NAMES[suit]}"
    classes = f"card {SUIT_NAMES[suit]} {classes}".strip()
    return f'<span class="{classes}" role="img" aria-label="{label}">{face}</span>'


def _badge(mistake: Mistake) -> str:
    return f'<span class="badge {GRADE_NAMES[mistake.grade]}">{GRADE_NAMES[mistake.grade]}</span>'


def _mistake(review: Review, mistake: Mistake) -> str:
    link = _link(review, mistake.game, mistake.deal, review_text.place_words(review, mistake))
    lines = review_text.mistake_lines(review, mistake, _card, _text)
    story = "".join(f"<p>{line}</p>" for line in lines)
    endings = _table(wording.ENDING_HEADINGS, review_text.ending_rows(mistake, _card), "endings")
    return (
        f'<section class="flagged"><h3>{link} {_badge(mistake)}</h3>'
        f"<div>{story}</div>{endings}</section>"
    )


def _game(review: Review, game: GameReview) -> list[str]:
    record, parts = game.record, ["<h2>Deals</h2>"]
    if review.is_match:
        score = _text(review_text.score_words(record))
        parts = [f'<h2 id="game-{game.number}">Game {game.number}: {score}</h2>']
        parts += _about(record.document["metadata"])
    parts.append(
        '<p class="aside">In each trick the lead is underlined and the winner is shaded. '
        "A flagged move has a coloured frame.</p>"
    )
    return parts + [_deal(review, game, number) for number in range(1, len(record.deals) + 1)]


def _deal(review: Review, game: GameReview, number: int) -> str:
    record, deal, mistakes = game.record, game.record.deals[number - 1], game.in_deal(number)
    facts = [review_text.contract_words(record, deal), review_text.result_words(deal)]
    summary = ": ".join(filter(None, facts))
    if deal.points and (points := max(deal.points)):
        summary += f", {points} for {review_text.team_names(record)[deal.points.index(points)]}"
    parts = [f"<h3>Deal {number} <small>{_text(summary)}</small></h3>"]
    if hand := deal.position:
        parts.append(
            f'<p class="aside">Score before: {_text(review_text.score_words(record, deal.score))}. '
            f"{_text(record.players[hand.dealer])} deals and turns up {_card(hand.upcard)}</p>"
        )
        parts.append(_grid(record, deal, hand, mistakes))
    if deal.stop:
        words = _text(review_text.stop_words(review, game, number))
        parts.append(f'<p class="{deal.status}">{words}</p>')
    notes = [
        f"{_badge(m)} {_text(record.players[m.view.seat])}, {wording.moment_words(m.view)}. "
        + review_text.mistake_words(m, _card)
        for m in mistakes
    ]
    notes += _comments(record.document["deals"][number - 1])
    if notes:
        parts.append(f"<ul>{''.join(f'<li>{note}</li>' for note in notes)}</ul>")
    return f'<section id="{_anchor(review, game.number, number)}">{"".join(parts)}</section>'


def _grid(record: Record, deal: Deal, hand: OpenPosition, mistakes: list[Mistake]) -> str:
    """A row for each seat: its cards, its bids, and its card in each trick."""
    card_flags = {m.played: GRADE_NAMES[m.grade] for m in mistakes if m.played < PASS}
    bid_flags = {len(m.view.bids): GRADE_NAMES[m.grade] for m in mistakes if m.played >= PASS}
    tricks = [trick for trick in (*hand.tricks, hand.trick) if trick]
    rows = []
    for seat in ((hand.dealer + 1 + turn) % NUM_SEATS for turn in range(NUM_SEATS)):
        shown = [card for card in hand.dealt[seat] if card not in deal.made_up]
        bids = []
        for turn, bid in enumerate(hand.bids):
            if bid.seat == seat:
                call = "order up" if hand.ordered_up else SUIT_NAMES[hand.trump or 0]
                words = "pass" if bid.action == PASS else call + " alone" * hand.alone
                bids.append(f'<span class="bid {bid_flags.get(turn, "")}">{words}</span>')
        if seat == hand.dealer and hand.discard is not None and deal.discard_known:
            bids.append(f"discard {_card(hand.discard, card_flags.get(hand.discard, ''))}")
        cells = [""] * 5
        for number, trick in enumerate(tricks):
            for card in (move.action for move in trick if move.seat == seat):
                won = hand.trick_winners[number : number + 1] == (seat,)
                marks = "led " * (trick[0].seat == seat) + "won " * won
                cells[number] = _card(card, marks + card_flags.get(card, ""))
        dealt = "".join(map(_card, wording.sorted_hand(shown, hand.trump)))
        dealt += _UNKNOWN_CARD * (5 - len(shown))
        rows.append([_text(record.players[seat]), dealt, " ".join(bids), *cells])
    return _table(("Player", "Dealt", "Bidding", *"12345"), rows, "grid")


def _comments(entry: dict[str, Any]) -> list[str]:
    """The record's own comments. Their keys count from 0, and may point past the last move."""
    return [
        f'<span class="badge">{"call" if phase["type"] == BIDDING else "card"} '
        f"{int(key[:6]) + 1}</span> <q>{_text(text)}</q>"
        for phase in entry["phases"]
        for key, texts in others_notes(phase).items()
        for text in texts
    ]
