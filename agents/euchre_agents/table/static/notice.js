// A message that does not stop the game.

import { byId } from "./dom.js";

/** Show `text`, perhaps with a button: { text, action }. */
export function showNotice(text, button = null) {
  const close = () => (byId("notice").hidden = true);
  byId("notice-text").textContent = text;
  byId("notice-action").hidden = button === null;
  byId("notice-action").textContent = button?.text ?? "";
  byId("notice-action").onclick = () => {
    close();
    button.action();
  };
  byId("notice-close").onclick = close;
  byId("notice").hidden = false;
}
