// Cards on the move. Nothing waits for an animation, so the game is the same without them.

import { paced } from "./settings.js";

const TOWARDS_SEAT = ["0 -170%", "260% 0", "0 170%", "-260% 0"];
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const isStill = () => stillness.matches || paced(1) === 0;

export function slideFrom(element, seat) {
  if (isStill()) return;
  const start = { translate: TOWARDS_SEAT[seat], opacity: 0, offset: 0 };
  element.animate([start], { duration: paced(260), easing: "ease-out" });
}

export function dealIn(element, place) {
  if (isStill()) return;
  const start = { translate: "0 -90%", opacity: 0, offset: 0 };
  const timing = { duration: paced(260), delay: paced(60 * place), fill: "backwards" };
  element.animate([start], { ...timing, easing: "ease-out" });
}

/** Remove a card, by way of the seat that won it. */
export function sweepTo(element, seat) {
  if (isStill() || seat === null) return element.remove();
  element.setAttribute("aria-hidden", "true");
  const end = { translate: TOWARDS_SEAT[seat], opacity: 0 };
  const sweep = element.animate([end], { duration: paced(320), easing: "ease-in" });
  sweep.onfinish = sweep.oncancel = () => element.remove();
}

export function shake(element) {
  if (stillness.matches) return;
  element.animate({ translate: ["0", "-6px", "6px", "-4px", "0"] }, 260);
}
