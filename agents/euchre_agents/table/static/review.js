// A finished hand with every player's cards open.

import { api } from "./api.js";
import { SUIT_NAMES, cardChip, cardName, moveText, smallCard, suitIcon } from "./cards.js";
import { byId, fill, make, unseen } from "./dom.js";
import { hintContent, thinking } from "./hint.js";

/** Open the review. `next` is the main button's { text, action }, or null for none. */
export function showReview(state, hand, next) {
  const dialog = byId("review");
  dialog.classList.toggle("game-over", hand.game_result !== null);
  byId("review-title").textContent = hand.game_result ?? `Hand ${hand.number}`;
  byId("review-result").textContent = (hand.game_result ? "Last hand: " : "") + hand.result;
  fill(
    byId("review-score"),
    state.teams.map((name, side) =>
      make(`span.side-${side}`, {}, make("small", {}, name), make("b", {}, hand.score[side])),
    ),
  );
  fill(byId("review-deal"), deal(hand));
  drawCards(state, hand);
  byId("review-order").onchange = () => drawCards(state, hand);
  byId("review-order").hidden = hand.tricks.length === 0;
  drawDecisions(state, hand);

  const button = byId("review-next");
  button.hidden = next === null;
  button.textContent = next?.text ?? "";
  button.onclick = () => {
    next.action();
    dialog.close();
  };
  dialog.showModal();
  dialog.scrollTop = 0;
}

function deal({ trump, upcard, discard }) {
  return [
    trump && make("span", {}, "Trump ", suitIcon(trump), unseen(SUIT_NAMES[trump])),
    make("span", {}, "Upcard ", cardChip(upcard)),
    discard && make("span", {}, "Discard ", cardChip(discard)),
  ];
}

function drawCards({ seats }, hand) {
  const asPlayed = hand.tricks.length > 0 && byId("review-order").elements[0].checked;
  const rows = [1, 2, 3, 4].map((turn) => {
    const seat = (hand.dealer + turn) % 4;
    const cards =
      asPlayed && seat !== hand.sitting_out
        ? hand.tricks.map((trick) => playedCell(trick, seat))
        : hand.dealt[seat].map((card) => make("td", {}, smallCard(card)));
    const idle = asPlayed && seat === hand.sitting_out;
    return make(idle ? "tr.sitting-out" : "tr", {}, player(seats[seat].name, seat, hand), cards);
  });
  const heads = [1, 2, 3, 4, 5].map((number) => make("th", {}, unseen("Trick "), number));
  const head = asPlayed && make("thead", {}, make("tr", {}, make("td", {}, "Trick"), heads));
  fill(byId("review-cards"), make("table.open-cards", {}, head, make("tbody", {}, rows)));
}

function player(name, seat, hand) {
  const said = hand.bids.filter((bid) => bid.seat === seat).map(({ label }) => label);
  if (seat === hand.sitting_out) said.push("sat out");
  return make(
    `th.side-${seat % 2}`,
    { scope: "row" },
    make("b", {}, name),
    seat === hand.dealer && make("span.badge.dealer", {}, "Dealer"),
    make(seat === hand.maker ? "small.called" : "small", {}, said.join(" · ")),
  );
}

function playedCell({ plays, winner }, seat) {
  const { card } = plays.find((play) => play.seat === seat);
  const won = seat === winner;
  const face = smallCard(card, cardName(card) + (won ? ", won" : ""));
  face.classList.toggle("winner", won);
  return make("td", {}, face, plays[0].seat === seat && make("span.led", {}, "led"));
}

/** What South held, and what lay on the table, at a decision. */
function situation({ hand, trick }, seats) {
  const plays = trick.map(({ seat, card }) => make("span", {}, `${seats[seat].name} `, cardChip(card)));
  return make("p.note.situation", {}, make("span", {}, "Holding ", hand.map(cardChip)), plays);
}

function drawDecisions(state, hand) {
  const answer = byId("review-hint");
  const buttons = hand.decisions.map((decision, index) => {
    const ask = async () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      const placeholder = thinking();
      fill(answer, placeholder);
      const content = await api.hindsight(state, hand.number, index).then(
        (hint) => [situation(decision, state.seats), ...hintContent(hint, decision.action)],
        (error) => make("p.note", {}, error.message),
      );
      if (!placeholder.isConnected) return; // another move has been asked about since
      fill(answer, content);
      answer.scrollIntoView({ block: "nearest" });
    };
    const button = make("button", { onclick: ask, "aria-pressed": "false" }, moveText(decision));
    return button;
  });
  const whose = state.watching ? "South's" : "your";
  const invitation = make("p.note", {}, `Ask the coach (${state.coach}) about ${whose} moves:`);
  fill(byId("review-decisions"), buttons.length > 0 && invitation, buttons);
  fill(answer);
}
