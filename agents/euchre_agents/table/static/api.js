// Calls to the server that sent this page.

export class Refusal extends Error {
  constructor(message, status, setup = null) {
    super(message);
    this.status = status;
    this.setup = setup; // of a game that cannot go on, where the server still knows it
  }
}

async function call(path, body, method = body ? "POST" : "GET") {
  const headers = { "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body) });
  } catch {
    throw new Refusal("The table is not answering. Is “euchre play” still running?", 0);
  }
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  const message = answer.error ?? "The server failed. Its terminal says why.";
  throw new Refusal(message, response.status, answer.setup);
}

export const api = {
  options: () => call("options"),
  start: (setup) => call("games", setup),
  unfinished: () => call("games"),
  remove: (id) => call(`games/${id}`, undefined, "DELETE"),
  show: (id) => call(`games/${encodeURIComponent(id)}`),
  move: ({ id, step }, action) => call(`games/${id}/move`, { step, action }),
  advance: ({ id, step }) => call(`games/${id}/advance`, { step }),
  hint: ({ id, step }) => call(`games/${id}/hint?step=${step}`),
  review: ({ id }, hand) => call(`games/${id}/hands/${hand}`),
  hindsight: ({ id }, hand, index) => call(`games/${id}/hands/${hand}/decisions/${index}`),
  record: ({ id }) => call(`games/${id}/record`),
};
