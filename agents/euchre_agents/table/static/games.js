// Which game this tab shows, and starting another.
//
// The server numbers its bots, and may number them otherwise after a restart. So the page keeps
// a setup with the bots' names, and looks their numbers up just before it deals.

import { Refusal, api } from "./api.js";
import { byId } from "./dom.js";
import { showNotice } from "./notice.js";
import { recall, remember } from "./storage.js";

export const NOT_FOUND = 404;

const withBots = (setup, convert) => ({
  ...setup,
  bots: setup.bots.map(convert),
  coach: convert(setup.coach),
});

export const setupOf = ({ setup, offered }) => withBots(setup, (place) => offered[place]);

const defaultSetup = ({ setup, bots }) => setupOf({ setup, offered: bots });

/** `setup` with the server's own choice wherever it has a bot that is no longer on offer. */
export function offeredSetup(setup, options) {
  const usual = defaultSetup(options);
  const offered = (name, seat) =>
    options.bots.includes(name) ? name : (usual.bots[seat] ?? usual.coach);
  return withBots(setup ?? usual, offered);
}

export async function deal(setup) {
  const options = await api.options();
  const place = (name) => {
    if (options.bots.includes(name)) return options.bots.indexOf(name);
    throw new Refusal(`${name} is no longer on offer. Choose another bot.`, NOT_FOUND, setup);
  };
  return api.start(withBots(setup, place));
}

/** The game in the address; or else the last one, if it is unfinished; or else a new one. */
export async function resume() {
  const id = location.hash.slice(1).trim().toLowerCase();
  if (id) return api.show(id);
  const options = await api.options();
  const launch = JSON.stringify(options.launch);
  const isSameCommand = (recall("launch") ?? launch) === launch;
  const last = recall("last");
  remember("launch", launch);
  if (last && !last.isOver && isSameCommand) return api.show(last.id);
  api.unfinished().then(mentionUnfinished, () => {}); // the deal reports a server that is down
  return api.start(options.setup);
}

function mentionUnfinished(games) {
  if (games.length === 1) {
    const back = { text: "Go back to it", action: () => (location.hash = games[0].id) };
    showNotice("This is a new game. You also have an unfinished one.", back);
  } else if (games.length > 1) {
    const show = { text: "Show them", action: () => byId("open-games").click() };
    showNotice(`This is a new game. You also have ${games.length} unfinished games.`, show);
  }
}

/** Put the game in the address and in the browser's memory. Back leads to the one before it. */
export function noteGame(state, isAnotherGame) {
  const { id, stage } = state;
  const setup = setupOf(state);
  const isInAddress = location.hash === "" || location.hash.toLowerCase() === `#${id}`;
  // A late answer about the game on the table must not undo a change of address.
  if (!isInAddress && isAnotherGame) history.pushState(setup, "", `#${id}`);
  else if (isInAddress && history.state === null) history.replaceState(setup, "", `#${id}`);
  remember("last", { id, setup, isOver: stage === "over" });
}

/** The setup of the game that this tab, or else this browser, last showed. */
export const lastSetup = () => history.state ?? recall("last")?.setup ?? null;
