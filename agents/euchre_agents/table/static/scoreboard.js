// What must always be in sight (score, tricks, trump, maker, dealer, upcard), and the score sheet.

import { SUIT_NAMES, cardChip, suitIcon } from "./cards.js";
import { byId, make, refill, unseen } from "./dom.js";

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

export function drawScoreboard(state, review) {
  const { teams, score, tricks_won, trump, maker, alone, dealer, upcard } = state;
  const facts = [teams, score, tricks_won, trump, maker, alone, dealer, upcard, state.phase, state.hand_title];
  refill(byId("facts"), facts, () => [team(state, 0), contract(state), team(state, 1)]);
  byId("rules").textContent = `${state.rules}.`;
  byId("rules-notes").textContent = state.notes.join(" ");
  byId("rules-notes").hidden = state.notes.length === 0;
  byId("download").disabled = state.sheet.length === 0;
  refill(byId("sheet"), [state.sheet, teams], () => state.sheet.length > 0 && sheet(state, review));
}

function team({ teams, score, tricks_won: tricks }, side) {
  const marks = [0, 1, 2, 3, 4].map((trick) => make(trick < tricks[side] ? "i.won" : "i"));
  return make(
    `div.team.side-${side}`,
    {},
    make("span.team-name", {}, teams[side]),
    make("b.points", {}, unseen("Score: "), score[side]),
    make("span.tricks", { role: "img", "aria-label": `Tricks: ${tricks[side]}`, title: "Tricks" }, marks),
  );
}

function upcardFate({ ordered_up: orderedUp, phase }) {
  if (orderedUp) return "picked up";
  return phase === "round_1" ? "is up" : "turned down";
}

function trumpWords(trump) {
  return [suitIcon(trump), capitalised(SUIT_NAMES[trump]), make("span.spare", {}, " are trump")];
}

function contract(state) {
  const { trump, seats, maker, dealer } = state;
  const made = trump && `${seats[maker].name} called${state.alone ? ", alone" : ""}`;
  const bidding = { round_1: "Bidding, round 1", round_2: "Bidding, round 2" }[state.phase] ?? "Thrown in";
  return make(
    "div.contract",
    {},
    make("b.trump", {}, trump ? trumpWords(trump) : bidding),
    make("span", {}, [made, `${seats[dealer].name} dealt`].filter(Boolean).join(" · ")),
    make("span", {}, `${state.hand_title} · `, cardChip(state.upcard), ` ${upcardFate(state)}`),
  );
}

function sheet({ sheet: lines, teams, seats }, review) {
  const rows = lines.map(({ maker, trump, alone, points }, index) => {
    const open = { onclick: () => review(index + 1), "aria-label": `Review hand ${index + 1}` };
    const call = trump
      ? [suitIcon(trump), unseen(SUIT_NAMES[trump]), ` ${seats[maker].name}${alone ? ", alone" : ""}`]
      : "thrown in";
    return make(
      "tr",
      {},
      make("td", {}, make("button.link", open, `Hand ${index + 1}`)),
      make("td", {}, call),
      points.map((scored) => make("td.number", {}, scored ? `+${scored}` : "")),
    );
  });
  const heads = [make("th", {}, "Review"), make("th", {}, "Maker")];
  const sides = teams.map((name) => make("th.number", {}, name.replace(/(\w)\w+-(\w)\w+/, "$1-$2")));
  return make("table", {}, make("thead", {}, make("tr", {}, heads, sides)), make("tbody", {}, rows.reverse()));
}
