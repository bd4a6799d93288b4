// Saving the finished hands as EGN.

import { api } from "./api.js";
import { make } from "./dom.js";

export async function download(state) {
  (await api.record(state)).forEach((text, part) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    const name = part === 0 ? "euchre-game.egn" : `euchre-game.part${part + 1}.egn`;
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
