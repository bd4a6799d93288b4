// Playing by keyboard. A shortcut presses whichever control declares it in aria-keyshortcuts.

import { openDialog } from "./dom.js";
import { settings } from "./settings.js";

const CHOICES = "#controls button:not([hidden]), #controls input, #hand [data-action]";
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

const isShown = (element) => element.getClientRects().length > 0;

let keyboardInUse = false;

export function setUpKeyboard() {
  addEventListener("pointerdown", () => (keyboardInUse = false));
  addEventListener("keydown", (event) => {
    keyboardInUse = true;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.repeat && event.key === "Enter") return event.preventDefault();
    if (event.key in ARROWS && !openDialog()) {
      event.preventDefault();
      moveFocus(ARROWS[event.key]);
    } else if (settings.shortcuts && !event.repeat) {
      pressShortcut(event);
    }
  });
}

/** Put the focus on the first choice, if the control that had it is gone. */
export function restoreFocus() {
  const focused = document.activeElement;
  const lost = focused === document.body || focused.disabled || !isShown(focused);
  if (keyboardInUse && lost && !openDialog()) document.querySelector(CHOICES)?.focus();
}

function moveFocus(direction) {
  const choices = [...document.querySelectorAll(CHOICES)];
  const place = choices.indexOf(document.activeElement);
  const next = place < 0 ? Math.min(direction, 0) : (place + direction) % choices.length;
  choices.at(next)?.focus();
}

function pressShortcut(event) {
  const controls = (openDialog() ?? document.body).querySelectorAll("[aria-keyshortcuts]");
  const control = [...controls].find(
    (control) =>
      control.getAttribute("aria-keyshortcuts") === event.key.toUpperCase() &&
      isShown(control),
  );
  if (!control) return;
  event.preventDefault();
  control.click();
}
