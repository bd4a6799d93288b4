// A bot in JavaScript. Enter it with: euchre evaluate "exec:node examples/my_bot.js" rules
const readline = require("node:readline");

const RANKS = "9TJQKA";

// Calls a suit of which it holds three. Leads its highest card, and otherwise plays its lowest.
function choose(view) {
  const legal = view.legal_actions;
  if (view.phase.startsWith("round")) {
    const held = (suit) => view.hand.filter((card) => card[1] === suit).length;
    const suit = [..."cdhs"].find((suit) => held(suit) >= 3 && legal.includes(`call ${suit}`));
    return suit ? `call ${suit}` : legal[0]; // "pass", unless the dealer is stuck
  }
  const worth = (card) => RANKS.indexOf(card[0]) + (card[1] === "cdhs"[view.trump] ? 6 : 0);
  const cards = [...legal].sort((a, b) => worth(a) - worth(b));
  return view.phase === "play" && view.trick.length === 0 ? cards.at(-1) : cards[0];
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ name: "three trumps" }));
  if (message.type === "act") console.log(JSON.stringify({ action: choose(message.view) }));
});
