// Tells screen readers what has just happened.

import { byId, make } from "./dom.js";

const LINES_KEPT = 12;

export function announce(state, before) {
  if (before?.id === state.id && before.step === state.step) return;
  const sameHand = before?.id === state.id && before.hand_number === state.hand_number;
  const lines = state.events.slice(sameHand ? before.events.length : 0);
  if (["move", "review", "over"].includes(state.stage)) lines.push(state.prompt);
  const log = byId("announcements");
  log.append(...lines.map((line) => make("p", {}, line)));
  while (log.children.length > Math.max(LINES_KEPT, lines.length)) log.firstChild.remove();
}
