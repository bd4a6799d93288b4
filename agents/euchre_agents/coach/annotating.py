"""A review as comments in the record itself."""

import copy
import re
from typing import Any

from euchre_agents.coach.review import GameReview, Mistake, Review
from euchre_agents.coach.review_text import mistake_words
from euchre_agents.coach.wording import outlook_words
from euchre_env.records.shape import MAX_NOTES
from euchre_env.records.tracing import phase_of
from euchre_env.records.writing import BIDDING, TRICK_PLAY

NOTE_KEYS = {BIDDING: "callAnnotations", TRICK_PLAY: "playAnnotations"}

_SIGNATURE = "euchre review: "
_OURS = re.compile(rf"(\[[?!]+\] )?{_SIGNATURE}")
_MAX_TEXT = 1024


def others_notes(phase: dict[str, Any]) -> dict[str, list[str]]:
    """A phase's comments by move, less those of an earlier review."""
    notes = phase.get(NOTE_KEYS[phase["type"]], {})
    kept = {key: [text for text in notes[key] if not _OURS.match(text)] for key in notes}
    return {key: texts for key, texts in kept.items() if texts}


def annotated(review: Review) -> dict[str, Any]:
    """The game or match with our comments, which replace an earlier review's. Others stay."""
    document = copy.deepcopy(review.source.document)
    parts = [entry["gameData"] for entry in document["games"]] if review.is_match else [document]
    for part, game in zip(parts, review.games, strict=True):
        _annotate(part, game)
    return document


def _annotate(document: dict[str, Any], game: GameReview) -> None:
    for number, deal in enumerate(game.record.deals, 1):
        entry = document["deals"][number - 1]
        for phase in entry["phases"]:
            if notes := others_notes(phase):
                phase[NOTE_KEYS[phase["type"]]] = notes
            else:
                phase.pop(NOTE_KEYS[phase["type"]], None)
        for mistake in game.in_deal(number):
            view, text = mistake.view, _comment(mistake)
            if view.phase == "play":
                _add(phase_of(entry, TRICK_PLAY), len(view.plays), text)
            else:  # the discard has no index of its own, so it shares the call's
                _add(phase_of(entry, BIDDING), len(view.bids) - (view.phase == "discard"), text)
        if deal.stop and deal.status == "illegal" and entry["phases"]:
            text, hand = f"{_SIGNATURE}Illegal. {deal.stop.reason}", deal.position
            if deal.stop.trick and hand:
                _add(phase_of(entry, TRICK_PLAY), len(hand.plays), text)
            else:
                _add(phase_of(entry, BIDDING) or entry["phases"][0], 0, text)


def _comment(mistake: Mistake) -> str:
    played, better = map(outlook_words, mistake.outlooks)
    return (
        f"[{mistake.grade}] {_SIGNATURE}{mistake_words(mistake)} "
        f"As played, {played}. After the better move, {better}."
    )


def _add(phase: dict[str, Any], index: int, text: str) -> None:
    texts = phase.setdefault(NOTE_KEYS[phase["type"]], {}).setdefault(str(index), [])
    if len(texts) < MAX_NOTES:
        texts.append(text[:_MAX_TEXT])
