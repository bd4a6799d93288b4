// The player's preferences, and the dialog that sets them.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

const PACE = { slow: 1.7, normal: 1, fast: 0.45, instant: 0 };
const SWITCHES = ["waitAfterTrick", "alwaysHint", "shortcuts"];

export const settings = { speed: "normal", shortcuts: true, ...recall("settings") };

/** A time at normal speed, scaled to the chosen one. */
export const paced = (milliseconds) => milliseconds * (PACE[settings.speed] ?? 1);

export function setUpSettings() {
  const form = byId("settings-form");
  form.elements.speed.value = settings.speed;
  for (const name of SWITCHES) form.elements[name].checked = Boolean(settings[name]);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", () => {
    settings.speed = form.elements.speed.value;
    for (const name of SWITCHES) settings[name] = form.elements[name].checked;
    remember("settings", settings);
  });
}
