// South's cards, with the legal ones raised.

import { cardFace, cardName } from "./cards.js";
import { byId, make, refill } from "./dom.js";
import { dealIn, shake } from "./motion.js";

let dealShown = null;

export function drawHand(state, play) {
  const element = byId("hand");
  const choosing = state.hand.some(({ legal }) => legal);
  const verb = state.phase === "discard" ? "Discard" : "Play";
  element.setAttribute("aria-label", state.watching ? "South's hand" : "Your hand");
  element.classList.toggle("choosing", choosing);
  element.classList.toggle("sitting-out", state.seats[2].sitting_out && !choosing);
  refill(element, [state.hand, state.trump, verb], () =>
    state.hand.map((held, place) => {
      const name = cardName(held.card) + trumpNote(held, state.trump);
      const button = cardButton(held, held.legal ? `${verb} ${name}` : name, place, play);
      button.style.setProperty("--place", place - (state.hand.length - 1) / 2);
      return button;
    }),
  );
  const deal = `${state.id} ${state.hand_number}`;
  if (deal !== dealShown) [...element.children].forEach(dealIn);
  dealShown = deal;
}

function trumpNote({ card: [rank, suit], trump: isTrump }, trump) {
  if (!isTrump) return "";
  if (rank !== "J") return ", trump";
  return suit === trump ? ", right bower" : ", left bower";
}

function cardButton({ card, legal, trump }, label, place, play) {
  const attributes = {
    "aria-label": label,
    "aria-disabled": String(!legal),
    "aria-keyshortcuts": legal && place + 1,
    "data-action": legal && card,
    onclick: (event) => {
      if (!legal) shake(button);
      else if (event.detail < 2) play(card); // a double click must not play the next card too
    },
  };
  const button = make("button.held", attributes, cardFace(card), trump && make("span.star"));
  return button;
}
