// What the browser remembers between visits. The table works without it.

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`euchre.${key}`));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`euchre.${key}`, JSON.stringify(value));
  } catch {
    // Storage is switched off or full: the address still names the game.
  }
}
