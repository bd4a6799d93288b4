// The coach's opinion of each legal move.

import { isCard, moveText } from "./cards.js";
import { byId, fill, make } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
// 0% and 100% are kept for what never or always came up.
const rarely = (share) => share > 0 && share < 0.005;
const often = (share) => (rarely(share) ? "<1%" : rarely(1 - share) ? ">99%" : percent(share));
const signed = (value) => `${value < -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

const WAYS = ["euchred", "made", "march"];
const WORTH_TO_MAKERS = ["worst", "good", "best"];
const WORTH_TO_DEFENDERS = ["best", "bad", "worst"];
const BAR_ORDER = ["worst", "bad", "even", "good", "best"];

let scrolledTo = 0; // where the page was before the hint

export const thinking = () => make("p.note.thinking", {}, "Playing the hand out…");

/** A hint as elements. `played` is the move that was made, when looking back. */
export function hintContent(hint, played = null) {
  const choice = hint.moves.find(({ action }) => action === hint.choice);
  const heads = [
    make("th", {}, "Move"),
    make("th.number", { title: "How likely the bot is to choose it" }, "Chooses"),
    make("th.number", { title: "Your team's expected net points in this hand" }, "Points"),
    make("th.number", { title: "Your team's chance of winning the game; a draw counts half" }, "Wins"),
    make("th.unseen", {}, "How the hand ends"),
  ];
  const rows = hint.moves.map((move) => row(move, move === choice, move.action === played));
  return [
    make("p.advice", {}, make("span.coach", {}, hint.coach), " says: ", make("b", {}, moveText(choice))),
    hint.strategy && make("p.strategy", {}, `Strategy: ${hint.strategy}`),
    hint.doubt && make(hint.clearly_worse ? "p.doubt.clear" : "p.doubt", {}, hint.doubt),
    ...hint.notes.map((note) => make("p.doubt.clear", {}, note)),
    make("table.hint", {}, make("thead", {}, make("tr", {}, heads)), make("tbody", {}, rows)),
    make("p.note", {}, hint.method),
  ];
}

function row(move, chosen, played) {
  const share = make("td.number.share", {}, percent(move.probability));
  share.style.setProperty("--share", percent(move.probability));
  return make(
    chosen ? "tr.chosen" : "tr",
    {},
    make("th", { scope: "row" }, moveText(move), played && make("small.played", {}, " played")),
    share,
    make("td.number", {}, signed(move.points), make("small", {}, ` ±${move.margin.toFixed(2)}`)),
    make("td.number", {}, percent(move.win_chance)),
    make("td.endings", {}, endings(move)),
  );
}

/** How the hand ends after a move: a line for each team that may be the makers, and one bar. */
function endings({ endings: sides, thrown_in: thrownIn }) {
  const parts = [];
  const lines = sides.map((side) => {
    const ways = WAYS.map((way, place) => {
      const worth = (side.ours ? WORTH_TO_MAKERS : WORTH_TO_DEFENDERS)[place];
      parts.push([worth, side[way]]);
      return make(`span.${worth}`, {}, ` ${way} ${often(side[way])}`);
    });
    return make("p", {}, make("span", {}, `${side.makers} call:`), ways);
  });
  const bar = BAR_ORDER.map((worth) => {
    const piece = make(`i.${worth}`);
    const shares = [...parts, ["even", thrownIn]].filter(([kind]) => kind === worth);
    piece.style.width = `${100 * shares.reduce((sum, [, share]) => sum + share, 0)}%`;
    return piece;
  });
  const nobody = thrownIn > 0 && make("p", {}, make("span.whole", {}, `Thrown in ${often(thrownIn)}`));
  return [make("div.bar-of-endings", { "aria-hidden": "true" }, bar), ...lines, nobody];
}

/** Show `content` in the hint's panel. Null puts the hint away. */
export function drawHint(content) {
  const panel = byId("hint");
  if (panel.hidden) scrolledTo = scrollY;
  else if (content === null) scrollTo(0, scrolledTo);
  panel.hidden = content === null;
  byId("show-hint").setAttribute("aria-expanded", String(content !== null));
  fill(panel, content && [make("h2", {}, "Hint"), content].flat());
  for (const marked of document.querySelectorAll(".advised")) marked.classList.remove("advised");
  for (const tag of document.querySelectorAll(".tag")) tag.remove();
}

/** Put the figures on the cards themselves, and light up the coach's choice. */
export function markHint({ moves, choice }) {
  const held = (card) => document.querySelector(`.held:has([data-card="${card}"])`);
  for (const { action, probability, points } of moves) {
    held(action)?.append(make("span.tag", {}, make("b", {}, percent(probability)), signed(points)));
  }
  const [move, alone] = choice.split(" alone");
  (held(move) ?? document.querySelector(`[data-action^="${move}"]`))?.classList.add("advised");
  if (alone !== undefined) document.querySelector(".alone")?.classList.add("advised");
}

/** On a narrow screen the panel is below the table. Scroll no further than keeps the trick in sight. */
export function revealHint({ choice }) {
  const panel = byId("hint");
  const summary = [...panel.querySelectorAll(".advice, .strategy, .doubt")].at(-1);
  const bestRows = [...panel.querySelectorAll("tbody tr")].slice(0, 3);
  (isCard(choice) ? summary : bestRows.at(-1)).scrollIntoView({ block: "nearest" });
}
