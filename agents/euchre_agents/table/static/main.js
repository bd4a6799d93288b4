// Runs the table: holds the server's latest state, draws it, and paces the bots.

import { announce } from "./announcer.js";
import { api } from "./api.js";
import { drawCentre, showLastTrick } from "./centre.js";
import { drawControls } from "./controls.js";
import { byId, make, openDialog } from "./dom.js";
import { download } from "./download.js";
import { drawHand } from "./hand.js";
import { drawHint, hintContent, markHint, revealHint, thinking } from "./hint.js";
import { restoreFocus, setUpKeyboard } from "./keyboard.js";
import { showNewGame } from "./new-game.js";
import { showReview } from "./review.js";
import { drawScoreboard } from "./scoreboard.js";
import { drawSeats } from "./seats.js";
import { paced, setUpSettings, settings } from "./settings.js";
import { recall, remember } from "./storage.js";

const PAUSES = { bot: 750, trick: 1500, review: 3000 }; // milliseconds at normal speed
const [NOT_FOUND, STALE] = [404, 409];

let options = null;
let state = null;
let pending = null; // the request under way that will replace `state`
let autoplay = false;
let timer = null;

const actions = {
  play: (action) => pending || update(api.move(state, action)),
  advance: () => pending || update(api.advance(state)),
  playAgain: () => start(state.setup),
  review: (number = state.hand_number) => review(number).catch(report),
  toggleAutoplay() {
    autoplay = !autoplay;
    draw();
  },
};

function start(setup) {
  autoplay = false;
  update(api.start(setup));
}

/** Come back to the game that this tab or browser had, or else deal a new one. */
async function resume() {
  options = await api.options();
  const id = location.hash.slice(1) || recall("game");
  try {
    if (/^[0-9a-f]+$/.test(id ?? "")) return await api.show(id);
  } catch (error) {
    if (error.status !== NOT_FOUND) throw error;
  }
  return api.start(options.setup);
}

async function update(request) {
  clearTimeout(timer);
  pending = request;
  document.body.dataset.stage = "waiting";
  try {
    const next = await request;
    if (pending !== request) return;
    pending = null;
    accept(next);
  } catch (error) {
    if (pending && pending !== request) return;
    pending = null;
    if (error.status === STALE) update(api.show(state.id)); // another tab moved first
    else report(error);
  }
}

function accept(next) {
  const before = state;
  state = next;
  if (state.id !== before?.id) {
    history.replaceState(null, "", `#${state.id}`);
    remember("game", state.id);
  }
  byId("problem").hidden = true;
  drawHint(null);
  draw();
  announce(state, before);
  if (state.stage === "over" || (state.stage === "review" && !autoplay)) actions.review();
  if (state.stage === "move" && settings.alwaysHint) toggleHint();
}

function draw() {
  drawScoreboard(state, actions.review);
  drawSeats(state);
  drawCentre(state);
  drawHand(state, actions.play);
  drawControls(state, autoplay, actions);
  byId("show-hint").disabled = !state.can_hint;
  byId("show-last-trick").disabled = state.last_trick === null;
  if (!pending) Object.assign(document.body.dataset, { stage: state.stage, step: state.step });
  restoreFocus();
  schedule();
}

/** Take the next step by itself after a pause, unless it is the person's to take. */
function schedule() {
  clearTimeout(timer);
  const { stage, watching } = state;
  const playing = stage === "bot" || (stage === "trick" && !settings.waitAfterTrick);
  if (!(watching ? autoplay && stage in PAUSES : playing) || !byId("problem").hidden) return;
  // An open dialog holds the game; closing it schedules again.
  timer = setTimeout(() => openDialog() || actions.advance(), paced(PAUSES[stage]));
}

async function toggleHint() {
  if (!byId("hint").hidden) return drawHint(null);
  const asked = state;
  const placeholder = thinking();
  drawHint(placeholder);
  try {
    const hint = await api.hint(asked);
    if (!placeholder.isConnected) return; // put away, or the game has moved on
    drawHint(hintContent(hint));
    markHint(hint);
    if (!settings.alwaysHint) revealHint(hint);
  } catch (error) {
    if (placeholder.isConnected) drawHint(make("p.note", {}, error.message));
  }
}

async function review(number) {
  const asked = state;
  const hand = await api.review(asked, number);
  const isLatest = number === asked.hand_number;
  if (openDialog() || (isLatest && (state !== asked || pending))) return;
  const next = {
    review: { text: "Next hand", action: actions.advance },
    over: { text: "Play again", action: actions.playAgain },
  }[asked.stage];
  showReview(asked, hand, (isLatest && next) || null);
}

function report(error) {
  openDialog()?.close();
  byId("problem-text").textContent = error.message;
  byId("retry").textContent = error.status === NOT_FOUND ? "Deal a new game" : "Try again";
  byId("problem").hidden = false;
  document.body.dataset.stage = "problem";
}

const clicks = {
  "open-new-game": () => options && showNewGame(options, (state ?? options).setup, start),
  "open-settings": () => byId("settings").showModal(),
  "open-help": () => byId("help").showModal(),
  "show-hint": toggleHint,
  "show-last-trick": () => showLastTrick(state),
  download: () => download(state).catch(report),
  "review-download": () => download(state).catch(report),
  centre: () => state?.stage === "trick" && actions.advance(),
  retry: () => update(resume()),
};
for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => state && byId("problem").hidden && draw());
}
setUpSettings();
setUpKeyboard();
update(resume());
