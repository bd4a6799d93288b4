// The dialog that lists the unfinished games, to go on with one or delete it.

import { api } from "./api.js";
import { byId, fill, make } from "./dom.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Open the dialog. `current` is the id of the game on the table, if any. */
export async function showSavedGames(current) {
  const games = await api.unfinished();
  fill(byId("games-list"), games.map((game) => row(game, game.id === current)));
  byId("games").showModal();
}

function row({ id, standing, bots, rules, saved }, isCurrent) {
  const about = make(
    "div",
    {},
    make("b", {}, standing),
    make("p.note", {}, `${WHEN.format(1000 * saved)} · ${bots.join(", ")}`),
    make("p.note", {}, `${rules}.`),
  );
  const buttons = make("div.buttons");
  const item = make("li", {}, about, buttons);

  function goOn() {
    byId("games").close();
    byId("notice").hidden = true;
    location.hash = id;
  }

  function offer() {
    const remove = make("button", { onclick: confirm }, "Delete");
    fill(buttons, remove, make("button.primary", { onclick: goOn }, "Go on"));
    return remove;
  }

  function confirm() {
    const keep = make("button", { onclick: () => offer().focus() }, "Keep");
    // The second half of a double click on Delete is no confirmation.
    const onclick = ({ detail }) => detail < 2 && api.remove(id).then(removed, failed);
    fill(buttons, make("button.danger", { onclick }, "Delete for good"), keep);
    keep.focus();
  }

  function removed() {
    item.remove();
    byId("games-title").focus();
  }

  const failed = (error) => fill(buttons, make("p.note", { role: "alert" }, error.message));

  if (isCurrent) fill(buttons, make("p.note", {}, "On the table"));
  else offer();
  return item;
}
