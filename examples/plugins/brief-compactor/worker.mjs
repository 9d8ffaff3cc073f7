import { createInterface } from "node:readline";

/** In characters. An earlier summary comes as the host's message. */
const KEPT = { user: 1000, host: 2000, assistant: 200 };

function summarise({ messages, window = 100_000 }) {
  const lines = messages
    .filter(({ role, text }) => role in KEPT && text.trim())
    .map(({ role, text }) => `${role}: ${text.length > KEPT[role] ? `${text.slice(0, KEPT[role])} [cut]` : text}`);
  const said = lines.join("\n");
  // At four characters a token, this is an eighth of the window.
  const half = Math.floor(window / 4);
  const kept = said.length > 2 * half ? `${said.slice(0, half)}\n[cut]\n${said.slice(-half)}` : said;
  return `What was said, without the programs and their results:\n${kept}`;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, params } = JSON.parse(line);
  console.log(JSON.stringify({ id, result: { summary: summarise(params) } }));
}
