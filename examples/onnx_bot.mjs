// An exported policy as a bot. Add --sample after the file for a policy that draws its moves.
//   euchre evaluate "exec:node examples/onnx_bot.mjs lite.onnx" champion-lite
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { loadPolicy } from "./onnx_policy.mjs";

const file = process.argv[2];
const choose = await loadPolicy(readFileSync(file), { sample: process.argv.includes("--sample") });

for await (const line of createInterface({ input: process.stdin })) {
  const { type, view } = JSON.parse(line);
  if (type === "hello") console.log(JSON.stringify({ name: file }));
  if (type === "act") console.log(JSON.stringify({ action: await choose(view) }));
}
