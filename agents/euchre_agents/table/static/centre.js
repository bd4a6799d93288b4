// The middle of the table: the upcard while bidding, then the trick. Also the last trick.

import { cardBack, cardFace, cardName, suitIcon } from "./cards.js";
import { byId, fill, make, refill } from "./dom.js";
import { slideFrom, sweepTo } from "./motion.js";
import { DIRECTIONS, SOUTH } from "./seats.js";

const onTable = new Map();
let lastWinner = null;

export function drawCentre(state) {
  drawKitty(state);
  drawTrick(state);
}

function drawKitty({ phase, upcard, dealer, trump }) {
  const faceUp = phase === "round_1" || (phase === "discard" && dealer !== SOUTH);
  const turnedDown = phase === "round_2";
  refill(byId("kitty"), [faceUp, turnedDown, upcard, trump], () => {
    if (faceUp) return [cardBack(), cardBack(), cardFace(upcard, `Upcard: ${cardName(upcard)}`)];
    return turnedDown ? [cardBack(), cardBack(), cardBack()] : trump && suitIcon(trump);
  });
}

function drawTrick({ trick, seats }) {
  const key = ({ seat, card }) => `${seat} ${card}`;
  const keys = trick.plays.map(key);
  for (const [name, element] of onTable) {
    if (keys.includes(name)) continue;
    onTable.delete(name);
    sweepTo(element, lastWinner);
  }
  for (const play of trick.plays) {
    if (!onTable.has(key(play))) {
      const element = cardFace(play.card, `${seats[play.seat].name}: ${cardName(play.card)}`);
      element.classList.add(DIRECTIONS[play.seat]);
      onTable.set(key(play), element);
      byId("trick").append(element);
      slideFrom(element, play.seat);
    }
    onTable.get(key(play)).classList.toggle("winner", play.seat === trick.winner);
  }
  lastWinner = trick.winner;
}

export function showLastTrick({ last_trick: trick, seats }) {
  const figures = trick.plays.map(({ seat, card }, place) => {
    const face = cardFace(card);
    face.classList.toggle("winner", seat === trick.winner);
    const part = [place === 0 && "led", seat === trick.winner && "won"].filter(Boolean).join(", ");
    return make("figure", {}, face, make("figcaption", {}, seats[seat].name, make("small", {}, part)));
  });
  fill(byId("last-trick-cards"), figures);
  byId("last-trick").showModal();
}
