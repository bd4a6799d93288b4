// The dialog that chooses players and rules, among those that the server offers.

import { byId, fill, make } from "./dom.js";

const SWITCHES = [
  "going_alone",
  "stick_the_dealer",
  "canadian_loner",
  "must_hold_trump",
  "may_discard_upcard",
];
const SEATS = [0, 1, 2, 3];
const CUSTOM = "house rules";

const form = byId("new-game-form");
const fields = form.elements;

/** Open the dialog at `setup`, whose bots are all among the server's `options`. */
export function showNewGame({ bots, presets }, setup, start) {
  for (const select of [...SEATS.map((seat) => fields[`bot${seat}`]), fields.coach]) {
    fill(select, bots.map((name) => make("option", { value: name }, name)));
  }
  fill(fields.preset, [...Object.keys(presets), CUSTOM].map((name) => make("option", {}, name)));
  for (const seat of SEATS) fields[`bot${seat}`].value = setup.bots[seat];
  fields.coach.value = setup.coach;
  fields.mode.value = setup.watching ? "watch" : "play";
  writeRules(setup.rules);
  fields.unit.value = setup.rules.hands ? "hands" : "points";
  fields.game_length.value = setup.rules.hands ?? setup.rules.target_score;
  tidy(presets);

  form.onchange = ({ target }) => {
    if (target === fields.preset) {
      if (target.value === CUSTOM) return void (byId("house-rules").open = true);
      writeRules(presets[target.value]);
    }
    tidy(presets);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    start({
      rules: { ...readRules(), ...readLength() },
      bots: SEATS.map((seat) => fields[`bot${seat}`].value),
      coach: fields.coach.value,
      watching: fields.mode.value === "watch",
    });
    byId("new-game").close();
  };
  byId("new-game").showModal();
}

/** Ask whether to `leave` the game in `state`. */
export function confirmLeaving({ teams, score, hand_title: hand }, leave) {
  byId("leave-text").textContent =
    `It is not over: ${hand.toLowerCase()}, ${teams[0]} ${score[0]}, ${teams[1]} ${score[1]}. ` +
    "It stays saved, under Games.";
  byId("leave-confirm").onclick = () => {
    leave();
    byId("leave").close();
  };
  byId("leave").showModal();
}

/** Keep the form consistent: no rule about loners without them, and the preset's name true. */
function tidy(presets) {
  const loners = fields.going_alone.checked;
  for (const name of ["canadian_loner", "loner_lead", "loner_euchre_points"]) {
    fields[name].disabled = !loners;
  }
  fields.canadian_loner.checked &&= loners;
  const rules = readRules();
  const matches = (name) => Object.keys(rules).every((key) => rules[key] === presets[name][key]);
  fields.preset.value = Object.keys(presets).find(matches) ?? CUSTOM;
  byId("south-field").hidden = fields.mode.value === "play";
}

function writeRules(rules) {
  for (const name of SWITCHES) fields[name].checked = rules[name];
  fields.loner_lead.value = rules.loner_lead;
  fields.loner_euchre_points.value = rules.loner_euchre_points;
}

/** The rules that a preset chooses, which are all but the game's length. */
function readRules() {
  return {
    ...Object.fromEntries(SWITCHES.map((name) => [name, fields[name].checked])),
    loner_lead: fields.loner_lead.value,
    loner_euchre_points: Number(fields.loner_euchre_points.value),
  };
}

function readLength() {
  const length = Number(fields.game_length.value);
  return fields.unit.value === "hands" ? { hands: length } : { target_score: length, hands: null };
}
