// `npm run bench [GROUP…]`. Each group is a file here that yields [label, figure, unit].
// `peers` runs only when it is named, since it installs other agents.
import { cpus } from "node:os";

const GROUPS = [
  "start",
  "programs",
  "grep",
  "code",
  "steps",
  "guards",
  "hook",
  "monitor",
  "snapshots",
  "attempts",
  "sessions",
  "terminal",
  "mcp",
  "server",
  "network",
  "truncation",
];

console.log(`${cpus().length} cores, ${cpus()[0].model}; medians; scripted model on loopback`);
for (const group of process.argv.length > 2 ? process.argv.slice(2) : GROUPS) {
  const { figures } = await import(`./${group}.ts`);
  for await (const [label, figure, unit] of figures()) {
    console.log(
      `${label.padEnd(56)} ${figure.toFixed(figure >= 100 || Number.isInteger(figure) ? 0 : 1).padStart(7)} ${unit}`,
    );
  }
}
