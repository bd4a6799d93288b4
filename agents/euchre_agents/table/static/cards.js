// Cards and suits as labelled elements. A card is its two-letter name, such as "Jh".

import { faceArt, smallFaceArt, suitArt } from "./card-art.js";
import { make } from "./dom.js";

export const SUIT_NAMES = { c: "clubs", d: "diamonds", h: "hearts", s: "spades" };
const RANK_NAMES = { 9: "nine", T: "ten", J: "jack", Q: "queen", K: "king", A: "ace" };

export const isCard = (action) => /^[9TJQKA][cdhs]$/.test(action);
export const cardName = ([rank, suit]) => `${RANK_NAMES[rank]} of ${SUIT_NAMES[suit]}`;

const colour = (suit) => ("dh".includes(suit) ? "red" : "black");
const drawings = new Map();

function drawing(art) {
  if (!drawings.has(art)) {
    const template = document.createElement("template");
    template.innerHTML = art; // only ever card-art's own markup
    drawings.set(art, template.content.firstChild);
  }
  return drawings.get(art).cloneNode(true);
}

function picture(selector, card, label, art) {
  const attributes = { role: "img", "aria-label": label, "data-card": card };
  return make(`${selector}.${colour(card[1])}`, attributes, drawing(art));
}

export const cardFace = (card, label = cardName(card)) =>
  picture("span.card", card, label, faceArt(card));

export const smallCard = (card, label = cardName(card)) =>
  picture("span.card.small", card, label, smallFaceArt(card));

export const cardBack = () => make("span.card.back");

export const suitIcon = (suit) => make(`span.suit.${colour(suit)}`, {}, drawing(suitArt(suit)));

/** A card within a line of text. */
export function cardChip(card) {
  const attributes = { role: "img", "aria-label": cardName(card) };
  const rank = card[0] === "T" ? "10" : card[0];
  return make(`span.chip.${colour(card[1])}`, attributes, rank, suitIcon(card[1]));
}

/** A move of any kind within a line of text. */
export const moveText = ({ action, label }) =>
  isCard(action) ? [`${label} `, cardChip(action)] : [label];
