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
import { NOT_FOUND, deal, lastSetup, noteGame, offeredSetup, resume, setupOf } from "./games.js";
import { confirmLeaving, showNewGame } from "./new-game.js";
import { showNotice } from "./notice.js";
import { showReview } from "./review.js";
import { showSavedGames } from "./saved-games.js";
import { drawScoreboard } from "./scoreboard.js";
import { drawSeats } from "./seats.js";
import { paced, setUpSettings, settings } from "./settings.js";

const PAUSES = { bot: 750, trick: 1500, review: 3000 }; // milliseconds at normal speed
const STALE = 409;

let state = null;
let pending = null; // the request under way that will replace `state`
let lostSetup = null; // of the game in the address, if it cannot go on
let autoplay = false;
let timer = null;
let stepsWanted = 0; // presses of Step that came while a request was pending

const actions = {
  play: (action) => pending || update(api.move(state, action)),
  advance: () => pending || update(api.advance(state)),
  step: () => (pending ? stepsWanted++ : actions.advance()),
  playAgain: () => pending || update(deal(setupOf(state))),
  review: (number = state.hand_number) => review(number).catch(report),
};

async function chooseNewGame() {
  const options = await api.options();
  const current = lostSetup ? null : state;
  showNewGame(options, offeredSetup(lostSetup ?? (state && setupOf(state)), options), (setup) => {
    if (current?.under_way) confirmLeaving(current, () => update(deal(setup)));
    else update(deal(setup));
  });
}

/** Catch up with whatever another tab or a restart has done while this tab was out of sight. */
async function refresh() {
  if (document.hidden || pending || !state || !byId("problem").hidden) return;
  const shown = state;
  const latest = await api.show(shown.id).catch((error) => state === shown && report(error));
  if (latest && state === shown && !pending && latest.step !== shown.step) accept(latest);
}

async function update(request) {
  const byAutoplay = autoplay;
  clearTimeout(timer);
  pending = request;
  document.body.dataset.stage = "waiting";
  try {
    const next = await request;
    if (pending !== request) return;
    pending = null;
    accept(next, byAutoplay);
  } catch (error) {
    if (pending && pending !== request) return;
    pending = null;
    if (error.status === STALE) update(api.show(state.id)); // another request was first
    else report(error);
  }
}

/** Show a new state. One that auto-play asked for opens no review, even if it is paused by now. */
function accept(next, byAutoplay = autoplay) {
  const before = state;
  state = next;
  lostSetup = null;
  const isAnotherGame = state.id !== before?.id;
  if (isAnotherGame) autoplay = false;
  noteGame(state, isAnotherGame);
  if (state.save_failure && !before?.save_failure) {
    showNotice(`Games cannot be saved (${state.save_failure}). This one ends with the server.`);
  }
  for (const outdated of ["review", "last-trick"]) byId(outdated).close();
  byId("problem").hidden = true;
  drawHint(null);
  draw();
  announce(state, before);
  if (state.stage === "over") actions.review();
  if (state.stage === "review" && !byAutoplay) review(state.hand_number, () => !autoplay).catch(report);
  if (state.stage === "move" && settings.alwaysHint) toggleHint();
  if (isAnotherGame || !["bot", "trick"].includes(state.stage)) stepsWanted = 0;
  if (stepsWanted > 0) {
    stepsWanted--;
    actions.advance();
  }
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

async function review(number, isStillWanted = () => true) {
  const asked = state;
  const hand = await api.review(asked, number);
  const isLatest = number === asked.hand_number;
  if (!isStillWanted() || openDialog() || (isLatest && (state !== asked || pending))) return;
  const next = {
    review: { text: "Next hand", action: actions.advance },
    over: { text: "Play again", action: actions.playAgain },
  }[asked.stage];
  showReview(asked, hand, (isLatest && next) || null);
}

function report(error) {
  stepsWanted = 0;
  openDialog()?.close();
  byId("problem-text").textContent = error.message;
  if (state === null) byId("prompt").textContent = "No game is on the table.";
  const isLost = error.status === NOT_FOUND;
  if (isLost) lostSetup = error.setup ?? lastSetup();
  byId("retry").textContent = isLost ? "Set up a new game" : "Try again";
  byId("retry").onclick = isLost ? clicks["open-new-game"] : () => update(resume());
  byId("problem").hidden = false;
  document.body.dataset.stage = "problem";
}

const clicks = {
  "open-new-game": () => chooseNewGame().catch(report),
  "open-games": () => showSavedGames(state?.id).catch(report),
  "open-settings": () => byId("settings").showModal(),
  "open-help": () => byId("help").showModal(),
  "show-hint": toggleHint,
  "show-last-trick": () => showLastTrick(state),
  download: () => download(state).catch(report),
  "review-download": () => download(state).catch(report),
  centre: () => state?.stage === "trick" && actions.advance(),
  autoplay() {
    autoplay = !autoplay;
    draw();
  },
};
for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => state && byId("problem").hidden && draw());
}
addEventListener("hashchange", () => update(resume()));
addEventListener("focus", refresh);
document.addEventListener("visibilitychange", refresh);
setUpSettings();
setUpKeyboard();
update(resume());
