// The buttons above the hand: bids, going on after a pause, and stepping through a watched game.

import { suitIcon } from "./cards.js";
import { byId, make, refill } from "./dom.js";
import { settings } from "./settings.js";

export function drawControls(state, autoplay, actions) {
  const { stage, watching, bids } = state;
  const waits = stage === "trick" && Boolean(settings.waitAfterTrick);
  const resting = stage === "review" || stage === "over" ? stage : null;
  byId("prompt").textContent = state.prompt;
  byId("prompt").classList.toggle("yours", stage === "move");
  const buttonless = state.trump !== null && !watching && !settings.waitAfterTrick && !resting;
  byId("turn").classList.toggle("slim", buttonless && state.phase !== "discard");
  // This button is never drawn anew, so the key that pressed it can press it again.
  byId("autoplay").hidden = !watching || stage === "over";
  byId("autoplay").textContent = autoplay ? "Pause" : "Auto-play";
  refill(byId("choices"), [state.id, bids, watching, waits, resting], () => {
    const next = (text, onclick = actions.advance) =>
      make("button.primary", { onclick, "aria-keyshortcuts": "N" }, text);
    const review = make("button", { onclick: () => actions.review() }, "Review");
    if (stage === "over") return [review, next("Play again", actions.playAgain)];
    if (stage === "review") return [review, next("Next hand")];
    if (watching) return [next("Step", actions.step)];
    return waits ? [next("Continue")] : bidButtons(bids, actions.play);
  });
}

/** One button a suit, and a switch that turns them all into lone calls. */
function bidButtons(bids, play) {
  const suits = [...new Set(bids.map(({ suit }) => suit).filter(Boolean))];
  const pass = bids.find(({ suit }) => !suit);
  const hasChoice = bids.filter(({ suit }) => suit).length > suits.length;
  const onkeydown = ({ key, repeat }) => key === "Enter" && !repeat && alone.click();
  const alone = make("input", { type: "checkbox", "aria-keyshortcuts": "A", onkeydown });
  const choose = ({ currentTarget, detail }) => detail < 2 && play(currentTarget.dataset.action);

  const calls = suits.map((suit, place) => {
    const ways = bids.filter((bid) => bid.suit === suit);
    const attributes = { onclick: choose, "aria-keyshortcuts": place + 1 };
    const button = make("button.call", attributes, suitIcon(suit), ways[0].label);
    const aim = () => {
      const { action, label } = alone.checked ? ways.at(-1) : ways[0];
      button.dataset.action = action;
      button.setAttribute("aria-label", label);
    };
    aim();
    alone.addEventListener("change", aim);
    return button;
  });
  const passing = { onclick: choose, "data-action": "pass", "aria-keyshortcuts": "P" };
  return [
    ...calls,
    hasChoice && make("label.alone", {}, alone, "Go alone"),
    pass && make("button.pass", passing, pass.label),
  ];
}
