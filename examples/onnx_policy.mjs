// Plays a file from `euchre export`, in a browser or in node. It needs: npm install onnxruntime-web
// A view is the object that docs/protocol.md describes, for the seat to act.
import { InferenceSession, Tensor } from "onnxruntime-web";

const RANKS = [..."9TJQKA"];
const SUITS = [..."cdhs"];
const CARDS = SUITS.flatMap((suit) => RANKS.map((rank) => rank + suit));
const CALLS = SUITS.map((suit) => `call ${suit}`);
const PHASES = ["round_1", "round_2", "discard", "play"];
const SWITCHES = [
  "going_alone", "stick_the_dealer", "canadian_loner", "must_hold_trump", "may_discard_upcard",
];
const FOUR = [0, 1, 2, 3];

// An action's id is its place in this list.
export const ACTIONS = [...CARDS, "pass", ...CALLS, ...CALLS.map((call) => `${call} alone`)];

const flags = (all, chosen) => all.map((each) => chosen.includes(each));
// Rounded as the engine rounds, in 32 bits, so that the numbers are the very same.
const share = (count, of) => count * Math.fround(1 / of);

// The suit that a card counts as, and its strength there. Suit ^ 3 has the same colour.
function standing(card, trump) {
  const suit = SUITS.indexOf(card[1]);
  if (card[0] === "J" && suit === trump) return { suit, power: 7 };
  if (card[0] === "J" && suit === (trump ^ 3)) return { suit: trump, power: 6 };
  return { suit, power: RANKS.indexOf(card[0]) };
}

// The 288 numbers of the observation, in the order of docs/environment.md.
export function observe(view) {
  const { rules, trump } = view;
  const { players = 4, ranks = RANKS } = rules; // only a small game states its size
  // Seats count from the viewer, and pairs are (us, them). Two players leave two seats empty.
  const seats = FOUR.map((place) => (place < players ? (view.seat + place) % players : -1));
  const teams = [view.seat % 2, 1 - (view.seat % 2)];
  const cardsOf = (moves) => moves.map((move) => move.action);

  const tricks = [...view.tricks, view.trick].map(cardsOf);
  const trickOf = (card) =>
    ranks.includes(card[0]) ? tricks.findIndex((trick) => trick.includes(card)) + 1 : 5;
  const down = view.trick.map((move) => ({ ...move, ...standing(move.action, trump) }));
  const led = down[0]?.suit;
  const strength = ({ suit, power }) => (suit === trump ? 8 + power : suit === led ? power : -1);
  const winner = down.sort((a, b) => strength(b) - strength(a))[0]?.seat;
  const passes = view.bids.filter((bid) => bid.action === "pass").length;
  const target = rules.hands ? 0 : rules.target_score;

  const fields = {
    hand: flags(CARDS, view.hand),
    played_by: seats.map((seat) => flags(CARDS, cardsOf(view.plays.filter((m) => m.seat === seat)))),
    trick_number: CARDS.map((card) => trickOf(card) / 5),
    current_trick: flags(CARDS, cardsOf(view.trick)),
    upcard: flags(CARDS, [view.upcard]),
    discard: flags(CARDS, [view.discard]),
    voids: seats.map((seat) => flags(FOUR, view.voids[seat] ?? FOUR)),
    passes: Array.from({ length: 8 }, (_, turn) => turn < passes),
    phase: flags(PHASES, [view.phase]),
    dealer: flags(seats, [view.dealer]),
    to_act: flags(seats, [view.to_act]),
    maker: flags(seats, [view.maker]),
    trump: flags(FOUR, [trump]),
    led_suit: flags(FOUR, [led]),
    winning_seat: flags(seats, [winner]),
    alone: view.alone,
    sitting_out: view.sitting_out === view.seat,
    ordered_up: view.ordered_up,
    rules: [
      SWITCHES.map((name) => rules[name]),
      rules.loner_lead === "loner",
      rules.loner_euchre_points === 4,
    ],
    tricks_won: teams.map((team) => share(view.tricks_won[team], 5)),
    score: teams.map((team) => share(view.score[team], 10)),
    points_needed: teams.map((team) => share(Math.max(target - view.score[team], 0), 10)),
    target_score: share(target, 10),
    hands_left: rules.hands ? share(rules.hands - view.hands_played, 10) : 0,
    fixed_hands: Boolean(rules.hands),
    thrown_in_run: share(view.thrown_in_run, 50),
  };
  return Float32Array.from(Object.values(fields).flat(2), Number);
}

// `model` is the file's address or its bytes. Returns a function from a view to a move's name.
// It makes the likeliest move, or with `sample`, draws one: `euchre export` says which is meant.
export async function loadPolicy(model, { sample = false } = {}) {
  const session = await InferenceSession.create(model);
  return async (view) => {
    const mask = Int8Array.from(flags(ACTIONS, view.legal_actions), Number);
    const { probabilities } = await session.run({
      observations: new Tensor("float32", observe(view), [1, 288]),
      action_masks: new Tensor("int8", mask, [1, ACTIONS.length]),
    });
    // The largest of p / -log(u), for a random u of each move's own, is a draw by the p's.
    const scores = probabilities.data.map((p) => (sample ? p / -Math.log(Math.random()) : p));
    return ACTIONS[scores.indexOf(Math.max(...scores))];
  };
}
