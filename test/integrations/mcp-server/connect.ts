import { onTestFinished } from "bun:test";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { EXECUTABLE, jsonLines } from "#test/support/executable.ts";
import { until } from "#test/support/product.ts";

/** The official client, connected to the executable. With `elicit`, it offers elicitation. */
export async function connect(place, args, { elicit, env } = {}) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: elicit ? { elicitation: {} } : {} });
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  const [command, ...rest] = [...EXECUTABLE, ...args];
  const options = { command, args: rest, cwd: place.root, env: { ...place.env, ...env }, stderr: "ignore" };
  await client.connect(new StdioClientTransport(options));
  onTestFinished(() => client.close());
  return client;
}

/** The executable, spoken to in raw lines. */
export function rawClient(place, args) {
  const child = Bun.spawn([...EXECUTABLE, ...args], {
    cwd: place.root,
    env: place.env,
    stdin: "pipe",
    stderr: "ignore",
  });
  onTestFinished(() => child.kill("SIGKILL"));
  const chunks = [];
  child.stdout.pipeTo(new WritableStream({ write: (bytes) => void chunks.push(bytes) }));
  const heard = () => jsonLines(String(Buffer.concat(chunks)).replace(/[^\n]*$/, "")).flat();
  const send = (line) => {
    child.stdin.write(`${line}\n`);
    child.stdin.flush();
  };
  return { child, heard, send, reply: (id) => until(() => heard().find((message) => message.id === id)) };
}

export const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
export const YES = { action: "accept", content: { allow: true } };

export function isAlive(pid) {
  try {
    return process.kill(pid, 0) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
