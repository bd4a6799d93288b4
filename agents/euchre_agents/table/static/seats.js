// The four players: name, cards held, tricks taken, who deals, who called, what they said.

import { cardBack, suitIcon } from "./cards.js";
import { byId, make, refill, unseen } from "./dom.js";

export const SOUTH = 2;
export const DIRECTIONS = ["north", "east", "south", "west"];

export function drawSeats(state) {
  state.seats.forEach((player, seat) => {
    const element = byId(`seat-${seat}`);
    const deals = seat === state.dealer;
    const called = seat === state.maker ? state.trump : null;
    element.setAttribute("aria-label", player.name);
    element.classList.toggle("to-act", seat === state.to_act);
    element.classList.toggle("sitting-out", player.sitting_out);
    refill(element, [player, deals, called], () => [
      seat !== SOUTH && backs(player.cards),
      plate(player, deals, called),
      player.says && make("span.speech", {}, player.says),
    ]);
  });
}

function backs(count) {
  const attributes = { role: "img", "aria-label": `Cards held: ${count}` };
  return make("span.backs", attributes, Array.from({ length: count }, cardBack));
}

function plate(player, deals, called) {
  const detail = player.sitting_out ? "sits out" : player.bot;
  return make(
    "span.plate",
    {},
    make("span.who", {}, make("b", {}, player.name), detail && make("small", { title: detail }, detail)),
    make("span.taken", { title: "Tricks taken" }, unseen("Tricks taken: "), player.tricks),
    make(
      "span.badges",
      {},
      deals && make("span.badge.dealer", {}, "Dealer"),
      called && make("span.badge.maker", {}, suitIcon(called), "Maker"),
    ),
  );
}
